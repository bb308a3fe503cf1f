// Tells apart what a goal's branch has from upstream, what pawl landed on it, and what a person put there.

import type { EndedSync, GoalState, Landed } from '../../core/state.ts';
import { DEFAULT_BRANCHES, refsUnder } from '../../git/branches.ts';
import { temporaryCommit } from '../../git/commits.ts';
import type { Git } from '../../git/git.ts';
import { hasPatch } from '../../git/has-change.ts';
import { commitsOnlyIn, formerValuesOf, type LoggedCommit, newestAmong, readCommits } from '../../git/history.ts';
import { mergeCommits } from '../../git/merge.ts';
import { type Replayed, replayPatch } from '../../git/replay.ts';
import { emptyTree, patchBetween, treeOf } from '../../git/trees.ts';
import type { Project } from '../../project/project.ts';

export interface OwnCommit extends LoggedCommit {
  /** Set where it is a task's commit, as pawl made it or as a person has rewritten it since. */
  landing?: Landed;
}

export interface BranchHistory {
  head: string;
  /** A commit with all that the branch has from upstream, and nothing of its own. */
  fork: string;
  /** The oldest first. */
  commits: OwnCommit[];
}

export const isMerge = ({ parents }: LoggedCommit): boolean => parents.length > 1;
export const isByHand = (commit: OwnCommit): boolean => !commit.landing && !isMerge(commit);

/** Whether a person may have changed something that is in no commit of their own. */
export const isRewritten = ({ commits }: BranchHistory): boolean =>
  commits.some((one) => isMerge(one) || (one.landing && one.landing.commit !== one.commit));

/** The commits that are one of the goal's tasks, or come after one. */
function sinceFirstTask(commits: readonly LoggedCommit[], goal: string): Set<string> {
  const found = new Set<string>();
  for (const one of commits)
    if (one.goal === goal || one.parents.some((parent) => found.has(parent))) found.add(one.commit);
  return found;
}

interface Ends {
  base: string;
  onto: string;
  head: string;
}

/** With `takesBack`, the part of the branch that was merged counts as its own again, since `onto` has reverted some of it. */
export async function forkOf(git: Git, goal: string, { base, onto, head }: Ends, takesBack = false): Promise<string> {
  const oldBase = (await git.commitOf(base)) ?? onto;
  const unmerged = await readCommits(git, [head, `^${onto}`, `^${oldBase}`]);
  // What a force-push has thrown out of the remote's branch is not the person's, though they had merged it or rebased onto it.
  const remotes = await refsUnder(
    git,
    DEFAULT_BRANCHES.filter((ref) => ref.startsWith('refs/remotes/')),
  );
  const onceUpstream = (await Promise.all([...remotes.keys()].map((ref) => formerValuesOf(git, ref)))).flat();
  const neverUpstream = new Set(await commitsOnlyIn(git, head, [onto, oldBase, ...onceUpstream]));
  const firstParents = takesBack ? await readCommits(git, ['--first-parent', head, `^${oldBase}`]) : [];
  const isOwn = new Set([...neverUpstream, ...sinceFirstTask(unmerged, goal), ...sinceFirstTask(firstParents, goal)]);

  const parents = [...unmerged, ...firstParents].flatMap(({ commit, parents }) => (isOwn.has(commit) ? parents : []));
  const edge = isOwn.has(head) ? parents.filter((parent) => !isOwn.has(parent)) : [head];
  let [fork = oldBase, ...others] = await newestAmong(git, edge);
  for (const other of others)
    fork = await temporaryCommit(git, (await mergeCommits(git, fork, other)) ?? other, [fork, other]);
  return fork;
}

export async function historyOf(git: Git, state: GoalState, fork: string, head: string): Promise<BranchHistory> {
  const commits = (await readCommits(git, [head, `^${fork}`])).map((one) => ({
    ...one,
    landing: one.goal === state.goal && !isMerge(one) ? state.landings.get(one.evidence ?? '') : undefined,
  }));
  return { head, fork, commits };
}

/** The branch as a sync found it. A sync that an earlier release began has recorded no fork. */
export async function historyBefore(git: Git, state: GoalState, sync: EndedSync): Promise<BranchHistory | undefined> {
  const { base, onto, from: head, fork } = sync;
  if (head === undefined || !(await git.commitOf(head))) return undefined;
  const known = fork && (await git.commitOf(fork));
  return historyOf(git, state, known || (await forkOf(git, state.goal, { base, onto, head })), head);
}

export const patchOfCommit = async (git: Git, { commit, parents: [parent] }: LoggedCommit): Promise<Buffer> =>
  patchBetween(git, parent ?? (await emptyTree(git)), commit);

/** What pawl landed: its commit's change, or the stored patch if that commit is gone. */
export async function landedPatch({ git, objects }: Project, { commit, patch }: Landed): Promise<Buffer> {
  if (await git.commitOf(commit)) return patchBetween(git, `${commit}^`, commit);
  return patch === undefined ? Buffer.alloc(0) : objects.get(patch);
}

/** What a person changed in merges and in tasks' commits: all by which the branch differs from its commits as they were made. */
export async function looseEditsOf(project: Project, history: BranchHistory): Promise<Buffer> {
  const { git } = project;
  let tree = await treeOf(git, history.fork);
  for (const one of history.commits.filter((commit) => !isMerge(commit))) {
    const patch = await patchAsMade(project, one);
    ({ tree } = await replayPatch(git, tree, patch));
  }
  return patchBetween(git, tree, history.head);
}

/** The whole branch laid on a new base at once. A file that has no conflict there is as the person would have it. */
export const laidOn = async (git: Git, onto: string, { fork, head }: BranchHistory): Promise<Replayed> =>
  replayPatch(git, await treeOf(git, onto), await patchBetween(git, fork, head));

/** Whether `onto` has gained a commit's change. One that only undoes an earlier commit's was there before the branch began. */
export const isAlreadyIn = async (git: Git, onto: string, fork: string, patch: Buffer): Promise<boolean> =>
  (await hasPatch(git, onto, patch, { since: fork })) && !(await hasPatch(git, fork, patch, { since: fork }));

/** What pawl landed, for a task's commit. For any other, what it changes. */
export const patchAsMade = (project: Project, one: BranchHistory['commits'][number]): Promise<Buffer> =>
  one.landing ? landedPatch(project, one.landing) : patchOfCommit(project.git, one);

export const hasHandWork = (history: BranchHistory): boolean => isRewritten(history) || history.commits.some(isByHand);
