import type { Finding } from '../../core/finding.ts';
import { matches } from '../../core/globs.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import type { Task } from '../../core/plan/story.ts';
import { standingOf } from '../../core/standing.ts';
import type { Lease } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { partOf } from '../../git/diffs.ts';
import { findRepository } from '../../git/git.ts';
import { locate } from '../../git/locate.ts';
import { applyPatch, patchBetween } from '../../git/trees.ts';
import { workingTree } from '../../git/working-tree.ts';
import { staleFindings, treeFrom } from '../../jobs/diff.ts';
import { withFrozenTests } from '../../pipeline/step.ts';
import type { Asker } from '../../project/caller.ts';
import type { Run } from '../../session/tip.ts';
import { claimedTree, isClaimedWorktree } from '../../workspace/claimed.ts';

/** The work in a linked worktree that the asker made for itself, laid on the lease's base. */
async function ownWork({ project, tip, pool }: Run, { dirs }: Asker): Promise<string | undefined> {
  const dir = dirs.map(locate).find((place) => place?.linked && place.commonDir === project.commonDir)?.root;
  const own = dir === undefined ? undefined : findRepository(dir, project.env);
  if (!own || own instanceof Stop) return undefined;
  const scratchIndex = pool.scratchFile();
  const fork = (await own.git.tryRun(['merge-base', 'HEAD', tip.commit])) ?? tip.commit;
  const work = await partOf(
    project.git,
    fork,
    await workingTree(own),
    (path) => !path.startsWith('.pawl/'),
    scratchIndex,
  );
  return applyPatch(project.git, tip.tree, await patchBetween(project.git, fork, work), scratchIndex);
}

/** The tree that an outside agent hands in: from its diff, its claimed worktree or, if that is untouched, one of its own. */
export async function submittedTreeOf(
  run: Run,
  plan: PinnedPlan,
  task: Task,
  { lease, asker, diff }: { lease: Lease; asker: Asker; diff?: Buffer },
): Promise<string | Finding[] | Stop> {
  const { project, goal, tip } = run;
  const standing = standingOf(plan, project.ledger.state(goal), task);
  const start =
    (await withFrozenTests({ run, tip, frozen: standing.is === 'open' ? standing.frozen : undefined })) ?? tip;
  if (diff) {
    const stale = await staleFindings(run, task);
    return stale.length > 0 ? stale : treeFrom(project.git, [start.tree, tip.tree], diff, run.pool.scratchFile());
  }
  if (!isClaimedWorktree(lease.worktree))
    return new Stop(
      'refused',
      `The worktree of ${task.id} is gone.`,
      `Get another: pawl claim ${goal} ${task.id} --release, then claim it again.`,
    );
  const lent = await claimedTree(
    project,
    lease.worktree,
    run.litter.filter((path) => !matches([...task.files, ...task.tests], path)),
  );
  return lent === start.tree || lent === tip.tree ? ((await ownWork(run, asker)) ?? lent) : lent;
}
