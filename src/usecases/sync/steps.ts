// Works out what a sync is to put on the new base, and in what order. What can be seen to need a person stops it here,
// before any agent is paid.

import type { SyncStep } from '../../core/events.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import type { Task } from '../../core/plan/task.ts';
import type { GoalState, Landed, Sync } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { partOf } from '../../git/edit-trees.ts';
import type { Git } from '../../git/git.ts';
import { hasChange, hasPatch } from '../../git/has-change.ts';
import { patchesByPath, replayPatch } from '../../git/replay.ts';
import { patchBetween, treeOf } from '../../git/trees.ts';
import { matches } from '../../patterns/globs.ts';
import type { Project } from '../../project/project.ts';
import type { Session } from '../../session/session.ts';
import {
  type BranchHistory,
  forkOf,
  hasHandWork,
  historyOf,
  isAlreadyIn,
  isByHand,
  isMerge,
  isRewritten,
  laidOn,
  landedPatch,
  looseEditsOf,
  type OwnCommit,
  patchOfCommit,
} from './history.ts';
import { handCommitConflict, looseEditsConflict, needsAMerge } from './losses.ts';

/** A commit to replay, with its patch not stored yet. */
interface Change {
  commit: string;
  patch: Buffer;
  task?: string;
  /** The branch no longer has this task's commit. */
  isDropped?: boolean;
}

type Landing = Landed & { task: string };

/** The goal's tasks in the order in which they landed, in runs that each lie on one line of commits. */
async function runsOfLandings(git: Git, state: GoalState): Promise<Landing[][]> {
  const order = [...state.formerTips, ...state.tips];
  const landings = [...state.tasks]
    .flatMap(([task, { landed, attempts }]) => {
      const built = attempts.findLast(({ start }) => start.role === 'builder')?.end?.patch;
      return landed && !landed.repo ? { ...landed, task, patch: landed.patch ?? built } : [];
    })
    .sort((a, b) => order.lastIndexOf(a.commit) - order.lastIndexOf(b.commit));
  // An earlier sync left these out, since its base had them. A later base may not.
  const runs: Landing[][] = [];
  for (const landing of landings.filter(({ commit }) => !state.tips.includes(commit))) {
    const last = runs.at(-1)?.at(-1);
    if (last && (await git.isAncestor(last.commit, landing.commit))) runs.at(-1)?.push(landing);
    else runs.push([landing]);
  }
  return [...runs, landings.filter(({ commit }) => state.tips.includes(commit))];
}

/** The tasks whose work `onto` lacks now. A run is asked about as a whole first, since one task may undo part of another. */
export async function missingFrom(project: Project, state: GoalState, onto: string): Promise<Landing[]> {
  const { git } = project;
  const missing: Landing[] = [];
  for (const run of await runsOfLandings(git, state)) {
    const start = run[0] && (await git.commitOf(`${run[0].commit}^`));
    const isKept: boolean[] = [];
    for (const landing of run) {
      const patch = await landedPatch(project, landing);
      const mergedTip = (await git.isAncestor(landing.commit, onto)) ? landing.commit : undefined;
      const isThere = await hasPatch(git, onto, patch, { since: start, mergedTip });
      isKept.push(
        isThere && (mergedTip !== undefined || !start || !(await hasPatch(git, start, patch, { since: start }))),
      );
    }
    let merged = 0;
    for (const [at, { commit }] of [...run.entries()].reverse()) {
      const isWorthAsking = isKept[at] || at === run.length - 1;
      if (merged === 0 && start && isWorthAsking && (await hasChange(git, onto, start, commit))) merged = at + 1;
    }
    missing.push(...run.filter((_, at) => at >= merged && !isKept[at]));
  }
  return missing;
}

/** A task as a person has rebased or amended it, as far as the task may write. The rest is carried over as their own. */
async function rewrittenPatch(
  project: Project,
  task: Task | undefined,
  landing: Landed,
  found: OwnCommit,
): Promise<Buffer> {
  const { git } = project;
  const landed = await patchesByPath(git, await landedPatch(project, landing));
  const parts = [...(await patchesByPath(git, await patchOfCommit(git, found)))];
  const mayWrite = (path: string) => landed.has(path) || !task || matches([...task.files, ...task.tests], path);
  return Buffer.concat(parts.flatMap(([path, part]) => (mayWrite(path) ? part : [])));
}

/** Every missing task, with every commit of a person's before the first task that follows it on the branch. */
async function changesOf(
  project: Project,
  plan: PinnedPlan,
  onto: string,
  missing: readonly Landing[],
  history?: BranchHistory,
): Promise<Change[]> {
  const { git } = project;
  const left = history?.commits.filter((one) => !isMerge(one)) ?? [];
  const changes: Change[] = [];
  const touched = new Set<string>();
  const add = async (change: Change) => {
    changes.push(change);
    for (const path of history?.commits.some(isByHand) ? (await patchesByPath(git, change.patch)).keys() : [])
      touched.add(path);
  };
  const addByHand = async (commits: readonly OwnCommit[]) => {
    for (const one of commits.filter(isByHand)) {
      const patch = await patchOfCommit(git, one);
      // What an earlier step does to the same file may undo it, so only the replay can tell whether it is still needed.
      const isUntouched = [...(await patchesByPath(git, patch)).keys()].every((path) => !touched.has(path));
      if (!isUntouched || !(await isAlreadyIn(git, onto, history?.fork ?? onto, patch)))
        await add({ commit: one.commit, patch });
    }
  };
  for (const landing of missing) {
    const isThisTask = (one: OwnCommit) => one.landing !== undefined && one.task === landing.task;
    const found = history?.commits.find(isThisTask);
    await addByHand(left.splice(0, left.findIndex(isThisTask) + 1));
    // The plan has nothing to measure a task by once it has been taken out.
    const task = plan.tasks.find(({ id }) => id === landing.task);
    const isAsLanded = !found || found.commit === landing.commit;
    const patch = await (isAsLanded ? landedPatch(project, landing) : rewrittenPatch(project, task, landing, found));
    await add({ commit: (found ?? landing).commit, patch, task: task?.id, isDropped: !found });
  }
  await addByHand(left);
  return changes;
}

/**
 * Tries the changes on the new base. Where one conflicts in a file that the branch as a whole doesn't, a person has settled that
 * already, and the last change to the file takes their version. Any other conflict is an agent's if it is in a task's work.
 */
async function withResolutions(
  session: Session,
  changes: Change[],
  onto: string,
  history: BranchHistory,
): Promise<Change[] | Stop> {
  const { project, goal } = session;
  const { git } = project;
  const whole = await laidOn(git, onto, history);
  const touchers = new Map<string, Change[]>();
  for (const change of changes)
    for (const path of (await patchesByPath(git, change.patch)).keys())
      touchers.set(path, [...(touchers.get(path) ?? []), change]);
  const isSettled = (path: string) =>
    !whole.conflicts.includes(path) && !touchers.get(path)?.some(({ isDropped }) => isDropped);

  const loose = isRewritten(history) ? await looseEditsOf(project, history) : Buffer.alloc(0);
  const stuck = [...(await patchesByPath(git, loose)).keys()].filter((path) => whole.conflicts.includes(path));
  if (stuck.length > 0) return needsAMerge(goal, onto, looseEditsConflict(stuck));

  let tree = await treeOf(git, onto);
  const resolved: Change[] = [];
  const unfinished = new Set<string>();
  for (const change of changes) {
    const replayed = await replayPatch(git, tree, change.patch);
    const open = replayed.conflicts.filter((path) => !isSettled(path));
    if (open.length > 0 && !change.task) return needsAMerge(goal, onto, handCommitConflict(change.commit, open));
    for (const path of replayed.conflicts.filter(isSettled)) unfinished.add(path);
    const finishes = [...unfinished].filter((path) => touchers.get(path)?.at(-1) === change);
    const next =
      finishes.length > 0
        ? await partOf(git, replayed.tree, whole.tree, (path) => finishes.includes(path))
        : replayed.tree;
    const needsAgent = change.task && replayed.conflicts.some((path) => !finishes.includes(path));
    const isAsItWas = needsAgent || replayed.conflicts.length + finishes.length === 0;
    resolved.push(isAsItWas ? change : { ...change, patch: await patchBetween(git, tree, next) });
    tree = next;
  }
  return resolved;
}

/** `head` is where git has the branch, if it has. */
export async function stepsOf(
  session: Session,
  plan: PinnedPlan,
  onto: string,
  head: string | undefined,
  missing: readonly Landing[],
): Promise<Pick<Sync, 'fork' | 'steps'> | Stop> {
  const { project, goal } = session;
  const { git, objects } = project;
  const state = await session.state();
  const [base = onto] = state.tips;
  const takesBack = missing[0] !== undefined && (await git.isAncestor(missing[0].commit, onto));
  const history =
    head === undefined
      ? undefined
      : await historyOf(git, state, await forkOf(git, goal, { base, onto, head }, takesBack), head);
  const listed = await changesOf(project, plan, onto, missing, history);
  const changes = history && hasHandWork(history) ? await withResolutions(session, listed, onto, history) : listed;
  if (changes instanceof Stop) return changes;

  const steps: SyncStep[] = [];
  for (const { commit, task, patch } of changes) steps.push({ commit, task, patch: await objects.put(patch) });
  if (history && isRewritten(history)) steps.push({ commit: history.head, fork: history.fork, except: [] });
  return { fork: history?.fork, steps };
}
