// Widens one task and pins that. It starts from the pinned text, so that no other edit on disk is approved along with it.

import { readFileSync, statSync } from 'node:fs';
import type { Allowed } from '../../core/events.ts';
import { ALLOWABLE } from '../../core/finding.ts';
import { grantText, type PinnedPlan, pinOf } from '../../core/grant.ts';
import { withField, withScope } from '../../core/plan/edit.ts';
import { parseIntake } from '../../core/plan/intake.ts';
import { packageNames, splitList } from '../../core/plan/lists.ts';
import { charterOf, differing, intakeFile, isStory, only, type PlanFiles } from '../../core/plan/paths.ts';
import { type Plan, parsePlan } from '../../core/plan/plan.ts';
import { withEdit } from '../../core/plan/saved-file.ts';
import { parseStory, type Task } from '../../core/plan/story.ts';
import { attemptBudgetOf, standingOf, termsOf } from '../../core/standing.ts';
import { type GoalState, recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { inert, suggest } from '../../core/text.ts';
import { allowCommand, isEmpty, isPlanPath, type Widening } from '../../core/widening.ts';
import { tidyPattern, within } from '../../paths/globs.ts';
import { isFixture, isSetupCode, isTestPath } from '../../paths/roles.ts';
import { hasOneAgent } from '../../pipeline/halves.ts';
import { writeWhole } from '../../process/files.ts';
import { situationOf, storePin } from '../../project/authority.ts';
import type { Person } from '../../project/person.ts';
import { readPlanFiles } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { some } from '../../prose/phrases.ts';
import { languageOf } from '../../syntax/registry.ts';

interface Target {
  plan: PinnedPlan;
  task: Task;
  state: GoalState;
}

async function targetOf(project: Project, goal: string, id: string): Promise<Target | Stop> {
  const { state, authority } = await situationOf(project, goal);
  if (!authority.holds) return new Stop('person', authority.reason, authority.fix);
  const { plan } = authority;
  const task = plan.tasks.find((one) => one.id.toLowerCase() === id.toLowerCase());
  const ids = plan.tasks.map((one) => one.id);
  if (!task) return new Stop('input', `${goal} has no task "${id}".`, suggest(id, ids));
  if (task.kind === 'manual')
    return new Stop(
      'input',
      `${task.id} is for a person to do.`,
      `Once it is done: pawl confirm ${plan.goal} ${task.id}`,
    );
  if (task.kind === 'monitor')
    return new Stop(
      'input',
      `${task.id} is a monitor, which writes nothing.`,
      `Change its check, then: pawl approve ${goal}`,
    );
  if (recordOf(state, task.id).landed)
    return new Stop(
      'input',
      `${task.id} has landed, so there is nothing to allow it.`,
      `To ask for more: pawl say ${goal} "<request>"`,
    );
  return { plan, task, state };
}

/** What a stopped task wants, and why. */
export async function wishOf(
  project: Project,
  goal: string,
  id: string,
): Promise<{ widening: Widening; reason: string } | Stop> {
  const target = await targetOf(project, goal, id);
  if (target instanceof Stop) return target;
  const standing = standingOf(target.plan, target.state, target.task);
  if (standing.is === 'waiting' && standing.widening) return { widening: standing.widening, reason: standing.reason };
  return new Stop(
    'input',
    `${id} has asked for nothing.`,
    'Name what to allow it, with --file, --package, --gate or --attempts.',
  );
}

function faultIn({ plan, task }: Target, widening: Widening): Stop | undefined {
  const { files, packages, widenScope } = widening;
  for (const file of files) {
    const path = tidyPattern(file);
    if (!path || isPlanPath(path) || inert(file) !== file || /\n/.test(file) || splitList(file).join() !== file)
      return new Stop(
        'input',
        `${JSON.stringify(file)} is no path that a task may write.`,
        "Write one path or glob for each --file, from the repository's root, and outside .pawl and .git.",
      );
    if (!widenScope && !within(plan.intake.scope, path))
      return new Stop(
        'refused',
        `Nothing was allowed: ${path} is outside the goal's scope (${some(plan.intake.scope)}).`,
        `To widen the scope by it too: ${allowCommand(plan.goal, task.id, { ...widening, widenScope: true })}`,
      );
  }
  const fixed = widening.gates.find((gate) => !ALLOWABLE.includes(gate));
  if (fixed) return new Stop('input', `${fixed} is the proof itself, and can't be waived.`, suggest(fixed, ALLOWABLE));
  const odd = packages.find((name) => /\s/.test(name) || packageNames(name).length !== 1);
  return odd === undefined
    ? undefined
    : new Stop('input', `${JSON.stringify(odd)} is no package's name.`, 'Write one name for each --package.');
}

/** The files of a plan, with the widening written into them. Those that lack the task are left as they are. */
function widened(files: PlanFiles, { plan, task: { id }, state }: Target, widening: Widening): PlanFiles {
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
  change((text, task) =>
    withField(
      text,
      task,
      'files',
      paths.filter((path) => isBuilders(path, task) && !within(task.files, path)),
    ),
  );
  change((text, task) =>
    withField(
      text,
      task,
      'tests',
      paths.filter((path) => isTesters(path, task) && !within(task.tests, path)),
    ),
  );
  change((text, task) =>
    withField(
      text,
      task,
      'packages',
      widening.packages.flatMap(packageNames).filter((name) => !task.packages.includes(name)),
    ),
  );
  change((text, task) =>
    withField(
      text,
      task,
      'allow',
      widening.gates.filter((gate) => !task.allow.includes(gate)),
    ),
  );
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
function editsOnDisk({ root }: Project, target: Target, widening: Widening): Map<string, Buffer> | Stop {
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

/** A goal's scope and a story's packages are among the terms of other tasks too. What those wait for is still to be decided. */
function termsKept({ plan, task }: Target, wider: Plan, state: GoalState): Allowed['termsKept'] {
  return plan.tasks.flatMap((other) => {
    const { attempts, landed } = recordOf(state, other.id);
    const same = other !== task && attempts.length > 0 && !landed && wider.tasks.find(({ id }) => id === other.id);
    const [from, to] = same ? [termsOf(plan, other), termsOf(wider, same)] : [];
    return from && to && from !== to ? { task: other.id, from, to } : [];
  });
}

/** Whether a task still waits for just this. `offer` tells one wait from a later one for the same thing. */
function isOnOffer({ plan, state, task }: Target, widening: Widening): boolean {
  const standing = standingOf(plan, state, task);
  const command = (one: Widening) => allowCommand(plan.goal, task.id, one);
  const isSame = standing.is === 'waiting' && standing.widening && command(standing.widening) === command(widening);
  return isSame === true && [undefined, standing.widening?.offer].includes(widening.offer);
}

/** Returns the task's id, and the files of the plan that changed. A button gives `onlyIfOffered`, since it may be stale or pressed twice. */
export async function allow(
  project: Project,
  goal: string,
  id: string,
  { by, sign }: Person,
  widening: Widening,
  { onlyIfOffered = false } = {},
): Promise<{ task: string; changed: string[] } | Stop> {
  const target = await targetOf(project, goal, id);
  if (target instanceof Stop) return target;
  const fault = faultIn(target, widening);
  if (fault) return fault;
  if (onlyIfOffered && !isOnOffer(target, widening))
    return new Stop(
      'refused',
      `Nothing was allowed: ${target.task.id} is not waiting for that now.`,
      'Reload the page.',
    );
  const { plan, task, state } = target;
  const [decision, gated] = [state.decisions.at(-1)?.id, state.gated];
  const files = widened(plan.files, target, widening);
  const changed = differing(plan.files, files);
  const startsAfresh = !isEmpty({ ...widening, attempts: undefined });
  // It may be waiting for what another task's decision has already written into the plan.
  const last = recordOf(state, task.id).attempts.at(-1);
  const isStillOwed = startsAfresh && last?.terms !== undefined && last.terms !== last.start.terms;
  if (changed.length === 0 && !isStillOwed) return { task: task.id, changed };
  const valid = parsePlan(goal, files);
  if (valid instanceof Stop) return valid;
  const edits = editsOnDisk(project, target, widening);
  if (edits instanceof Stop) return edits;

  const { mode } = plan;
  const pinned = mode === 'review' ? files : charterOf(files);
  const signature = sign?.(grantText(goal, mode, pinOf(pinned), decision));
  if (signature instanceof Stop) return signature;
  const isCurrent = await project.ledger.transact(goal, async (now, append) => {
    if (now.decisions.at(-1)?.id !== decision || now.gated?.hash !== gated?.hash) return false;
    const stories = mode === 'autonomy' ? await storePin(project, only(files, isStory)) : undefined;
    // A follow-up that waited for approval still does.
    const waiting = now.proposed === 'follow-up' ? [{ type: 'followup.proposed', goal } as const] : [];
    const allowed = {
      task: task.id,
      startsAfresh,
      termsKept: termsKept(target, valid, now),
    };
    append(
      { type: 'grant.made', goal, mode, by, signature, pin: await storePin(project, pinned), stories, allowed },
      ...waiting,
    );
    return true;
  });
  if (!isCurrent)
    return new Stop(
      'refused',
      'Nothing was allowed: the approval changed meanwhile.',
      `See how it stands: pawl status ${goal}`,
    );
  for (const [path, bytes] of edits) writeWhole(path, bytes, statSync(path).mode);
  return { task: task.id, changed };
}
