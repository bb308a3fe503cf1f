// An experiment is a run of a task's tests on code that pawl has made wrong on purpose.
import type { ExamExperiment, ExperimentOutcome } from '../core/criterion-proof.ts';
import type { TestResult } from '../core/results.ts';
import type { Gutting } from '../syntax/gutting.ts';

export interface Experiment {
  /** A function's id, or one of the two below. */
  subject: string;
  change: Gutting | 'other';
  outcome: ExperimentOutcome;
  /** The tests that ran and failed. Absent where the run gave no result per test. */
  failed?: string[];
  /** Those that still passed, where that matters and any did. */
  passed?: string[];
  /** Whether one of the story's examples no longer held. That has no part in `outcome`. */
  breaksAnExample?: boolean;
}

/** What the reviewer said of one criterion, and what came of its experiment. */
export interface Examined {
  id: string;
  /** Its word, which proves nothing. */
  met: boolean | null;
  why?: string;
  experiment?: ExamExperiment;
  /** The tests that ran and failed. */
  failed: TestResult[];
  /** Why the experiment did not run. */
  reason?: string;
}

/** The tests, on the code as it was before the change. */
export const WITHOUT_THE_CHANGE = 'without the change';
/** The tests, with every changed file made to fail as it is loaded. */
export const CHANGED_FILES = 'changed files';

/** Whether the tests run a function: false only if they pass both when it does nothing and when it throws. */
export function isRun(id: string, experiments: readonly Experiment[]): boolean {
  const own = experiments.filter(({ subject }) => subject === id);
  return (
    !own.some(({ change, outcome }) => change === 'throw' && outcome === 'passed') ||
    own.some(({ outcome }) => outcome === 'failed')
  );
}

export const isShownByExample = (id: string, experiments: readonly Experiment[]): boolean =>
  experiments.some(({ subject, breaksAnExample }) => subject === id && breaksAnExample);

/** Completes "The tests still pass when f …". */
export const DESCRIPTIONS: Record<Experiment['change'], string> = {
  nothing: 'does nothing',
  argument: 'only returns its argument',
  throw: 'throws',
  number: 'always returns one number',
  text: 'always returns one string',
  true: 'always returns true',
  false: 'always returns false',
  list: 'always returns an empty list',
  object: 'always returns an empty object',
  other: 'is changed',
};

export const TO_RUN_EXPERIMENTS =
  'Run pawl where bubblewrap works and the tests pass in it. Or, on a machine that you can afford to lose, set PAWL_DISPOSABLE=1.';
