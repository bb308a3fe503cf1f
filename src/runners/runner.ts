import type { TestResult } from '../core/results.ts';
import type { Env } from '../process/env.ts';

/** Which tests to run. A runner may run more, and never fewer. */
export interface Selection {
  /** Test files, from the root. */
  files: readonly string[];
  /** The test functions in those files, for runners that know no files: Go's and Rust's. */
  functions: readonly string[];
  /** Narrows the files to the tests with these innermost titles, where the runner can. */
  titles?: readonly string[];
}

/** The lines that ran, by the path of each file that was loaded. */
export type LinesRun = Record<string, number[]>;

export interface RunRequest {
  /** Texts to blot out of what the runners report. */
  secrets?: readonly string[];
  /** The worktree. */
  root: string;
  /** An empty folder for this run's reports. */
  reports: string;
  /** Where the config says that JUnit XML is left. */
  junit: readonly string[];
  selection?: Selection;
  /** The files whose coverage is wanted, from the root. */
  measured?: readonly string[];
}

/** A test as its runner tells it. `file` may be absolute. */
export interface Reported extends Omit<TestResult, 'id' | 'name'> {
  /** The titles from the outermost suite to the test. */
  titles: string[];
}

/** A report that exists and can't be trusted. */
export class Unreadable extends Error {}

/**
 * A way to get a result per test. Runners are reached through the environment, never by rewriting the command, so
 * they are found behind npm, make or any script.
 */
export interface Runner {
  id: string;
  /** How an agent runs one test: what usually starts the runner's program, that program, and its arguments. */
  oneTest?: { launcher?: string; program: string; args: string };
  /** Readies a run, and returns the variables to add. `plain` asks for the way that `clashes` called for. */
  prepare?(request: RunRequest, env: Env, plain: boolean): Env;
  /** Whether the output shows that the usual way of asking for results collided with the command's own options. */
  clashes?(output: string): boolean;
  /** The results, or undefined if this runner did not run. */
  read(request: RunRequest, output: string): Reported[] | undefined;
  /** Whether it runs only a request's `selection`. */
  selects?(request: RunRequest): boolean;
  /** What it saw of a request's `measured` files. */
  linesRun?(request: RunRequest): LinesRun;
  /** It reads a format that other runners write too, so it counts only where none of them reported. */
  fallback?: true;
}
