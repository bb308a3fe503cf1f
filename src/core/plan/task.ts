import type { GateId } from '../finding.ts';
import { hashOf } from '../hash.ts';

export const TASK_KINDS = ['feature', 'refactor', 'chore', 'check', 'manual', 'monitor'] as const;

export const PRIORITIES = ['P0', 'P1', 'P2', 'P3'] as const;

export interface Task {
  id: string;
  title: string;
  /** The acceptance criteria. */
  prose: string;
  /** What the story says outside its tasks. */
  context: string;
  story: string;
  line: number;
  /** The line of each field, for messages. */
  lines: Record<string, number>;
  kind: (typeof TASK_KINDS)[number];
  /** Written `kind: auto`: pawl tells its tests from its code, and it is a feature unless its work turns out to need no new test. */
  autoKind?: true;
  /** Set once such a task has become a chore on its agent's word: the reason that was given. */
  whyUntested?: string;
  priority: (typeof PRIORITIES)[number];
  files: string[];
  tests: string[];
  after: string[];
  /** What any task of the story lists. */
  packages: string[];
  checks: string[];
  /** Globs of the files that its checks must leave. */
  artifacts: string[];
  allow: GateId[];
  /** A monitor's cadence, in milliseconds. */
  every?: number;
  /** The path of another repository that it writes, from this one's root. */
  repo?: string;
  /** The agents that compete to build it. */
  lanes: string[];
  /** Runs that must all pass before it lands. */
  repeat?: number;
  /** The attempts that each role has at it, in place of the goal's `budget.attempts`. */
  attemptBudget?: number;
  /** The blob hash that each file had when the task was made from it, or `none`. A diff is bound to them. */
  hashes: Record<string, string>;
  /** Documents that it is to follow. It may not write them, even where a glob of its `files` or `tests` fits. */
  readOnly: string[];
  /** The item of another tool's task file that pawl ticks as this task lands. */
  tickIn?: { file: string; item: string };
  /** A stored patch of tests that fail, which is measured before any tester is started. */
  redTests?: string;
}

/** The packages that a task may add. */
export const packagesOf = ({ intake }: { intake: { packages: readonly string[] } }, task: Task): string[] => [
  ...task.packages,
  ...intake.packages,
];

/** What a task's tests answer. When it changes, they are written again. */
export const briefOf = ({ title, prose, tests, kind, repo }: Task): string =>
  hashOf({ title, prose, tests, kind, repo });
