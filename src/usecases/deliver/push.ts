import { branchTrouble } from '../../core/branch.ts';
import { branchOf } from '../../core/plan/paths.ts';
import { type GoalState, standingBranch } from '../../core/state.ts';
import { messageOf, Stop } from '../../core/stop.ts';
import type { Git } from '../../git/git.ts';
import { hasPatch } from '../../git/has-change.ts';
import { fetch, hasRemote, pushOver, remoteRefs, wasRejected } from '../../git/remote.ts';
import { branchPosition, branchRef } from '../../project/branch-position.ts';
import { refusedToAttempts } from '../../project/person.ts';
import type { Project } from '../../project/project.ts';
import { pushNotes } from '../../session/notes.ts';
import { forkOf, historyBefore, historyOf, isByHand, patchOfCommit } from '../sync/history.ts';
import { lossesOf } from '../sync/losses.ts';

export const missingRemote = async ({ git }: Project): Promise<Stop | undefined> =>
  (await hasRemote(git))
    ? undefined
    : new Stop('input', 'This repository has no remote named "origin".', 'Add one: git remote add origin <address>');

/** Pushes the goal's branch and its evidence, and never over somebody else's work. `withoutEvidence` is why the remote refused that. */
export async function pushBranch(
  project: Project,
  goal: string,
): Promise<{ commit: string; withoutEvidence?: string } | Stop> {
  const { git } = project;
  const [branch, ref] = [branchOf(goal), branchRef(goal)];
  const state = await project.ledger.state(goal);
  const position = await branchPosition(project, state);
  const { is, actual } = position;
  const trouble = refusedToAttempts(project, 'push a branch') ?? branchTrouble(goal, position);
  if (trouble) return trouble;
  if (is === 'merged')
    return new Stop(
      'refused',
      `${branch} has been merged and deleted.`,
      `For more work on it: pawl say ${goal} "<request>"`,
    );
  if (actual === undefined || is === 'behind' || standingBranch(state).tips.length < 2)
    return new Stop(
      'refused',
      `Nothing has landed on ${branch} in this clone, so there is nothing to push.`,
      `pawl run ${goal}`,
    );
  const nowhere = await missingRemote(project);
  if (nowhere) return nowhere;

  const theirs = (await remoteRefs(git, ref)).get(ref);
  if (theirs !== undefined && !(await isCarriedTo(project, state, theirs, actual))) {
    await fetch(git, ref);
    const take = (await git.isAncestor(actual, theirs))
      ? `git fetch origin ${branch}:${branch}\nThen: pawl run ${goal}`
      : `git fetch origin && git switch ${branch} && git merge origin/${branch} && git switch -\nThen: pawl sync ${goal}`;
    return new Stop(
      'refused',
      `origin has commits on ${branch} that this clone's branch lacks, so nothing was pushed.`,
      `Take them in: ${take}`,
    );
  }
  // The evidence goes first, so that a check which the push starts finds it.
  const withoutEvidence = await pushNotes(project).then(
    () => undefined,
    (error) => (wasRejected(error) ? messageOf(error) : Promise.reject(error)),
  );
  if (theirs !== actual) await pushOver(git, ref, actual, theirs);
  return { commit: actual, withoutEvidence };
}

/** Whether the work of `commit`, which the branch once had, has come along through every sync to `tip`. */
async function isCarriedTo(project: Project, state: GoalState, commit: string, tip: string): Promise<boolean> {
  const { git } = project;
  let latest = commit;
  for (const sync of state.syncs) {
    if (!sync.from || !(await git.isAncestor(latest, sync.from)) || !(await git.commitOf(sync.to))) continue;
    const history = await historyBefore(git, state, sync);
    if (history && (await lossesOf(project, history, sync.onto, sync.to)).length === 0) latest = sync.to;
  }
  if (await git.isAncestor(latest, tip)) return true;

  // A person has rewound or rewritten the branch. What pawl landed comes back by a sync, but their own commits don't.
  const [onto = tip] = standingBranch(state).tips;
  for (const { base } of state.syncs.toReversed()) {
    if (!(await git.isAncestor(base, latest))) continue;
    const history = await historyOf(git, state, await forkOf(git, state.goal, { base, onto, head: latest }), latest);
    if (!(await wasOnTheBranch(git, state, latest)) || (await lossesOf(project, history, onto, tip)).length > 0)
      return false;
    for (const one of history.commits.filter(isByHand)) {
      const patch = await patchOfCommit(git, one);
      if ((await hasPatch(git, latest, patch, { since: base })) && !(await hasPatch(git, tip, patch, { since: base })))
        return false;
    }
    return true;
  }
  return false;
}

async function wasOnTheBranch(git: Git, { formerTips }: GoalState, commit: string): Promise<boolean> {
  for (const former of formerTips.toReversed()) if (await git.isAncestor(commit, former)) return true;
  return false;
}
