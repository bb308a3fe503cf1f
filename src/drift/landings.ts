import { branchOf } from '../core/plan/paths.ts';
import { Fault } from '../core/stop.ts';
import type { Git } from '../git/git.ts';
import { hasChange } from '../git/has-change.ts';
import { Tampered } from '../ledger/ledger.ts';
import type { Project } from '../project/project.ts';

// What the ledger knows of a promise: that pawl has landed a task for it, here or on a branch that is not merged yet.

export interface LandedTask {
  goal: string;
  task: string;
  commit: string;
  /** Where the goal's branch began, and where it stands. */
  base: string;
  tip: string;
}

export async function landingsIn({ ledger, store }: Project): Promise<LandedTask[]> {
  try {
    return (await ledger.states()).flatMap(({ goal, tasks, tips }) =>
      [...tasks].flatMap(([task, { landed }]) =>
        landed && landed.repo === undefined
          ? { goal, task, commit: landed.commit, base: tips[0] ?? '', tip: tips.at(-1) ?? '' }
          : [],
      ),
    );
  } catch (error) {
    // A scan needs no ledger, and may well run where a shared one is out of reach.
    if (error instanceof Tampered || (store.shared && error instanceof Fault)) return [];
    throw error;
  }
}

/** Makes a test of whether a landing is on its goal's branch and not yet in HEAD, whether by a merge, a rebase or a squash. */
export function unmergedTest(git: Git): (landing: LandedTask) => Promise<boolean> {
  const waiting = new Map<string, Promise<boolean>>();
  const isWaiting = async ({ goal, base, tip }: LandedTask) =>
    (await git.commitOf(branchOf(goal))) !== undefined && !(await hasChange(git, 'HEAD', base, tip));
  return async (landing) => {
    if (!waiting.has(landing.goal)) waiting.set(landing.goal, isWaiting(landing));
    return (await waiting.get(landing.goal)) === true && !(await git.isAncestor(landing.commit, 'HEAD'));
  };
}
