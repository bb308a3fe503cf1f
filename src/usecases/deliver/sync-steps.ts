// Works out what a sync is to put on the new base, and in what order.

import type { SyncStep } from '../../core/events.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import type { GoalState } from '../../core/state.ts';
import { recordOf } from '../../core/state.ts';
import { hasChange } from '../../git/branches.ts';
import { partOf } from '../../git/diffs.ts';
import { patchesByPath, replayPatch } from '../../git/replay.ts';
import { patchBetween, treeOf } from '../../git/trees.ts';
import type { Session } from '../../session/session.ts';

/** A commit to replay, with its patch not stored yet. */
interface Change {
  commit: string;
  patch: Buffer;
  task?: string;
}

/** What the branch has of its own: its commits from `fork`, the oldest first, each with the task that it says it is. */
interface Line {
  fork: string;
  commits: { commit: string; task?: string }[];
  hasMerges: boolean;
}

async function lineOf({ project: { git }, goal }: Session, base: string, onto: string, head: string): Promise<Line> {
  const shared = (await git.tryRun(['merge-base', onto, head])) ?? base;
  // Where the new base is older than the old one, what lies between them is not the branch's.
  const fork = (await git.isAncestor(base, head)) && !(await git.isAncestor(base, shared)) ? base : shared;
  const format =
    '--format=%H%x00%P%x00%(trailers:key=Pawl-Goal,valueonly,separator=%x20)%x00%(trailers:key=Pawl-Task,valueonly,separator=%x20)';
  const listed = await git.run([
    'log',
    '--reverse',
    '--topo-order',
    '--no-show-signature',
    format,
    head,
    `^${onto}`,
    `^${fork}`,
  ]);
  const rows = listed
    .split('\n')
    .filter(Boolean)
    .map((row) => row.split('\0'));
  const plain = rows.filter(([, parents = '']) => /^\w+$/.test(parents));
  const commits = plain.map(([commit = '', , itsGoal, task]) => ({
    commit,
    task: itsGoal === goal ? task : undefined,
  }));
  return { fork, commits, hasMerges: plain.length < rows.length };
}

/** The tasks on the branch, in the order in which they landed, less those that `onto` has already. */
async function landingsToReplay({ project: { git } }: Session, state: GoalState, onto: string) {
  const { tips } = state;
  const [base = onto] = tips;
  const landings = [...state.tasks]
    .flatMap(([task, { landed }]) =>
      landed && !landed.repo && tips.includes(landed.commit) ? { task, ...landed } : [],
    )
    .sort((a, b) => tips.indexOf(a.commit) - tips.indexOf(b.commit));
  for (let merged = onto === base ? 0 : landings.length; merged > 0; merged--)
    if (await hasChange(git, onto, base, landings[merged - 1]?.commit ?? base)) return landings.slice(merged);
  return landings;
}

/** A task's patch: as a person has rebased it, or as it landed, or as it was stored if that commit is gone. */
async function patchOf({ project }: Session, state: GoalState, task: string, commit: string): Promise<Buffer> {
  if (await project.git.commitOf(commit)) return patchBetween(project.git, `${commit}^`, commit);
  const { landed, attempts } = recordOf(state, task);
  const stored = landed?.patch ?? attempts.findLast(({ start }) => start.role === 'builder')?.end?.patch;
  return stored === undefined ? Buffer.alloc(0) : project.objects.get(stored);
}

/** Where a person has settled a conflict in a merge, the last change to that file takes their version, and needs no agent. */
async function withResolutions(
  session: Session,
  changes: Change[],
  onto: string,
  fork: string,
  head: string,
): Promise<Change[]> {
  const { project, pool } = session;
  const { git } = project;
  let tree = await treeOf(git, onto);
  const theirs = await replayPatch(git, tree, await patchBetween(git, fork, head), pool.scratchFile());
  const lastToTouch = new Map<string, Change>();
  for (const change of changes)
    for (const path of (await patchesByPath(git, change.patch)).keys()) lastToTouch.set(path, change);

  const resolved: Change[] = [];
  for (const change of changes) {
    const replayed = await replayPatch(git, tree, change.patch, pool.scratchFile());
    const { conflicts } = replayed;
    const isSettled =
      conflicts.length > 0 &&
      conflicts.every((path) => lastToTouch.get(path) === change && !theirs.conflicts.includes(path));
    const next = isSettled
      ? await partOf(git, replayed.tree, theirs.tree, (path) => conflicts.includes(path), pool.scratchFile())
      : replayed.tree;
    resolved.push(isSettled ? { ...change, patch: await patchBetween(git, tree, next) } : change);
    tree = next;
  }
  return resolved;
}

/** Every landed task, and every commit of a person's before the first task that follows it on the branch. `head` is where git has that. */
export async function syncStepsOf(
  session: Session,
  plan: PinnedPlan,
  onto: string,
  head: string | undefined,
): Promise<SyncStep[]> {
  const { git, objects } = session.project;
  const state = await session.state();
  const [base = onto] = state.tips;
  const line = head === undefined ? undefined : await lineOf(session, base, onto, head);
  const left = (line?.commits ?? []).map((one) =>
    one.task && recordOf(state, one.task).landed ? one : { commit: one.commit },
  );
  const changes: Change[] = [];
  const addByHand = async (commits: Line['commits']) => {
    for (const { commit, task } of commits)
      if (task === undefined) changes.push({ commit, patch: await patchBetween(git, `${commit}^`, commit) });
  };

  const dropped: string[] = [];
  for (const landing of await landingsToReplay(session, state, onto)) {
    const { task } = landing;
    await addByHand(left.splice(0, left.findIndex((one) => one.task === task) + 1));
    const found = line?.commits.find((one) => one.task === task);
    const { commit } = found ?? landing;
    const patch = await patchOf(session, state, task, commit);
    if (!found) dropped.push(...(await patchesByPath(git, patch)).keys());
    // The plan has nothing to measure a task by once it has been taken out.
    changes.push({ commit, patch, task: plan.tasks.some(({ id }) => id === task) ? task : undefined });
  }
  await addByHand(left);

  const ordered = line?.hasMerges && head ? await withResolutions(session, changes, onto, line.fork, head) : changes;
  const steps: SyncStep[] = [];
  for (const { commit, task, patch } of ordered) steps.push({ commit, task, patch: await objects.put(patch) });
  const isRewritten =
    line && (line.hasMerges || line.commits.some(({ commit, task }) => task && !state.tips.includes(commit)));
  return isRewritten && head ? [...steps, { commit: head, fork: line.fork, except: dropped }] : steps;
}
