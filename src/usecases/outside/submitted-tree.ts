import { type Judged, refused } from '../../core/outcome.ts';
import type { Lease } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { oversizeFindings } from '../../git/change-size.ts';
import { applyPatch, partOf } from '../../git/edit-trees.ts';
import { findRepository } from '../../git/git.ts';
import { mergeBase } from '../../git/history.ts';
import { locate } from '../../git/locate.ts';
import { patchBetween } from '../../git/trees.ts';
import { unstagedPaths, workingTree } from '../../git/working-tree.ts';
import { treeFrom } from '../../jobs/diff.ts';
import { matches } from '../../patterns/globs.ts';
import { staleFindings } from '../../pipeline/agent.ts';
import { treeWithFrozenTests } from '../../pipeline/frozen-tests.ts';
import type { TaskOrder } from '../../pipeline/step.ts';
import type { Asker } from '../../project/caller.ts';
import { claimedTree, isClaimedWorktree } from '../../workspace/claimed.ts';

export interface Submission {
  lease: Lease;
  asker: Asker;
  diff?: Buffer;
}

/** The work in a linked worktree that the asker made for itself, laid on the lease's base. */
async function ownWork({ session, tip }: TaskOrder, { dirs }: Asker): Promise<string | Judged | undefined> {
  const { project } = session;
  const dir = dirs.map(locate).find((place) => place?.linked && place.commonDir === project.commonDir)?.root;
  const own = dir === undefined ? undefined : findRepository(dir, project.env);
  if (!own || own instanceof Stop) return undefined;
  const oversize = oversizeFindings(own.root, await unstagedPaths(own));
  if (oversize.length > 0) return refused(oversize);
  const fork = (await mergeBase(own.git, 'HEAD', tip.commit)) ?? tip.commit;
  const isWork = (path: string) => !path.startsWith('.pawl/');
  const work = await partOf(project.git, fork, await workingTree(own), isWork);
  return applyPatch(project.git, tip.tree, await patchBetween(project.git, fork, work));
}

/** The tree that an outside agent submits: from its diff, its claimed worktree or, if that is untouched, one of its own. */
export async function submittedTreeOf(
  order: TaskOrder,
  { lease, asker, diff }: Submission,
): Promise<string | Judged | Stop> {
  const { session, task, tip, frozen } = order;
  const { project, goal } = session;
  const start = (await treeWithFrozenTests(session, tip.tree, frozen)) ?? tip.tree;
  if (diff) {
    const stale = await staleFindings(session, task);
    const made = stale.length > 0 ? stale : await treeFrom(project.git, [start, tip.tree], diff);
    return typeof made === 'string' ? made : refused(made);
  }
  if (!isClaimedWorktree(lease.worktree))
    return new Stop(
      'refused',
      `The worktree of ${task.id} is gone.`,
      `Get another: pawl claim ${goal} ${task.id} --release, then claim it again.`,
    );
  const leftovers = tip.suite.leftovers?.filter((path) => !matches([...task.files, ...task.tests], path));
  const claimed = await claimedTree(project, lease.worktree, leftovers);
  return claimed === start || claimed === tip.tree ? ((await ownWork(order, asker)) ?? claimed) : claimed;
}
