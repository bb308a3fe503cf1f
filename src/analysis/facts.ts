// What the gates are given to judge.

import type { FileChange } from '../core/change.ts';
import type { GateId } from '../core/finding.ts';
import type { PinnedCharter } from '../core/grant.ts';
import type { Criteria } from '../core/plan/criteria.ts';
import type { ExampleRun } from '../core/plan/examples.ts';
import type { Task } from '../core/plan/task.ts';
import type { CommandRun, FrozenTests, SuiteRun, TestResult } from '../core/results.ts';
import type { PackageFiles } from '../manifests/changes.ts';
import type { StaleLock } from '../manifests/stale-locks.ts';
import type { Harvest } from '../process/artifacts.ts';
import type { LinesRun, Selection } from '../runners/runner.ts';
import type { Mutant } from '../syntax/mutants.ts';
import type { Source } from '../syntax/parse.ts';
import type { Secret } from '../syntax/secrets.ts';
import type { CodeChange, WholeChange } from './code.ts';
import type { Examined, Experiment } from './experiments.ts';

/** The task that a change is for. */
export interface Assignment {
  plan: PinnedCharter;
  task: Task;
  role: 'tester' | 'builder';
  /** What RED showed, when a builder works against frozen tests. */
  frozenTests?: FrozenTests;
  /** The reviewer's counterexamples, which are among the task's tests whatever its `tests` lists. */
  counterexamples?: readonly string[];
  /** The paths that `task` lists only because it has taken them, under `unlisted_files: note`. */
  taken?: readonly string[];
  /** The text of the PAWL_PROOF.json that a tester has just left. */
  proofFile?: string;
  /** Plan files that differ on disk from the pinned text. They explain a refusal and never lift one. */
  unpinned: readonly string[];
}

/** What a change is to prove, and what is needed to tell whether it does. */
export interface ToProve {
  /** Absent where a change is checked with no story. Its tests are then only reported on. */
  criteria?: Criteria;
  /** The text of PAWL_PROOF.json. */
  proofFile?: string;
  whole: WholeChange;
  /** The test files that name the changed code, or what the criteria's samples call. */
  relatedTests: readonly Source[];
  /** A reviewer is to set an exam. */
  awaitsExam?: boolean;
  /** Whether it changes something that is neither code, a test nor a document, and that a test may be about. */
  changesData: boolean;
}

/** What is known of a change before any of its code runs. */
export interface Facts extends PackageFiles {
  changes: readonly FileChange[];
  code: readonly CodeChange[];
  /** Unchanged tests that name a function which may have been made to suit them. */
  testsOfSuspects: readonly Source[];
  /** The test files that the change keeps, where a runner's config changed. */
  testFiles: readonly string[];
  secrets: readonly Secret[];
  /** The user's home folder. */
  home?: string;
  assignment?: Assignment;
  toProve?: ToProve;
  /** Changed data files outside the test folders that tests name, and no other code does. */
  testData?: readonly string[];
  /** The lockfiles that the change should have brought up to date, and has not. */
  staleLocks?: readonly StaleLock[];
  /** Set where there is no plan, and no person to weigh a warning either. */
  unattended?: { allow: readonly GateId[] };
  /** The old tests have been run against the new code, and all pass. */
  oldTestsPass?: boolean;
}

export const NO_CHANGE: Facts = {
  changes: [],
  code: [],
  manifests: [],
  locks: [],
  unchangedManifests: [],
  testsOfSuspects: [],
  testFiles: [],
  secrets: [],
};

/** What pawl's own runs showed: first the suite and the checks, and then, unless those refuse the change, the probes. */
export interface Measured {
  before: SuiteRun;
  after: SuiteRun;
  checks: readonly CommandRun[];
  artifacts?: Harvest;
  /** Tracked files that the suite itself rewrote as it ran. */
  rewritten: readonly string[];
  /** Tests that passed on one run of the same tree and failed on another. `after` has them as passed. */
  unsteady: readonly TestResult[];
  /** The old tests, runner config and test command, run against the new code. */
  restored?: SuiteRun;
  /** The suite with the held-out tests in it. */
  heldOut?: SuiteRun;
  examples?: readonly ExampleRun[];
  probed?: Probed;
}

/** For a tree that is judged as it is, and not as a change. */
export const unchanged = (suite: SuiteRun): Measured => ({
  before: suite,
  after: suite,
  checks: [],
  rewritten: [],
  unsteady: [],
});

/** What was tried on a change once it was green. */
export interface Probed {
  /** The narrowest run in which the task's tests pass. Without one, that is the whole suite. */
  selection?: Selection;
  selectionMs?: number;
  /** The new functions that only tests call, by id. */
  uncalled: readonly string[];
  /** The lines of each changed file that the task's tests ran, where the toolchain can tell. */
  linesRun?: LinesRun;
  /** Runs of the task's tests on code that was made wrong. */
  experiments: readonly Experiment[];
  /** Why some or all of the experiments were skipped. */
  whyNoExperiments?: string;
  /** Branches that gave a test its expected answer though its input was changed. */
  fixedAnswers: readonly FixedAnswer[];
  /** Tests that still passed when they were made to expect something else. */
  disarmed: readonly Pick<TestResult, 'name' | 'file' | 'line'>[];
  mutation?: Mutation;
  /** The last step, where there is a reviewer. */
  exam?: readonly Examined[];
}

export type FixedAnswer = { name: string; file: string; line: number; detail: string };

export interface Mutation {
  tried: number;
  durationMs: number;
  survivors: readonly Mutant[];
  threshold?: number;
}

export const NOTHING_FOUND: Probed = { uncalled: [], experiments: [], fixedAnswers: [], disarmed: [] };
