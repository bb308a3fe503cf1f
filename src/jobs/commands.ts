import type { FileChange } from '../core/change.ts';
import type { CommandRun, SuiteRun } from '../core/results.ts';
import { Broken } from '../core/results.ts';
import { excerpt } from '../gates/analysis/excerpt.ts';
import { changesBetween } from '../git/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Job, Start } from './job.ts';
import { runChecks, runSuite } from './run-commands.ts';

/** The suite on a commit, and the untracked files that it leaves behind. */
export const suite: Job<Start, { suite: SuiteRun; litter: string[] }> = {
  needs: ({ commit }) => [commit],

  async run({ workspace, config, log }, start) {
    const ran = await runSuite(workspace, config, { ...start, changes: [], log });
    if (ran instanceof Broken) return ran;
    const left = await written(workspace, start);
    return { suite: ran, litter: left.filter(({ status }) => status === 'added').map(({ path }) => path) };
  },
};

/** Commands on a commit, and what they write. */
export const commands: Job<Start & { commands: readonly string[] }, { ran: CommandRun[]; written: Written[] }> = {
  needs: ({ commit }) => [commit],

  async run({ workspace, log }, order) {
    const unprepared = await workspace.prepare(order.commit, log);
    if (unprepared) return new Broken(`The set-up failed.\n${excerpt(unprepared.output, 'end')}`);
    const ran = await runChecks(workspace, order.commands, { ...order, changes: [], log });
    return ran instanceof Broken ? ran : { ran, written: await written(workspace, order) };
  },
};

type Written = Pick<FileChange, 'path' | 'status'>;

async function written(workspace: Workspace, { tree }: Start): Promise<Written[]> {
  const changes = await changesBetween(workspace.site.repository.git, tree, await workspace.snapshot());
  return changes.map(({ path, status }) => ({ path, status }));
}
