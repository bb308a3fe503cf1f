import { isInlineTest, isProduct } from '../analysis/code.ts';
import type { Facts, Mutation } from '../analysis/facts.ts';
import { livesIn } from '../analysis/retired.ts';
import type { SuiteRun } from '../core/results.ts';
import type { LinesRun, Selection } from '../runners/runner.ts';
import { type Mutant, mutantsOf } from '../syntax/mutants.ts';
import { addedLines } from '../syntax/secrets.ts';
import type { Experiments } from './experiment.ts';
import type { Repeated } from './repeats.ts';
import type { RunnableChange } from './runnable-change.ts';
import { filesOf } from './selection.ts';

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

/** The narrowest run of the task's own tests, and how long that takes. */
type OwnTests = Pick<Repeated, 'selection' | 'durationMs'>;

/** Puts small faults into the changed lines one at a time, while the time allowed for that lasts. */
export async function mutate(
  { config, facts, target }: RunnableChange,
  experimenter: Experiments,
  after: SuiteRun,
  linesRun: LinesRun | undefined,
  own: OwnTests | undefined,
): Promise<Mutation | undefined> {
  const { budget, most, threshold } = config.mutation;
  // A refactor may add no test, so a survivor would be no advice to it. A threshold is on all the changed lines, and on the whole suite.
  const kind = facts.assignment?.task.kind;
  const isSpared = kind === 'chore' || (kind === 'refactor' && threshold === undefined);
  const mutants = isSpared ? [] : chooseMutants(facts, most, threshold === undefined ? linesRun : {});
  const related = after.selectable && threshold === undefined ? filesOf(facts.toProve?.relatedTests ?? []) : undefined;
  const others = { selection: related, durationMs: related ? estimatedMs(related, after) : after.record.durationMs };
  const first = own ?? others;

  const started = performance.now();
  const fits = (durationMs: number) => performance.now() + durationMs <= started + budget;
  const survivors: Mutant[] = [];
  let [tried, takesMs] = [0, first.durationMs];
  for (const [at, mutant] of mutants.entries()) {
    // Where tests can be chosen, or there is a threshold, at least one fault is tried.
    if (!fits(takesMs) && (at > 0 || (threshold === undefined && !first.selection))) break;
    target.progress?.(`small fault ${at + 1} of at most ${mutants.length}`);
    const [began, edits] = [performance.now(), new Map([[mutant.file, mutant.text]])];
    let { outcome } = await experimenter.withEdits(edits, first.selection);
    takesMs = performance.now() - began;
    // An old test may notice it. If there is no time to ask those, nothing is known of it.
    const hasOldTests =
      threshold !== undefined || facts.changes.some(({ path, before }) => path === mutant.file && before);
    if (outcome === 'passed' && first !== others && first.selection && hasOldTests)
      outcome =
        threshold !== undefined || fits(others.durationMs)
          ? (await experimenter.withEdits(edits, others.selection)).outcome
          : 'did-not-run';
    if (outcome !== 'did-not-run') tried++;
    if (outcome === 'passed') survivors.push(mutant);
  }
  return tried > 0 ? { tried, durationMs: Math.round(performance.now() - started), survivors, threshold } : undefined;
}
