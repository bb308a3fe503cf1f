import { within } from '../../patterns/globs.ts';
import { count } from '../../prose/phrases.ts';
import { MOST_TASKS, overLimit } from '../size-limits.ts';
import { type Problem, Stop } from '../stop.ts';
import { suggest } from '../text.ts';
import { type Config, parseConfig } from './config.ts';
import { type Intake, parseIntake } from './intake.ts';
import { laneProblems } from './lanes.ts';
import { type Lesson, parseLessons } from './lessons.ts';
import { CONFIG_FILE, intakeFile, isStory, LESSONS_FILE, only, type PlanFiles, standardsFile } from './paths.ts';
import { parseStory } from './story.ts';
import type { Task } from './task.ts';
import { arrange } from './waves.ts';

export interface Plan {
  goal: string;
  files: PlanFiles;
  config: Config;
  intake: Intake;
  standards: string;
  lessons: Lesson[];
  tasks: Task[];
  waves: string[][];
  warnings: Problem[];
}

/** One slip can make a problem of every task. */
const MOST_TOLD = 50;

export const outOfScope = ({ scope }: Intake, task: Task): string[] =>
  [...task.files, ...task.tests].filter((pattern) => !within(scope, pattern));

const at = (task: Task, field: string, message: string, fix: string): Problem => ({
  file: task.story,
  line: task.lines[field] ?? task.line,
  message,
  fix,
});

export function scopeProblems({ intake, tasks }: Pick<Plan, 'intake' | 'tasks'>): Problem[] {
  return tasks.flatMap((task) =>
    outOfScope(intake, task).map((pattern) =>
      at(
        task,
        task.files.includes(pattern) ? 'files' : 'tests',
        `${task.id} writes ${pattern}, outside the goal's scope (${intake.scope.join(', ')}).`,
        'Keep the task inside the scope. Only a person can widen it, in intake.md.',
      ),
    ),
  );
}

/** What a task lacks, or must not have, for its kind. */
function shapeProblems(task: Task): Problem[] {
  const { id, kind, files, tests, checks, artifacts, lines } = task;
  const monitor = kind === 'monitor';
  const rules: [broken: boolean, field: string, message: string, fix: string][] = [
    [
      artifacts.length > 0 && checks.length === 0,
      'artifacts',
      'has artifacts, and no check to make them',
      'Add "- check: <command>".',
    ],
    [
      kind === 'manual' && files.length + tests.length > 0,
      files.length > 0 ? 'files' : 'tests',
      'is for a person to do, so no agent writes anything for it',
      'Remove "files" and "tests".',
    ],
    [
      !monitor && kind !== 'manual' && files.length === 0,
      'files',
      'has no files to write',
      'Add "- files: <paths>" under its heading.',
    ],
    [
      kind === 'feature' && !task.autoKind && files.length > 0 && tests.length === 0,
      'tests',
      'is a feature with no tests to prove it',
      'Add "- tests: <paths>", or "- kind: chore" if no test can show it.',
    ],
    [
      !monitor && 'every' in lines,
      'every',
      'has a cadence, and is no monitor',
      'Add "- kind: monitor", or remove "every".',
    ],
    [monitor && checks.length === 0, 'check', 'is a monitor with nothing to run', 'Add "- check: <command>".'],
    [
      monitor && !('every' in lines),
      'every',
      'is a monitor with no cadence',
      'Add "- every: 10m", or another duration.',
    ],
    [
      monitor && files.length + tests.length > 0,
      files.length > 0 ? 'files' : 'tests',
      'is a monitor, which may write nothing',
      'Remove "files" and "tests".',
    ],
  ];
  return rules.flatMap(([broken, field, message, fix]) => (broken ? at(task, field, `${id} ${message}.`, fix) : []));
}

/** Checks each task against the others, and spells each `after` as its task does. */
function link(written: readonly Task[], problems: Problem[]): Task[] {
  const byId = new Map<string, Task>();
  for (const task of written) {
    const twin = byId.get(task.id.toLowerCase());
    if (twin) {
      const message = `Duplicate id "${task.id}": it is already used at ${twin.story}:${twin.line}.`;
      problems.push(at(task, 'id', message, `Rename one of them, such as "${task.id}-2".`));
    } else byId.set(task.id.toLowerCase(), task);
    problems.push(...shapeProblems(task));
  }
  return written.map((task) => ({
    ...task,
    after: task.after.flatMap((id) => {
      const earlier = byId.get(id.toLowerCase());
      if (earlier?.kind === 'monitor')
        problems.push(
          at(task, 'after', `${task.id} comes after the monitor ${id}, which never lands.`, 'Remove it from "after".'),
        );
      if (earlier) return earlier.id;
      const fix =
        problems.length < MOST_TOLD
          ? suggest(
              id,
              written.map((other) => other.id),
            )
          : '';
      problems.push(at(task, 'after', `${task.id} comes after "${id}", and no task has that id.`, fix));
      return [];
    }),
  }));
}

export function invalid(what: string, problems: readonly Problem[]): Stop {
  return new Stop(
    'input',
    `${what} has ${count(problems.length, 'problem')}.`,
    'Correct it and try again.',
    problems.slice(0, MOST_TOLD),
  );
}

export function parsePlan(goal: string, files: PlanFiles): Plan | Stop {
  const configText = files.get(CONFIG_FILE);
  const intakeText = files.get(intakeFile(goal));
  if (configText === undefined) return new Stop('input', `There is no ${CONFIG_FILE}.`, 'Run `pawl init`.');
  if (intakeText === undefined) {
    return new Stop('input', `There is no ${intakeFile(goal)}.`, 'Write the objective of the goal there.');
  }
  const headings = [...only(files, isStory).values()].reduce(
    (sum, text) => sum + (text.match(/^## /gm)?.length ?? 0),
    0,
  );
  if (headings > MOST_TASKS)
    return new Stop('input', overLimit(`The plan of ${goal}`, MOST_TASKS, 'tasks'), 'Split it into several goals.');
  const config = parseConfig(configText);
  const intake = parseIntake(intakeFile(goal), intakeText);
  const stories = [...files.keys()]
    .filter(isStory)
    .sort()
    .map((path) => parseStory(path, files.get(path) ?? ''));

  const problems = [config, intake, ...stories].flatMap((part) => ('problems' in part ? part.problems : []));
  const tasks = link(
    stories.flatMap((story) => story.tasks),
    problems,
  );
  if (config.ok) problems.push(...tasks.flatMap((task) => laneProblems(config.value, task)));
  if (!config.ok || !intake.ok || problems.length > 0) return invalid(`The plan of ${goal}`, problems);

  const order = arrange(tasks);
  if ('cycle' in order) {
    const message = `These tasks wait for each other in a cycle: ${order.cycle.join(' → ')}.`;
    const first = tasks.filter(({ id }) => id === order.cycle[0]);
    return invalid(
      `The plan of ${goal}`,
      first.map((task) => at(task, 'after', message, 'Remove one "after" from the cycle.')),
    );
  }
  return {
    goal,
    files,
    config: config.value,
    intake: intake.value,
    standards: files.get(standardsFile(goal))?.trim() ?? '',
    lessons: parseLessons(files.get(LESSONS_FILE) ?? ''),
    tasks,
    waves: order.waves,
    warnings: [
      ...stories.flatMap((story) => story.warnings),
      ...tasks.flatMap((task) =>
        task.files.includes('**') && task.kind !== 'check' && !task.autoKind
          ? at(task, 'files', `${task.id} may write any file.`, 'Name the files that it needs.')
          : [],
      ),
      ...scopeProblems({ intake: intake.value, tasks }),
    ],
  };
}

export const checksOf = (plan: Pick<Plan, 'config'>, task: Task): string[] => [...plan.config.checks, ...task.checks];
