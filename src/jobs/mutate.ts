import { isBroken } from '../core/outcome.ts';
import { byId, fails, type SuiteRun } from '../core/results.ts';
import { isInlineTest, isProduct } from '../gates/analysis/code.ts';
import type { Facts, Measured } from '../gates/gate.ts';
import { type Mutant, mutantsOf } from '../syntax/mutants.ts';
import { addedLines } from '../syntax/secrets.ts';
import { runSuite } from './run-commands.ts';
import type { Subject } from './subject.ts';

/** Faults for the changed lines, at most one a line until each line has had one, spread evenly over the change. */
function chooseMutants({ code }: Facts, most: number): Mutant[] {
  const all = code.filter(isProduct).flatMap(({ change, after }) => {
    const lines = addedLines(change).split('\n');
    return after
      ? mutantsOf(
          after,
          change.after ?? '',
          (node) => Boolean(lines[node.line - 1]) && !node.above().some(isInlineTest),
        )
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

/** Puts small faults into the changed lines one at a time, while the time allowed for that lasts. */
export async function mutate(
  { workspace, config, facts, target }: Subject,
  after: SuiteRun,
): Promise<Measured['mutation']> {
  const { budget, most, threshold } = config.mutation;
  const { durationMs } = after.record;
  const deadline = performance.now() + budget;
  const passing = byId(after);
  const survivors: Mutant[] = [];
  let tried = 0;
  let edits = new Map<string, string | null>();
  for (const mutant of facts.assignment?.task.kind === 'chore' ? [] : chooseMutants(facts, most)) {
    // A threshold is never met for want of time: at least one fault is tried.
    if (performance.now() + durationMs > deadline && (tried > 0 || threshold === undefined)) break;
    const undone = [...edits.keys()].map(
      (path) => [path, facts.changes.find((change) => change.path === path)?.after ?? null] as const,
    );
    edits = new Map([...undone, [mutant.file, mutant.text]]);
    const timeoutMs = 3 * durationMs + 3000;
    // Set-up may build the source, so with one the workspace is made afresh for each fault.
    const run = await runSuite(
      workspace,
      config,
      { ...target, edits, timeoutMs, reuse: !config.setup, log: undefined },
      after,
    );
    tried++;
    // A fault that hangs or crashes the suite has been noticed.
    const noticed =
      isBroken(run) ||
      run.record.exitCode !== after.record.exitCode ||
      run.tests.some((test) => fails(test) && passing.get(test.id)?.status !== test.status);
    if (!noticed) survivors.push(mutant);
  }
  return tried > 0 ? { tried, survivors, threshold } : undefined;
}
