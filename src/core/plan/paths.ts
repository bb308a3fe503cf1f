export const CONFIG_FILE = '.pawl/config.yaml';
export const LESSONS_FILE = '.pawl/lessons.md';
export const GOALS_DIR = '.pawl/goals';
export const ASK_FILE = 'PAWL_ASK.md';
export const PROOF_FILE = 'PAWL_PROOF.json';

export const goalDir = (goal: string): string => `${GOALS_DIR}/${goal}`;
export const intakeFile = (goal: string): string => `${goalDir(goal)}/intake.md`;
export const standardsFile = (goal: string): string => `${goalDir(goal)}/standards.md`;
export const storiesDir = (goal: string): string => `${goalDir(goal)}/stories`;
export const branchOf = (goal: string): string => `pawl/${goal}`;

/** A plan's files are stories or charter, and nothing else. */
export const isStory = (path: string): boolean => /^\.pawl\/goals\/[^/]+\/stories\//.test(path);

/** Goal names and task ids become parts of paths, refs and trailers. */
export const isName = (name: string): boolean =>
  /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,79}$/u.test(name) && !/\.\.|\.$|\.lock$/.test(name);

/** A plan's text by path from the repository's root. */
export type PlanFiles = ReadonlyMap<string, string>;

export const only = (files: PlanFiles, keep: (path: string) => boolean): PlanFiles =>
  new Map([...files].filter(([path]) => keep(path)));

export const charterOf = (files: PlanFiles): PlanFiles => only(files, (path) => !isStory(path));

export function differing(a: PlanFiles, b: PlanFiles): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path)).sort();
}
