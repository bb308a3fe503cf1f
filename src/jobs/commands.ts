import { broken, isBroken } from '../core/outcome.ts';
import type { CommandRun, SuiteRun } from '../core/results.ts';
import { excerpt } from '../gates/analysis/excerpt.ts';
import type { Written } from '../git/worktree.ts';
import type { Job, Start } from './job.ts';
import { runChecks, runSuite, withLeftovers } from './run-commands.ts';

/** The suite on a commit, with any `edits` laid over it. */
export const suite: Job<Start & { edits?: [path: string, text: string][] }, SuiteRun> = {
  needs: ({ commit }) => [commit],

  async run({ workspace, config, log }, { commit, tree, edits = [] }) {
    const changes = edits.map(([path]) => ({ path }));
    const ran = await runSuite(workspace, config, { commit, tree, changes, edits: new Map(edits), log });
    return isBroken(ran) ? ran : withLeftovers(ran, await workspace.changes());
  },
};

/** Commands on a commit, and what they write. */
export const commands: Job<Start & { commands: readonly string[] }, { ran: CommandRun[]; written: Written[] }> = {
  needs: ({ commit }) => [commit],

  async run({ workspace, log }, order) {
    const unprepared = await workspace.prepare(order.commit, log);
    if (unprepared) return broken(`The set-up failed.\n${excerpt(unprepared.output, 'end')}`);
    const ran = await runChecks(workspace, order.commands, { ...order, changes: [], log });
    return isBroken(ran) ? ran : { ran, written: await workspace.changes() };
  },
};
