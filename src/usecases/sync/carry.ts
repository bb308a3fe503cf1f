// The steps of a sync that are no task's: a person's own work is carried to the new base, and then the branch moves.

import { branchOf } from '../../core/plan/paths.ts';
import type { Sync } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { asEnded } from '../../core/sync.ts';
import { copyCommit, lastingCommit } from '../../git/commits.ts';
import { partOf } from '../../git/edit-trees.ts';
import { replayPatch } from '../../git/replay.ts';
import { treeOf } from '../../git/trees.ts';
import type { Session } from '../../session/session.ts';
import { historyBefore, laidOn, looseEditsOf } from './history.ts';
import { describeLosses, handCommitConflict, looseEditsConflict, lossesOf, needsAMerge } from './losses.ts';

async function carryCommit(
  session: Session,
  { onto }: Sync,
  tip: string,
  commit: string,
  patch: string,
): Promise<string | Stop> {
  const { project, goal } = session;
  const { git, objects } = project;
  const base = await treeOf(git, tip);
  const { tree, conflicts } = await replayPatch(git, base, await objects.get(patch));
  if (conflicts.length === 0) return tree === base ? tip : copyCommit(git, commit, tree, tip);
  return needsAMerge(goal, onto, handCommitConflict(commit, conflicts));
}

/** What a person changed in a merge, or in a task's commit, and no step has brought along. It gets a commit of its own. */
async function carryLooseEdits(session: Session, sync: Sync, tip: string): Promise<string | Stop> {
  const { project, goal } = session;
  const { git } = project;
  const history = await historyBefore(git, await session.state(), asEnded(sync, [tip]));
  if (!history) return tip;
  const base = await treeOf(git, tip);
  const edits = await looseEditsOf(project, history);
  const { tree: carried, conflicts } = await replayPatch(git, base, edits);
  // Where an agent has settled a conflict in another way than the person had, the person's way stands.
  const whole = await laidOn(git, sync.onto, history);
  const stuck = conflicts.filter((path) => whole.conflicts.includes(path));
  if (stuck.length > 0) return needsAMerge(goal, sync.onto, looseEditsConflict(stuck));
  const tree = await partOf(git, carried, whole.tree, (path) => conflicts.includes(path));
  if (tree === base) return tip;
  return (await lastingCommit(git, tree, tip, 'Keep what was changed by hand in a rebase or a merge\n')).commit;
}

async function objectionToMoving({ project, goal, state: readState }: Session, sync: Sync): Promise<Stop | undefined> {
  const state = await readState();
  const ended = asEnded(sync, state.tips);
  const history = await historyBefore(project.git, state, ended);
  const losses = history ? await lossesOf(project, history, ended.onto, ended.to) : [];
  const why = `The new branch would lack what was put on the old one by hand:\n${describeLosses(losses)}`;
  return losses.length > 0 ? needsAMerge(goal, sync.onto, why) : undefined;
}

export async function takeSyncStep(session: Session): Promise<Stop | undefined> {
  const { goal, branch, emit } = session;
  const { sync } = await session.state();
  if (!sync) return undefined;
  const [step] = sync.steps;
  if (step)
    return branch.advanceSync((tip) =>
      'fork' in step ? carryLooseEdits(session, sync, tip) : carryCommit(session, sync, tip, step.commit, step.patch),
    );
  const tip = (await objectionToMoving(session, sync)) ?? (await branch.endSync());
  if (tip instanceof Stop) return tip;
  const was = sync.from ? `, and was at ${sync.from.slice(0, 7)}` : '';
  emit({ type: 'passed', subject: 'sync', what: `${branchOf(goal)} is now at ${tip.slice(0, 7)}${was}`, findings: [] });
  return undefined;
}
