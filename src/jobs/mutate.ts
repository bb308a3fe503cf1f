import { isBroken } from '../core/outcome.ts';
import { byId, fails, type SuiteRun } from '../core/results.ts';
import { isInlineTest, isProduct } from '../gates/analysis/code.ts';
import { livesIn } from '../gates/analysis/retired.ts';
import type { Facts, Measured } from '../gates/gate.ts';
import type { LinesRun, Selection } from '../runners/runner.ts';
import { type Mutant, mutantsOf } from '../syntax/mutants.ts';
import { addedLines } from '../syntax/secrets.ts';
import { isSkipped } from './experiment.ts';
import type { Subject } from './subject.ts';
import type { TestRuns } from './test-runs.ts';

/** Faults for the changed lines, at most one a line until each line has had one, spread evenly over the change. */
function chooseMutants({ code }: Facts, most: number, linesRun: LinesRun = {}): Mutant[] {
  const all = code.filter(isProduct).flatMap(({ change, after }) => {
    const lines = addedLines(change).split('\n');
    const isWanted = (line: number) => Boolean(lines[line - 1]) && (linesRun[change.path]?.includes(line) ?? true);
    return after
      ? mutantsOf(after, change.after ?? '', (node) => isWanted(node.line) && !node.above().some(isInlineTest))
      : [];
  });
  const firsts = all.filter((one, at) => one.line !== all[at - 1]?.line || one.file !== all[at - 1]?.file);
  const stride = Math.max(1, firsts.length / most);
  const spread = Array.from(
    { length: Math.min(most, firsts.length) },
    (_, at) => firsts[Math.floor(at * stride)] ?? [],
  ).flat();
  return [...spread, ...all.filter((one) => !firsts.includes(one))].slice(0, most);
}

/** The share of the suite's time that some of its files may take, going by how many tests they have. */
function estimatedMs({ files }: Selection, { tests, record }: SuiteRun): number {
  const chosen = tests.filter((test) => test.file === undefined || files.some((path) => livesIn(test, path)));
  return (record.durationMs * chosen.length) / Math.max(tests.length, 1);
}

interface Context {
  after: SuiteRun;
  linesRun?: LinesRun;
  /** The other tests that are about the changed code. */
  wider(): Promise<Selection | undefined>;
}

/** Puts small faults into the changed lines one at a time, while the time allowed for that lasts. */
export async function mutate(
  { config, facts }: Subject,
  runs: TestRuns,
  { after, linesRun, wider }: Context,
): Promise<Measured['mutation']> {
  const { budget, most, threshold } = config.mutation;
  // A line that no test reaches is reported as that. A threshold is on all the changed lines, and on the whole suite.
  const mutants =
    facts.assignment?.task.kind === 'chore' ? [] : chooseMutants(facts, most, threshold === undefined ? linesRun : {});
  if (mutants.length === 0) return undefined;
  const hasOwnTests = runs.watched.length > 0;
  const selection = hasOwnTests ? runs.selection : threshold === undefined ? await wider() : undefined;
  const passing = byId(after);
  const isNoticed = async ({ file, text }: Mutant, chosen: Selection | undefined) => {
    const run = await runs.runAltered(new Map([[file, text]]), { selection: chosen });
    if (isSkipped(run)) return undefined;
    // A fault that hangs or crashes the suite has been noticed.
    if (isBroken(run)) return true;
    const endsOtherwise = chosen ? run.tests.length === 0 : run.record.exitCode !== after.record.exitCode;
    return endsOtherwise || run.tests.some((test) => fails(test) && passing.get(test.id)?.status !== test.status);
  };

  const started = performance.now();
  const survivors: Mutant[] = [];
  let [tried, takesMs] = [0, hasOwnTests || !selection ? runs.durationMs : 0];
  for (const mutant of mutants) {
    // Where tests can be chosen, or there is a threshold, at least one fault is tried.
    const began = performance.now();
    if (began + takesMs > started + budget && (tried > 0 || (threshold === undefined && !selection))) break;
    let noticed = await isNoticed(mutant, selection);
    if (noticed === undefined) break;
    takesMs = performance.now() - began;
    if (!noticed && selection && threshold !== undefined) noticed = await isNoticed(mutant, undefined);
    else if (
      !noticed &&
      selection &&
      hasOwnTests &&
      facts.changes.some(({ path, before }) => path === mutant.file && before)
    ) {
      const others = await wider();
      const fits = others !== undefined && performance.now() + estimatedMs(others, after) <= started + budget;
      noticed = fits && (await isNoticed(mutant, others));
    }
    tried++;
    if (!noticed) survivors.push(mutant);
  }
  return tried > 0 ? { tried, durationMs: Math.round(performance.now() - started), survivors, threshold } : undefined;
}
