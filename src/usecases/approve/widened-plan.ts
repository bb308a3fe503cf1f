// Writes what a task is allowed into the text of its plan.

import { readFileSync } from 'node:fs';
import { withField, withScope } from '../../core/plan/edit.ts';
import { parseIntake } from '../../core/plan/intake.ts';
import { packageNames } from '../../core/plan/lists.ts';
import { intakeFile, isStory, only, type PlanFiles } from '../../core/plan/paths.ts';
import { withEdit } from '../../core/plan/saved-file.ts';
import { parseStory } from '../../core/plan/story.ts';
import type { Task } from '../../core/plan/task.ts';
import { attemptBudgetOf } from '../../core/standing.ts';
import { recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import type { Widening } from '../../core/widening.ts';
import { isFixture, isSetupCode, isTestPath } from '../../patterns/file-roles.ts';
import { tidyPattern, within } from '../../patterns/globs.ts';
import { hasOneAgent } from '../../pipeline/halves.ts';
import { readPlanFiles } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { languageOf } from '../../syntax/registry.ts';
import type { OpenTask } from './requested-widening.ts';

/** The files of a plan, with the widening written into them. Those that lack the task are left as they are. */
export function widened(files: PlanFiles, { plan, task: { id }, state }: OpenTask, widening: Widening): PlanFiles {
  const result = new Map(files);
  const change = (edit: (text: string, task: Task) => string) => {
    for (const [path, text] of only(result, isStory)) {
      const task = parseStory(path, text).tasks.find((one) => one.id === id);
      if (task) result.set(path, edit(text, task));
    }
  };
  const paths = widening.files.flatMap((path) => tidyPattern(path) ?? []);
  const last = recordOf(state, id).attempts.findLast(({ start }) => start.role !== 'reviewer');
  const testerAsks = last?.start.role === 'tester' && last.end?.outcome !== 'passed';
  // A file goes to the role that asked for it. Where that role writes both halves, or nobody has asked, its path decides.
  const isTesters = (path: string, task: Task) =>
    task.kind === 'feature' &&
    last?.start.role !== 'builder' &&
    (isTestPath(path) || (testerAsks && (!hasOneAgent({ plan, task }) || isSetupCode(path) || isFixture(path))));
  // A tester may ask on the builder's behalf, for code that the task will need.
  const isBuilders = (path: string, task: Task) =>
    !isTesters(path, task) || (languageOf(path) !== undefined && !isTestPath(path) && !isSetupCode(path));
  const add = (field: 'files' | 'tests' | 'packages' | 'allow', missing: (task: Task) => string[]) =>
    change((text, task) => withField(text, task, field, missing(task)));
  add('files', (task) => paths.filter((path) => isBuilders(path, task) && !within(task.files, path)));
  add('tests', (task) => paths.filter((path) => isTesters(path, task) && !within(task.tests, path)));
  add('packages', (task) => widening.packages.flatMap(packageNames).filter((name) => !task.packages.includes(name)));
  add('allow', (task) => widening.gates.filter((gate) => !task.allow.includes(gate)));
  const { attempts } = widening;
  if (attempts)
    change((text, task) =>
      withField(text, task, 'attempt-budget', [`${attemptBudgetOf(plan, task) + attempts}`], true),
    );

  const intakePath = intakeFile(plan.goal);
  const intake = parseIntake(intakePath, files.get(intakePath) ?? '');
  const scope = intake.ok ? intake.value.scope : ['**'];
  const beyond = paths.filter((path) => !within(scope, path));
  if (beyond.length > 0) result.set(intakePath, withScope(files.get(intakePath) ?? '', scope, beyond));
  return result;
}

/** The same change to the files on disk, by their real paths, so that the next approval doesn't take it back. */
export function editsOnDisk({ root }: Project, target: OpenTask, widening: Widening): Map<string, Buffer> | Stop {
  const [places, edits] = [new Map<string, string>(), new Map<string, Buffer>()];
  const disk = readPlanFiles(root, target.plan.goal, places);
  if (disk instanceof Stop) return edits;
  const after = widened(disk, target, widening);
  for (const [name, path] of [...places].filter(([one]) => disk.get(one) !== after.get(one))) {
    const bytes = withEdit(readFileSync(path), after.get(name) ?? '');
    if (!bytes)
      return new Stop(
        'input',
        `Nothing was allowed: the encoding of ${name} can't hold that name.`,
        'Save the file as UTF-8, and try again.',
      );
    edits.set(path, bytes);
  }
  return edits;
}
