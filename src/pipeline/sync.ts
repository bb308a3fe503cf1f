// The steps of a sync that are no task's: a person's own work is carried to the new base, and then the branch moves.

import type { SyncStep } from '../core/events.ts';
import { branchOf } from '../core/plan/paths.ts';
import { REPLAY } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { some } from '../core/text.ts';
import { copyCommit, lastingCommit } from '../git/commits.ts';
import { partOf } from '../git/diffs.ts';
import { replayPatch } from '../git/replay.ts';
import { patchBetween, pathsBetween, treeOf } from '../git/trees.ts';
import type { Session } from '../session/session.ts';

type HandWork = Extract<SyncStep, { fork: string }>;

async function carryCommit(session: Session, tip: string, commit: string, patch: string): Promise<string | Stop> {
  const { project, goal, pool } = session;
  const { git, objects } = project;
  const base = await treeOf(git, tip);
  const { tree, conflicts } = await replayPatch(git, base, await objects.get(patch), pool.scratchFile());
  if (conflicts.length === 0) return tree === base ? tip : copyCommit(git, commit, tree, tip);
  const onto = (await session.state()).sync?.onto.slice(0, 12);
  return new Stop(
    'person',
    `${commit.slice(0, 7)} is no task's commit, and it conflicts with the new base in ${some(conflicts)}. ${branchOf(goal)} is as it was.`,
    `Settle that with: git rebase ${onto} ${branchOf(goal)}\nSwitch away from the branch, then: pawl sync ${goal}`,
  );
}

/** The files of the tasks that an agent has had to mend during this sync. */
async function mendedPaths({ project, state }: Session): Promise<string[]> {
  const { tasks, tips } = await state();
  const paths: string[] = [];
  for (const { attempts, reopenedAt = Infinity, landed } of tasks.values()) {
    const isMended = attempts.some(({ seq, start }) => seq > reopenedAt && start.host !== REPLAY);
    if (isMended && landed && tips.includes(landed.commit))
      paths.push(...(await pathsBetween(project.git, `${landed.commit}^`, landed.commit)));
  }
  return paths;
}

/** What a person changed in a merge, or in a task's commit, and no step has brought along. It gets a commit of its own. */
async function carryHandWork(session: Session, tip: string, { commit, fork, except }: HandWork): Promise<string> {
  const { project, pool } = session;
  const { git } = project;
  const [onto = tip] = (await session.state()).tips;
  const theirs = await replayPatch(
    git,
    await treeOf(git, onto),
    await patchBetween(git, fork, commit),
    pool.scratchFile(),
  );
  const settled = new Set([...except, ...theirs.conflicts, ...(await mendedPaths(session))]);
  const base = await treeOf(git, tip);
  const tree = await partOf(git, base, theirs.tree, (path) => !settled.has(path), pool.scratchFile());
  if (tree === base) return tip;
  return (await lastingCommit(git, tree, tip, 'Keep what was changed by hand in a rebase or a merge\n')).commit;
}

export async function takeSyncStep(session: Session): Promise<Stop | undefined> {
  const { goal, branch, emit } = session;
  const { sync } = await session.state();
  const [step] = sync?.steps ?? [];
  if (step)
    return branch.advanceSync((tip) =>
      'fork' in step ? carryHandWork(session, tip, step) : carryCommit(session, tip, step.commit, step.patch),
    );
  const tip = sync && (await branch.endSync());
  if (typeof tip !== 'string') return tip;
  const was = sync?.from ? `, and was at ${sync.from.slice(0, 7)}` : '';
  emit({ type: 'passed', subject: 'sync', what: `${branchOf(goal)} is now at ${tip.slice(0, 7)}${was}`, findings: [] });
  return undefined;
}
