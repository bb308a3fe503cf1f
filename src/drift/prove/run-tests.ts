import { TO_RUN_EXPERIMENTS } from '../../analysis/experiments.ts';
import { routineFor, testsIn } from '../../analysis/task-tests.ts';
import { type Broken, isBroken } from '../../core/outcome.ts';
import type { Config } from '../../core/plan/config.ts';
import { fails, type SuiteRun, type TestResult } from '../../core/results.ts';
import { head } from '../../core/text.ts';
import type { Evidence } from '../../outputs/drift.ts';
import { Experiments, editsOf } from '../../proof/experiment.ts';
import { runSuite, type Start, type Target } from '../../proof/run-commands.ts';
import { selectionOf } from '../../proof/selection.ts';
import { some } from '../../prose/phrases.ts';
import { gut } from '../../syntax/gutting.ts';
import type { Routine } from '../../syntax/outline.ts';
import { parseAll, type Source } from '../../syntax/parse.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Corpus } from '../facts/corpus.ts';
import type { ScannedPromise } from '../scan.ts';
import { existingTestsOf, suspectsOf } from './existing-tests.ts';

// Runs the tests of one promise on the code as it is, and then on that code with its functions gutted.

export type Settlement =
  | { is: 'kept'; evidence: Evidence[] }
  /** `patch` has the failing tests, in base64. */
  | { is: 'open'; reason: string; files: string[]; patch: string }
  /** `retry` where the cause may pass, such as a host that was down. */
  | { is: 'unsettled'; reason: string; retry?: boolean };

export const unsettled = (reason: string, retry?: boolean): Settlement => ({ is: 'unsettled', reason, retry });

export interface ProofContext {
  workspace: Workspace;
  config: Config;
  corpus: Corpus;
  /** The checkout as it lies. */
  base: Start;
}

export interface TestsRun {
  target: Target;
  run: SuiteRun;
  /** The results of the tests that were asked for. */
  results: TestResult[];
}

/** With no routine to go by, as where a table has gained a row, all that the selection ran counts. */
export async function runTests(
  { workspace, config }: ProofContext,
  target: Target,
  tests: readonly Routine[],
): Promise<TestsRun | Broken> {
  const run = await runSuite(workspace, config, target);
  if (isBroken(run)) return run;
  const ran = run.tests.filter(({ status }) => status !== 'skipped');
  const own = ran.filter((result) => result.status === 'unloaded' || routineFor(result, tests));
  return { target, run, results: tests.length === 0 && run.selectable && target.selection ? ran : own };
}

/** Passing tests keep a promise only if they fail once the code does nothing. */
export async function proveByGutting(
  context: ProofContext,
  one: ScannedPromise,
  { target, run, results }: TestsRun,
  tests: readonly Routine[],
): Promise<Settlement> {
  const experimenter = new Experiments({ ...context, target }, run);
  for (const functions of await suspectsOf(context.corpus, one, tests)) {
    const sources = [...new Set(functions.map(({ source }) => source))];
    const splicesIn = (source: Source) =>
      functions.flatMap((own) => (own.source === source && gut(source, own.node, 'nothing')) || []);
    const { failed } = await experimenter.withEdits(
      editsOf(sources.map((source) => [source, splicesIn(source)])),
      target.selection,
    );
    if (experimenter.whySkipped)
      return unsettled(
        `Its tests pass, but could not be tried on gutted code. ${experimenter.whySkipped} ${TO_RUN_EXPERIMENTS}`,
        true,
      );
    const [test, [first]] = [results.find(({ id }) => failed.some((one) => one.id === id)), functions];
    if (!test || !first) continue;
    const names = some([...new Set(functions.map(({ name }) => `\`${name}\``))], 3);
    const why = `the test "${head(test.name, 80)}" passes, and fails when ${names} does nothing`;
    return { is: 'kept', evidence: [{ by: 'run', file: first.source.path, line: first.node.line, why }] };
  }
  return unsettled('Its tests pass, but they also pass on gutted code, so they prove nothing.');
}

export async function proveByExistingTests(
  context: ProofContext,
  one: ScannedPromise,
): Promise<Settlement | undefined> {
  const units = existingTestsOf(context.corpus, one);
  const texts = await context.corpus.snapshot.read([...new Set(units.map(({ file }) => file))]);
  const sources = await parseAll(texts);
  const tests = sources
    .flatMap(testsIn)
    .filter(({ file, name }) => units.some((unit) => unit.file === file && unit.name === name));
  if (tests.length === 0) return undefined;
  const ran = await runTests(context, { ...context.base, changes: [], selection: selectionOf(tests) }, tests);
  if (isBroken(ran) || ran.results.length === 0 || ran.results.some(fails)) return undefined;
  const proof = await proveByGutting(context, one, ran, tests);
  return proof.is === 'kept' ? proof : undefined;
}
