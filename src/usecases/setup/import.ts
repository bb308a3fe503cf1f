import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { globSync } from 'tinyglobby';
import { CONFIG_FILE, goalDir, intakeFile, isStory, storiesDir } from '../../core/plan/paths.ts';
import { invalid, parsePlan } from '../../core/plan/plan.ts';
import { Stop } from '../../core/stop.ts';
import { decode, inert } from '../../core/text.ts';
import { flatten } from '../../importers/flatten.ts';
import { requirementsIn, SPEC_FILES } from '../../importers/spec.ts';
import { readTaskFile } from '../../importers/task-file.ts';
import type { Import } from '../../outputs/plans.ts';
import {
  collapseSpaces,
  type ImportedTask,
  quoted,
  type SourceFiles,
  taskText,
} from '../../planning/imported/task-text.ts';
import { importedTasks } from '../../planning/imported/tasks.ts';
import { writeWhole } from '../../process/files.ts';
import { writeFirstGuess } from '../../project/config-file.ts';
import { badGoalName, readPlanFiles } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { some } from '../../prose/phrases.ts';
import { kindOf } from '../../prose/task-kind.ts';

export interface ImportOptions {
  /** The task file, as the person named it, and its whole path unless it is standard input. */
  file: string;
  path?: string;
  text: string;
  tag?: string;
  tick?: boolean;
}

const MOST_SPEC_BYTES = 1 << 20;

/** The documents of the spec that lies beside a task file, by their whole paths. */
function specBeside(path: string | undefined): Map<string, string> {
  const paths = path === undefined ? [] : globSync(SPEC_FILES, { cwd: dirname(path), absolute: true });
  const own = paths.filter((one) => statSync(one).size <= MOST_SPEC_BYTES && basename(path ?? '') === 'tasks.md');
  return new Map(own.sort().map((one) => [one, inert(decode(readFileSync(one)))]));
}

async function originOf(
  { root, git }: Project,
  { file, path, tick }: ImportOptions,
  spec: Iterable<string>,
): Promise<SourceFiles | Stop> {
  const inside = (paths: readonly string[]) =>
    paths.map((one) => relative(root, realpathSync(one))).filter((one) => !one.startsWith('..'));
  const [own] = inside(path === undefined ? [] : [path]);
  if (tick && (own === undefined || !(await git.idOf(`HEAD:${own}`))))
    return new Stop(
      'input',
      `pawl can tick items only in a file that git has, and ${file} is not committed here.`,
      'Commit it, or leave --tick out.',
    );
  return { documents: [...(own ? [own] : []), ...inside([...spec])], tickIn: tick ? own : undefined };
}

function notesOn(tasks: readonly ImportedTask[]): string[] {
  const having = (wanted: string) => tasks.filter(({ kind }) => kind === wanted).map(({ id }) => id);
  const [checks, manual] = [having('check'), having('manual')];
  return [
    checks.length > 0 &&
      `For ${some(checks)}, pawl runs the suite and the config's checks. To run another command, add "- check: <command>" to the task.`,
    manual.length > 0 && `Only a person can do ${some(manual)}. The run goes on with whatever doesn't need that.`,
  ].filter((note) => note !== false);
}

/** Makes a goal of another tool's task file. Whatever does not become a task is listed, and kept beside the plan. */
export async function importPlan(project: Project, goal: string, options: ImportOptions): Promise<Import | Stop> {
  const { file, tag } = options;
  const disk = badGoalName(goal) ?? readPlanFiles(project.root, goal);
  if (disk instanceof Stop) return disk;
  if ([...disk.keys()].some(isStory)) return new Stop('input', `${goal} has a plan already.`, 'Choose another name.');
  const source = readTaskFile(file, options.text, tag);
  if (source instanceof Stop) return source;
  const { notes } = source;
  const { open, closed } = flatten(source.items, (item) => kindOf(item) === 'manual', notes);
  if (open.length === 0)
    return new Stop(
      'input',
      `Nothing in ${file} is left to do.`,
      `To see whether the code bears that out: pawl drift --from ${file}`,
    );

  const spec = specBeside(options.path);
  const origin = await originOf(project, options, spec.keys());
  if (origin instanceof Stop) return origin;
  const imported = importedTasks(open, [...spec.values()].flatMap(requirementsIn));
  const tasks = imported.tasks.map((task) => taskText(task, origin));
  const unplaced = imported.unplaced.map(({ title, criteria }) =>
    quoted([title, ...criteria.map((text) => `- ${text}`)].join('\n')),
  );
  const title = collapseSpaces(inert(source.title ?? '')) || `The tasks of ${file.replace(/.*\//, '')}`;
  const files = new Map([
    [
      intakeFile(goal),
      disk.get(intakeFile(goal)) ??
        `${[`# ${title}`, source.text && quoted(inert(source.text))].filter(Boolean).join('\n\n')}\n`,
    ],
    [
      `${storiesDir(goal)}/imported.md`,
      `${[`# Imported from ${source.format}`, ...unplaced, ...tasks.map(({ markdown }) => markdown)].join('\n\n')}\n`,
    ],
  ]);
  const plan = parsePlan(goal, new Map([...files, [CONFIG_FILE, 'test: any']]));
  if (plan instanceof Stop)
    return invalid(
      file,
      plan.problems.map(({ message, fix }) => ({ file, message, fix })),
    );
  const left = closed.map(({ id, title: name, closed: status, text: more }) =>
    `## ${id}: ${collapseSpaces(name)} (${status})\n\n${more && quoted(more)}`.trim(),
  );
  if (left.length > 0)
    files.set(
      `${goalDir(goal)}/not-imported.md`,
      `${['# Finished or set aside in the source', ...left].join('\n\n')}\n`,
    );
  for (const [path, content] of files) if (content !== disk.get(path)) writeWhole(join(project.root, path), content);
  const configured = await writeFirstGuess(project, undefined);

  return {
    goal,
    format: source.format,
    tasks: plan.tasks.map(({ id, title: name, after, kind }) => ({ id, title: name, after, kind })),
    closed: closed.map(({ id, title: name, closed: status = '' }) => ({ id, title: name, status })),
    missing: open.flatMap(({ id }, at) => (tasks[at]?.lacks.length ? { task: id, lacks: tasks[at].lacks } : [])),
    notes: [
      ...new Set(notes),
      ...notesOn(imported.tasks),
      ...(configured instanceof Stop ? [`${configured.message} ${configured.fix}`] : []),
    ],
  };
}
