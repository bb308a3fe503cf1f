import type { Measured } from '../analysis/facts.ts';
import { restoration } from '../analysis/restoration.ts';
import { retiredTests } from '../analysis/retired.ts';
import { blocks } from '../core/finding.ts';
import { type Broken, broken, isBroken, RUN_STOPPED } from '../core/outcome.ts';
import type { SuiteRun } from '../core/results.ts';
import { red } from '../gates/red.ts';
import { judgeRuns } from '../gates/registry.ts';
import { watchArtifacts } from '../process/artifacts.ts';
import type { Selection } from '../runners/runner.ts';
import { probe } from './probes.ts';
import { retryFailures } from './retries.ts';
import { runChecks, runExamples, runSuite, withLeftovers } from './run-commands.ts';
import type { RunnableChange } from './runnable-change.ts';
import { changedTests, completed } from './selection.ts';

const usualLength = ({ record }: SuiteRun): string => `which took ${Math.ceil(record.durationMs / 1000)} s before`;

/** The suite, with a retry for what fails, and then the checks and the examples. */
async function measure(change: RunnableChange, selection?: Selection): Promise<Measured | Broken> {
  const { workspace, config, target, before, checks, examples = [], facts } = change;
  target.progress?.(selection ? 'the new tests' : `the suite, ${usualLength(before)}`);
  const run = await runSuite(workspace, config, { ...target, selection }, before);
  if (isBroken(run)) return run;
  // Nothing runs after a tester's suite, and its result is not stored, so what that wrote doesn't matter.
  const written = facts.assignment?.role === 'tester' ? [] : await workspace.changes();
  const rewritten = written.filter(({ status }) => status !== 'added').map(({ path }) => path);
  const retried = await retryFailures(change, selection ? completed(run, selection, before) : run);
  if (isBroken(retried)) return retried;
  const { after, unsteady } = retried;

  // A retry may have left the workspace on the base.
  const isDisturbed = rewritten.length > 0 || workspace.commit !== target.commit;
  if (checks.length + examples.length > 0 && isDisturbed) await workspace.prepare(target.commit, target.log);
  const harvest = watchArtifacts(workspace.root, checks.length > 0 ? (facts.assignment?.task.artifacts ?? []) : []);
  const ran = await runChecks(workspace, checks, target);
  if (isBroken(ran)) return ran;
  const artifacts = harvest();
  for (const { name } of artifacts.artifacts) change.keep?.(workspace.read(name));
  const shown = await runExamples(workspace, examples, target);
  if (isBroken(shown)) return shown;
  return { before, after: withLeftovers(after, written), checks: ran, examples: shown, artifacts, rewritten, unsteady };
}

/** RED needs only the tester's own tests. Before they are refused on that, or an old test is called retired, the whole suite has its say. */
async function measureRed(change: RunnableChange): Promise<Measured | Broken> {
  const { facts, before, heldOut } = change;
  const selection = before.selectable === false || heldOut ? undefined : changedTests(facts.code, facts.changes);
  const partial = selection && (await measure(change, selection));
  // Tests that hang would only hang again.
  if (isBroken(partial) && partial.command === 'cut off') return partial;
  const isTrusted =
    partial &&
    !isBroken(partial) &&
    !blocks(red.judgeRuns(facts, partial)) &&
    retiredTests(facts, partial).length === 0;
  return isTrusted ? partial : measure(change);
}

const withEdits = (
  { workspace, config, target, before }: RunnableChange,
  edits: Map<string, string | null>,
): Promise<SuiteRun | Broken> =>
  runSuite(
    workspace,
    config,
    { ...target, edits, changes: [...target.changes, ...[...edits.keys()].map((path) => ({ path }))] },
    before,
  );

/** Runs a change in every way that the gates ask about. The dearer `probes` are spared a change that is refused already. */
export async function measureChange(change: RunnableChange, probes: boolean): Promise<Measured | Broken> {
  const { facts, heldOut } = change;
  const building = facts.assignment?.role !== 'tester';
  const first = building ? await measure(change) : await measureRed(change);
  if (isBroken(first)) return first;
  const isRefused = (sofar: Measured) => blocks(judgeRuns(facts, sofar));

  // The probes go first, while the workspace still holds the change as it is.
  const measured = building && probes && !isRefused(first) ? await probe(change, first, isRefused) : first;
  // A probe that was cut short has found nothing, and that is no pass.
  if (change.workspace.signal.aborted) return broken(RUN_STOPPED);
  const refused = () => isRefused(measured);

  const edits = building ? restoration(facts) : new Map();
  if (edits.size > 0) {
    change.target.progress?.(`the old tests on the new code, ${usualLength(change.before)}`);
    const restored = await withEdits(change, edits);
    // Old tests that hang or crash on the new code leave the question open, which is no pass.
    if (isBroken(restored) && !refused()) return broken(`With the old tests put back: ${restored.reason}`);
    if (!isBroken(restored)) measured.restored = restored;
  }
  if (heldOut && !(building && refused())) {
    change.target.progress?.(`the suite with the held-out tests, ${usualLength(change.before)}`);
    const run = await withEdits(change, new Map(Object.entries(heldOut)));
    if (isBroken(run)) return broken('The suite gave no result with the held-out tests in it.');
    measured.heldOut = run;
  }
  return measured;
}
