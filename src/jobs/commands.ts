import { excerpt } from '../analysis/excerpt.ts';
import { broken, isBroken } from '../core/outcome.ts';
import type { Criterion } from '../core/plan/criteria.ts';
import type { ExampleRun } from '../core/plan/examples.ts';
import type { CommandRun, SuiteRun } from '../core/results.ts';
import type { Written } from '../git/worktree.ts';
import { runChecks, runExamples, runSuite, type Start, withLeftovers } from '../proof/run-commands.ts';
import { withoutChanceFailures } from './baseline.ts';
import type { Job } from './job.ts';
import { unmetNeeds } from './test-needs.ts';

interface SuiteOrder extends Start {
  edits?: [path: string, text: string][];
  /** Set where tasks will start from the commit. With `first`, it has only the person's own code, and no agent's. */
  baseline?: 'first' | 'later';
}

/** The suite on a commit, with any `edits` laid over it. */
export const suite: Job<SuiteOrder, SuiteRun> = {
  needs: ({ commit }) => [commit],

  async run(context, { commit, tree, edits = [], baseline }) {
    const { workspace, config, log } = context;
    const target = { commit, tree, changes: edits.map(([path]) => ({ path })), edits: new Map(edits), log };
    const ran = await runSuite(workspace, config, target);
    if (isBroken(ran)) return ran;
    const first = withLeftovers(ran, await workspace.changes());
    const steady = baseline ? await withoutChanceFailures(context, target, first) : first;
    // What a test lacks may be a secret, so it is never put beside code that an agent wrote.
    const unmet = baseline === 'first' ? await unmetNeeds(context, target, steady) : undefined;
    return unmet ? broken(unmet.reason) : steady;
  },
};

interface CommandsResult {
  ran: CommandRun[];
  examples: ExampleRun[];
  written: Written[];
}

/** Commands and examples on a commit, and what they write. */
export const commands: Job<Start & { commands: readonly string[]; examples?: Criterion[] }, CommandsResult> = {
  needs: ({ commit }) => [commit],

  async run({ workspace, log }, order) {
    const unprepared = await workspace.prepare(order.commit, log);
    if (unprepared) return broken(`The set-up failed.\n${excerpt(unprepared.output, 'end')}`);
    const target = { ...order, changes: [], log };
    const ran = await runChecks(workspace, order.commands, target);
    if (isBroken(ran)) return ran;
    const examples = await runExamples(workspace, order.examples ?? [], target);
    return isBroken(examples) ? examples : { ran, examples, written: await workspace.changes() };
  },
};
