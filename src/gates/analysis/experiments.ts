// An experiment is a run of a task's tests on code that pawl has made wrong on purpose.
import type { Gutting } from '../../syntax/gutting.ts';
import type { TaskTest } from './criteria/task-tests.ts';

export interface Experiment {
  /** A function's id, a value's key, or one of the two below. */
  subject: string;
  change: Gutting | 'other';
  /** A run is `inconclusive` if the code did not build, or if it crashed or timed out. */
  outcome: 'noticed' | 'unnoticed' | 'inconclusive';
  /** The tests that no longer passed. Absent where the run gave no result per test. */
  failed?: string[];
  /** The examples that no longer held, by id. They have no part in `outcome`. */
  failedExamples?: string[];
}

/** The tests, on the code as it was before the change. */
export const WITHOUT_THE_CHANGE = 'without the change';
/** The tests, with every changed file made to fail as it is loaded. */
export const CHANGED_FILES = 'changed files';

export function notices({ results, example }: TaskTest, { outcome, failed, failedExamples = [] }: Experiment): boolean {
  if (example) return failedExamples.includes(example.id);
  return outcome === 'noticed' && (!failed || results.length === 0 || results.some(({ id }) => failed.includes(id)));
}

/** Whether the tests run a function: false only if they pass both when it does nothing and when it throws. */
export function isRun(id: string, experiments: readonly Experiment[]): boolean {
  const own = experiments.filter(({ subject }) => subject === id);
  const unnoticed = own.filter(({ outcome }) => outcome === 'unnoticed');
  return !unnoticed.some(({ change }) => change === 'throw') || own.some(({ outcome }) => outcome === 'noticed');
}

export const isShownByExample = (id: string, experiments: readonly Experiment[]): boolean =>
  experiments.some(({ subject, failedExamples = [] }) => subject === id && failedExamples.length > 0);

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
