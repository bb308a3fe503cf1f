// What is tried on a change once it is green: repeats, coverage, gutting and mutants. Each runs only the tests that matter.

import { changedFunctions } from '../analysis/changed-functions.ts';
import { isProduct, type WholeChange } from '../analysis/code.ts';
import { type Experiment, WITHOUT_THE_CHANGE } from '../analysis/experiments.ts';
import type { Measured, Probed } from '../analysis/facts.ts';
import { withTestsOf } from '../analysis/restoration.ts';
import { type TaskTest, testsOfStory } from '../analysis/task-tests.ts';
import { isBroken } from '../core/outcome.ts';
import { byId, fails, type SuiteRun, type TestResult } from '../core/results.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import type { LinesRun, Selection } from '../runners/runner.ts';
import type { Source } from '../syntax/parse.ts';
import { statementsOf } from '../syntax/shapes.ts';
import { Experiments } from './experiment.ts';
import { runGuttings } from './gutting.ts';
import { mutate } from './mutate.ts';
import { repeatTests } from './repeats.ts';
import { runSuite } from './run-commands.ts';
import type { RunnableChange } from './runnable-change.ts';
import { homesOf, MOST_TITLES } from './selection.ts';
import { findDisarmed, findFixedAnswers } from './tampering.ts';
import { uncalledFunctions } from './to-prove.ts';

const MOST_FALSIFIED_FILES = 3;

/** The ways to run some tests, from the narrowest to the whole suite. */
function selectionsFor(results: readonly TestResult[], after: SuiteRun): (Selection | undefined)[] {
  const homes = after.selectable ? homesOf(results) : undefined;
  if (!homes) return [undefined];
  const hasOthers = after.tests.some((test) => homes.files.includes(test.file ?? '') && !results.includes(test));
  const titles = [...new Set(results.map(({ name }) => name))];
  return [...(hasOthers && titles.length <= MOST_TITLES ? [{ ...homes, titles }] : []), homes, undefined];
}

/** Coverage costs a run, and says no more than gutting does of functions that are one statement each. */
async function measureCoverage(
  { workspace, config, target, facts }: RunnableChange,
  after: SuiteRun,
  selection: Selection | undefined,
): Promise<LinesRun | undefined> {
  const { code } = facts.toProve.whole;
  const hasBranches = changedFunctions(code).some(({ node }) => {
    const [only, ...more] = statementsOf(node.get('body'));
    return more.length > 0 || only?.text.includes('\n');
  });
  if (!hasBranches || !selection) return undefined;
  target.progress?.('the lines that the new tests run');
  const measured = code.filter(isProduct).map(({ change }) => change.path);
  const run = await runSuite(workspace, config, { ...target, selection, measured, log: undefined }, after);
  const real = byId(after);
  return isBroken(run) || run.tests.some((test) => fails(test) && real.get(test.id)?.status === 'passed')
    ? undefined
    : run.linesRun;
}

/** A change with no task has had no RED, so its tests are laid on the base. */
async function runOnBase(
  { config, base, target }: RunnableChange,
  experimenter: Experiments,
  { changes }: WholeChange,
  selection?: Selection,
): Promise<Experiment[]> {
  if (!base || changes.every(({ path }) => isTestPath(path))) return [];
  const edits = new Map<string, string | null>();
  for (const { path, before: old, after } of changes) {
    if (isTestPath(path)) edits.set(path, after ?? null);
    else if (path.endsWith('.rs') && old !== undefined && after !== undefined)
      edits.set(path, await withTestsOf(path, after, old));
  }
  target.progress?.('the new tests on the old code');
  let passed: string[] | undefined;
  // The base has yet to be built, which may take much longer than the tests do.
  const { outcome } = await experimenter.run(
    { ...base, changes, edits, selection, timeoutMs: config.timeout },
    async (shown, run) => {
      const ids = isBroken(run) ? [] : run.tests.flatMap(({ id, status }) => (status === 'passed' ? id : []));
      if (ids.length > 0 || shown.outcome === 'passed') passed = ids;
    },
  );
  return [{ subject: WITHOUT_THE_CHANGE, change: 'other', outcome, passed }];
}

const sourcesOf = (tests: readonly TaskTest[], { code }: WholeChange): Source[] =>
  code.flatMap(({ after }) => (after && tests.some(({ file }) => file === after.path) ? after : []));

async function disarmedTests(
  { facts, target }: RunnableChange,
  experimenter: Experiments,
  tests: readonly TaskTest[],
  after: SuiteRun,
): Promise<Probed['disarmed']> {
  if (!facts.code.some(isProduct) || !after.selectable) return [];
  const { whole, relatedTests } = facts.toProve;
  const sources = tests.length > 0 ? sourcesOf(tests, whole) : relatedTests.slice(0, MOST_FALSIFIED_FILES);
  target.progress?.('whether assertions can still fail');
  return findDisarmed(experimenter, sources, after);
}

const passedResultsOf = (tests: readonly TaskTest[]): TestResult[] =>
  tests.flatMap(({ results }) => results).filter(({ status }) => status === 'passed');

/** Whether there are tests of the change's own to try on altered code. */
export const canExperiment = (tests: readonly TaskTest[], { runners }: SuiteRun): boolean =>
  tests.length > 0 && (passedResultsOf(tests).length > 0 || runners.length === 0);

/** `isRefused` says whether what has been found so far refuses the change, which spares it the rest. */
export async function probe(
  change: RunnableChange,
  green: Measured,
  isRefused: (measured: Measured) => boolean,
): Promise<Measured> {
  const { git, facts, target } = change;
  const { toProve } = facts;
  const { after } = green;
  const tests = testsOfStory(facts, green);
  const watched = passedResultsOf(tests);
  const [{ unsteady, ...own }, uncalled] = await Promise.all([
    repeatTests(change, after, watched, selectionsFor(watched, after)),
    toProve.criteria && tests.length > 0 ? uncalledFunctions(git, target.tree, toProve.whole) : [],
  ]);
  const repeated = { ...green, unsteady: [...green.unsteady, ...unsteady] };
  if (isRefused(repeated)) return repeated;

  const { selection, durationMs: selectionMs } = own;
  const experimenter = new Experiments(change, after, own);
  const hasOwnTests = canExperiment(tests, after);
  const linesRun = hasOwnTests && toProve.criteria ? await measureCoverage(change, after, selection) : undefined;
  // An exam settles most functions with one run each, so only what it leaves open is gutted, after it.
  const guttings =
    hasOwnTests && !toProve.awaitsExam ? await runGuttings(change, experimenter, toProve, tests, own) : [];
  const fixedAnswers = await findFixedAnswers(experimenter, facts, after);
  // Disarmed assertions notice no gutting, so they need be looked for only where some went unnoticed, or none was tried.
  const isInDoubt = guttings.length === 0 || guttings.some(({ outcome }) => outcome !== 'failed');
  const disarmed = isInDoubt ? await disarmedTests(change, experimenter, tests, after) : [];
  const probed = { selection, selectionMs, uncalled, linesRun, experiments: guttings, fixedAnswers, disarmed };

  const mutation = isRefused({ ...repeated, probed })
    ? undefined
    : await mutate(change, experimenter, after, linesRun, watched.length > 0 ? own : undefined);
  const onBase =
    hasOwnTests && !facts.assignment ? await runOnBase(change, experimenter, toProve.whole, selection) : [];
  const experiments = [...guttings, ...onBase];
  return { ...repeated, probed: { ...probed, mutation, experiments, whyNoExperiments: experimenter.whySkipped } };
}
