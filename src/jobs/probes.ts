// What is tried on a change once it is green: repeats, coverage, gutting and mutants. Each runs only the tests that matter.
import { isBroken } from '../core/outcome.ts';
import { remembered } from '../core/remembered.ts';
import type { Proof, SuiteRun, TestResult } from '../core/results.ts';
import { byId } from '../core/results.ts';
import { changedFunctions } from '../gates/analysis/changed-functions.ts';
import { isProduct } from '../gates/analysis/code.ts';
import { readingOf } from '../gates/analysis/criteria/reading.ts';
import type { WholeChange } from '../gates/analysis/criteria/task-tests.ts';
import { type TaskTest, taskTestsOf } from '../gates/analysis/criteria/task-tests.ts';
import { type Experiment, WITHOUT_THE_CHANGE } from '../gates/analysis/experiments.ts';
import { withTestsOf } from '../gates/analysis/restoration.ts';
import { isTestPath } from '../gates/analysis/roles.ts';
import type { Facts, Measured, Story } from '../gates/gate.ts';
import type { LinesRun, Selection } from '../runners/runner.ts';
import type { Source } from '../syntax/parse.ts';
import { statementsOf } from '../syntax/shapes.ts';
import { runGuttings } from './gutting.ts';
import { mutate } from './mutate.ts';
import { repeatTests } from './repeats.ts';
import { filesOf, homesOf, MOST_TITLES } from './selection.ts';
import { searchTree, testFilesAbout } from './story.ts';
import type { Subject } from './subject.ts';
import { findDisarmed, findFixedAnswers } from './tampering.ts';
import { TestRuns } from './test-runs.ts';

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
async function measureCoverage(runs: TestRuns, { code }: Story['whole']): Promise<LinesRun | undefined> {
  const hasBranches = changedFunctions(code).some(({ node }) => {
    const [only, ...more] = statementsOf(node.get('body'));
    return more.length > 0 || only?.text.includes('\n');
  });
  if (!hasBranches || !runs.selection) return undefined;
  const run = await runs.runAgain({ measured: code.filter(isProduct).map(({ change }) => change.path) });
  return isBroken(run) || runs.failedIn(run).length > 0 ? undefined : run.linesRun;
}

const ON_THE_BASE = { subject: WITHOUT_THE_CHANGE, change: 'other' } as const;

/** Which of a task's tests fail without its code is known from RED. */
function asRedShowed(proof: Proof, before: SuiteRun, watched: readonly TestResult[]): Experiment {
  const [old, owed] = [byId(before), new Set(proof.failing.map(({ id }) => id))];
  const passedAtFirst = (id: string) =>
    proof.passing.includes(id) || (old.get(id)?.status === 'passed' && !owed.has(id));
  return { ...ON_THE_BASE, outcome: 'noticed', failed: watched.map(({ id }) => id).filter((id) => !passedAtFirst(id)) };
}

/** A change with no task has had no RED, so its tests are laid on the base. */
async function runOnBase({ config, base }: Subject, story: Story, runs: TestRuns): Promise<Experiment[]> {
  if (!base || story.whole.changes.every(({ path }) => isTestPath(path))) return [];
  const edits = new Map<string, string | null>();
  for (const { path, before: old, after } of story.whole.changes) {
    if (isTestPath(path)) edits.set(path, after ?? null);
    else if (path.endsWith('.rs') && old !== undefined && after !== undefined)
      edits.set(path, await withTestsOf(path, after, old));
  }
  // The base has yet to be built, which may take much longer than the tests do.
  const { changes } = story.whole;
  const run = await runs.experiments.run({
    ...base,
    changes,
    edits,
    selection: runs.selection,
    timeoutMs: config.timeout,
  });
  // Tests that don't even build without the change fail without it.
  const { outcome, failed } = runs.outcomeOf(run, false);
  return [{ ...ON_THE_BASE, outcome: outcome === 'inconclusive' && !isBroken(run) ? 'noticed' : outcome, failed }];
}

const sourcesOf = (tests: readonly TaskTest[], { code }: Story['whole']): Source[] =>
  code.flatMap(({ after }) => (after && tests.some(({ file }) => file === after.path) ? after : []));

/** A task that is no feature has no tests of its own. */
const hasOwnTests = ({ assignment }: Facts): boolean => (assignment?.task.kind ?? 'feature') === 'feature';

/** `isRefused` says whether what has been found so far refuses the change, which spares it the rest. */
export async function probe(
  subject: Subject,
  green: Measured,
  isRefused: (measured: Measured) => boolean,
): Promise<Measured> {
  const { git, facts, target } = subject;
  const { before, after } = green;
  const { proof } = facts.assignment ?? {};
  const story = hasOwnTests(facts) ? facts.story : undefined;
  const whole = facts.story?.whole ?? facts;
  const failedAtFirst = proof?.failing.map(({ id }) => id);
  const tests = hasOwnTests(facts) ? taskTestsOf(whole, before, after, failedAtFirst) : [];
  const watched = tests.flatMap(({ results }) => results).filter(({ status }) => status === 'passed');
  const runs = new TestRuns(subject, after, watched);
  const relatedTests = remembered((change: WholeChange) => testFilesAbout(git, target.tree, change));

  const [unsteady, searched] = await Promise.all([
    repeatTests(subject, runs, selectionsFor(watched, after)),
    story?.criteria && searchTree(git, target.tree, story),
  ]);
  const measured: Measured = { ...green, ...searched, unsteady: [...green.unsteady, ...unsteady] };
  if (isRefused(measured)) return measured;

  const canExperiment = story !== undefined && tests.length > 0 && (watched.length > 0 || after.runners.length === 0);
  const guttings = canExperiment ? await runGuttings(runs, story, readingOf(facts, story, measured)) : [];
  if (canExperiment && story.criteria) measured.linesRun = await measureCoverage(runs, whole);
  if (story)
    measured.experiments = [...guttings, ...(canExperiment && proof ? [asRedShowed(proof, before, watched)] : [])];

  measured.fixedAnswers = await findFixedAnswers(runs, facts, after);
  // Disarmed assertions notice no gutting, so they need be looked for only where some went unnoticed, or none was tried.
  const isInDoubt = guttings.length === 0 || guttings.some(({ outcome }) => outcome !== 'noticed');
  if (isInDoubt && facts.code.some(isProduct) && after.selectable) {
    const sources =
      tests.length > 0 ? sourcesOf(tests, whole) : (await relatedTests(whole)).slice(0, MOST_FALSIFIED_FILES);
    measured.disarmed = await findDisarmed(runs, sources, after);
  }

  if (!isRefused(measured)) {
    const wider = async () => (after.selectable ? filesOf(await relatedTests(whole)) : undefined);
    measured.mutation = await mutate(subject, runs, { after, linesRun: measured.linesRun, wider });
  }
  if (canExperiment && !proof) measured.experiments = [...guttings, ...(await runOnBase(subject, story, runs))];
  return { ...measured, whyNoExperiments: runs.experiments.whySkipped };
}
