import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Config, parseConfig } from '../core/plan/config.ts';
import {
  CONFIG_FILE,
  differing,
  GOALS_DIR,
  goalDir,
  isName,
  LESSONS_FILE,
  type PlanFiles,
} from '../core/plan/paths.ts';
import { invalid, type Plan, parsePlan } from '../core/plan/plan.ts';
import { type Problem, Stop } from '../core/stop.ts';
import { decode, inert, suggest } from '../core/text.ts';
import { isInside, namesIn } from '../process/files.ts';
import { some } from '../prose/phrases.ts';

const MAX_FILE_BYTES = 4 << 20;

/** Reads a file of the plan by its real path, which must lie in `bound`. */
function readWithin(root: string, path: string, bound: string | undefined): string | Problem {
  const problem = (message: string, fix: string): Problem => ({ file: path, message, fix });
  if (!existsSync(join(root, path))) return problem('It is a link to nothing.', 'Remove the link.');
  const real = realpathSync(join(root, path));
  if (bound !== undefined && !isInside(bound, real)) {
    return problem(`It leads to ${real}, outside the goal's folder.`, "Put the file itself in the goal's folder.");
  }
  const stat = statSync(real);
  if (!stat.isFile()) return problem('It is not a regular file.', 'Replace it with one.');
  if (stat.size > MAX_FILE_BYTES) return problem('It is over the limit of 4 MiB.', 'Split it into smaller files.');
  const text = decode(readFileSync(real));
  // What is pinned must be what a person saw, so nothing invisible stays in it.
  return text.includes('\0') ? problem('It is not text.', 'Save it as UTF-8.') : inert(text);
}

const isMarkdown = (name: string): boolean => /^[^.#].*\.(md|markdown)$/i.test(name);

/** The config and a goal's folder as they lie under `root`. Whatever is absent is left out. `realPaths` is told where each is. */
export function readPlanFiles(root: string, goal: string, realPaths?: Map<string, string>): PlanFiles | Stop {
  const dir = goalDir(goal);
  const bound = join(realpathSync(root), dir);
  const files = new Map<string, string>();
  const problems: Problem[] = [];
  const add = (path: string, name: string, within: string | undefined) => {
    const text = readWithin(root, path, within);
    if (typeof text === 'string') files.set(name, text);
    else problems.push(text);
    if (typeof text === 'string') realPaths?.set(name, realpathSync(join(root, path)));
  };
  const walked = new Set<string>();
  const walk = (path: string, name: string): void => {
    const real = existsSync(join(root, path)) ? realpathSync(join(root, path)) : undefined;
    if (real === undefined || !statSync(real).isDirectory() || !isInside(bound, real)) {
      if (isMarkdown(path.replace(/.*\//, '')) || (real && statSync(real).isDirectory())) add(path, name, bound);
    } else if (!walked.has(real)) {
      walked.add(real);
      for (const child of namesIn(real)) walk(`${path}/${child}`, `${name}/${child}`);
    }
  };

  for (const path of [CONFIG_FILE, LESSONS_FILE])
    if (lstatSync(join(root, path), { throwIfNoEntry: false })) add(path, path, undefined);
  for (const name of namesIn(join(root, dir))) {
    const plain = name.toLowerCase();
    if (plain === 'intake.md' || plain === 'standards.md') add(`${dir}/${name}`, `${dir}/${plain}`, bound);
    if (plain === 'stories') walk(`${dir}/${name}`, `${dir}/stories`);
  }
  return problems.length > 0 ? invalid(`The folder of ${goal}`, problems) : files;
}

/** The paths whose text on disk is not the pinned text. */
export function changedSince(root: string, goal: string, pinned: PlanFiles): string[] {
  const disk = readPlanFiles(root, goal);
  return disk instanceof Stop ? disk.problems.map(({ file }) => file) : differing(pinned, disk);
}

export function configIn(files: PlanFiles): Config | Stop {
  const text = files.get(CONFIG_FILE);
  if (text === undefined) return new Stop('input', `There is no ${CONFIG_FILE}.`, 'Run `pawl init`.');
  const config = parseConfig(text);
  return config.ok ? config.value : invalid('The config', config.problems);
}

export function readConfig(root: string): Config | Stop {
  if (!existsSync(join(root, CONFIG_FILE))) return configIn(new Map());
  const text = readWithin(root, CONFIG_FILE, undefined);
  return typeof text === 'string' ? configIn(new Map([[CONFIG_FILE, text]])) : invalid('The config', [text]);
}

export function readLessons(root: string): string | Stop {
  const text = existsSync(join(root, LESSONS_FILE)) ? readWithin(root, LESSONS_FILE, undefined) : '';
  return typeof text === 'string' ? text : invalid('The file of lessons', [text]);
}

export const goalsOnDisk = (root: string): string[] =>
  namesIn(join(root, GOALS_DIR)).filter((name) => isName(name) && namesIn(join(root, goalDir(name))).length > 0);

export function badGoalName(name: string): Stop | undefined {
  if (isName(name)) return undefined;
  const fix = `Use letters, digits, - and _. A goal is a folder directly in ${GOALS_DIR}, never a path outside it.`;
  return new Stop('input', `"${name}" is not a goal's name.`, fix);
}

/** The goal that a command is about: the one named, or the only one. */
export function chooseGoal(known: readonly string[], named: string | undefined): string | Stop {
  const start = 'Start one with `pawl do "<request>"`.';
  if (named !== undefined) {
    if (known.includes(named)) return named;
    return (
      badGoalName(named) ??
      new Stop('input', `There is no goal "${named}".`, known.length ? suggest(named, known) : start)
    );
  }
  const [only, ...others] = known;
  if (only === undefined) return new Stop('input', 'There is no goal yet.', start);
  return others.length === 0 ? only : new Stop('input', 'There are several goals.', `Name one: ${some(known, 12)}.`);
}

export function planOnDisk(root: string, goal: string): Plan | Stop {
  const files = readPlanFiles(root, goal);
  return files instanceof Stop ? files : parsePlan(goal, files);
}
