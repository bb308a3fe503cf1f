export interface TestResult {
  /** Unique in a run, and the same from one worktree to the next. */
  id: string;
  /** The innermost title. */
  name: string;
  /** The test's file from the repository's root, or its folder where the runner knows no more. */
  file?: string;
  line?: number;
  /** `unloaded` stands for a whole file or package that failed before any of its tests ran. */
  status: 'passed' | 'failed' | 'skipped' | 'unloaded';
  message?: string;
}

/** The record of a command that pawl ran. */
export interface CommandRecord {
  command: string;
  tree: string;
  exitCode: number;
  durationMs: number;
  outputSha256: string;
  /** The fleet's worker that ran it. */
  worker?: string;
}

export interface CommandRun {
  record: CommandRecord;
  /** The end of what it printed. */
  output: string;
  /** Another job's command ran at the same time, and may have held a port or a file that this one needed. */
  crowded?: boolean;
}

export interface SuiteRun extends CommandRun {
  /** The most memory that a command had taken in its worktree. */
  peakBytes?: number;
  /** Empty where no runner reported, and the exit code is all there is. */
  runners: string[];
  tests: TestResult[];
  /** Untracked files that it left behind. An agent that runs the suite has not thereby written them. */
  leftovers?: string[];
  /** Files that the project's generator writes otherwise than the commit has them. */
  regenerated?: string[];
  /** Whether its runners can be told which tests to run. */
  selectable?: boolean;
  /** A hash of the settings and packages that it ran with. While that holds, the result need not be measured again. */
  environment?: string;
  /** Tests that failed, and passed when they were run again. They are listed as passed. */
  unsteady?: string[];
}

export const fails = ({ status }: TestResult): boolean => status === 'failed' || status === 'unloaded';

export const byId = ({ tests }: SuiteRun): Map<string, TestResult> => new Map(tests.map((test) => [test.id, test]));

/** The command failed, and no test says why: a compiler, a linter or a coverage threshold did. */
export const failsBesideTests = (run: SuiteRun): boolean => run.record.exitCode !== 0 && !run.tests.some(fails);

/** What RED showed, and so what GREEN must show. */
export interface FrozenTests {
  /** The files that the tester wrote. */
  files: string[];
  /** Tests that failed and must pass. Empty where the suite only gives an exit code, or did not build. */
  failing: Pick<TestResult, 'id' | 'file' | 'status'>[];
  /** New tests that passed already, and must go on passing. */
  passing: string[];
  /** Old tests that the tester renamed or, where allowed, removed. */
  retired: string[];
  /** The text of the PAWL_PROOF.json that the tester left. It is stored under this name. */
  claims?: string;
  /** What the failing tests printed, for the builder. */
  output?: string;
  record: CommandRecord;
}

/** As in "3 of 3 tests pass, 1 skipped". A skipped test has neither passed nor failed. */
export function testTally({ total, passed, skipped }: { total: number; passed: number; skipped: number }): string {
  const ran = total - skipped;
  return `${passed} of ${ran} test${ran === 1 ? '' : 's'} pass${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}
