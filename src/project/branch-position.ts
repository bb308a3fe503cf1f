import { type BranchPosition, lastOwnTip } from '../core/branch.ts';
import { branchOf } from '../core/plan/paths.ts';
import { type GoalState, tipsOf } from '../core/state.ts';
import { refsUnder } from '../git/branches.ts';
import { isMerged } from '../git/has-change.ts';
import type { Project } from './project.ts';

export const branchRef = (goal: string): string => `refs/heads/${branchOf(goal)}`;

/**
 * Where pawl last had the branch in this clone. The two move together, so a branch that is somewhere else was moved by a
 * person, and one that is still here is only behind. It also keeps landed work from being pruned with a deleted branch.
 */
export const placedRef = (goal: string): string => `refs/pawl/placed/${goal}`;

async function beforeFirstRun({ git }: Project, goal: string, actual: string | undefined): Promise<BranchPosition> {
  if (actual === undefined || (await git.isAncestor(actual, 'HEAD'))) return { is: 'unstarted', actual };
  return { is: 'taken', by: branchOf(goal), actual };
}

/** Reads where the goal's branch stands, and changes nothing. `repo` is set where `project` is a task's other repository. */
export async function branchPosition(
  project: Project,
  state: GoalState,
  repo?: string,
): Promise<BranchPosition & { placed?: string }> {
  const { goal } = state;
  const tips = [...tipsOf(state, repo)];
  const refs = await project.git.objects([branchRef(goal), placedRef(goal)]);
  const [actual, placed] = [refs.get(branchRef(goal))?.id, refs.get(placedRef(goal))?.id];
  // git keeps a branch as a file, so no other can be named as if it were a folder.
  const others = actual === undefined ? [...(await refsUnder(project.git, ['refs/heads/pawl'])).keys()] : [];
  const clash = others.find((ref) => ref === 'refs/heads/pawl' || ref.startsWith(`${branchRef(goal)}/`));
  if (clash) return { is: 'taken', by: clash.replace('refs/heads/', '') };
  const [base] = tips;
  if (base === undefined) return beforeFirstRun(project, goal, actual);
  if (state.sync && repo === undefined)
    return { is: actual === state.sync.from ? 'syncing' : 'disturbed', tip: tips.at(-1) ?? base, actual, placed };
  // pawl was killed between the end of a sync and the move of the branch.
  const synced = state.syncs.at(-1);
  const isUnmoved = repo === undefined && synced && actual === synced.from && !tips.includes(placed ?? '');
  if (isUnmoved && actual !== tips.at(-1)) return { is: 'behind', tip: tips.at(-1) ?? base, actual, placed };
  return { actual, placed, ...(await compared(project, state, { base, tips, actual, placed })) };
}

interface Refs {
  base: string;
  tips: string[];
  actual?: string;
  placed?: string;
}

/** With no note of where pawl had the branch, it can be behind only if work came from elsewhere, or if there is none. */
async function isOnlyBehind({ git, shared }: Project, { base, tips, actual, placed }: Refs): Promise<boolean> {
  if (placed !== undefined) return actual === placed;
  if (actual === undefined) return shared || tips.length === 1;
  return tips.length === 1 ? git.isAncestor(actual, base) : shared && tips.includes(actual);
}

async function compared(project: Project, state: GoalState, refs: Refs): Promise<BranchPosition> {
  const { git, shared } = project;
  const { base, tips, actual } = refs;
  const tip = tips.at(-1) ?? base;
  if (actual === tip) return { is: 'in-step', tip };
  const present = (await git.commitOf(tip)) !== undefined;
  if ((present || shared) && (await isOnlyBehind(project, refs))) return { is: 'behind', tip };

  if (actual === undefined) {
    if (tips.length > 1 && (await isMerged(git, base, tip))) return { is: 'merged', tip };
  } else {
    const ownAndLater = tips.slice(tips.lastIndexOf(lastOwnTip(state, tips) ?? base));
    for (const kept of ownAndLater.reverse())
      if (await git.isAncestor(kept, actual)) return { is: 'edited', actual, kept };
  }
  return { is: present || shared ? 'moved' : 'lost', tip };
}
