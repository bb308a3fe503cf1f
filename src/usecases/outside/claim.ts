import { randomUUID } from 'node:crypto';
import { excerpt } from '../../analysis/excerpt.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { isMonitor } from '../../core/monitors.ts';
import { ASK_FILE, PROOF_FILE } from '../../core/plan/paths.ts';
import { packagesOf, type Task } from '../../core/plan/task.ts';
import { standingOf } from '../../core/standing.ts';
import { type Lease, leaseOn } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { isoOf } from '../../core/time.ts';
import { updateRefs } from '../../git/branches.ts';
import { commitTree } from '../../git/commits.ts';
import { temporaryName } from '../../jobs/pool.ts';
import { messagesPrompt } from '../../jobs/prompts/parts.ts';
import { outsidePrompt } from '../../jobs/prompts/task.ts';
import type { Claim } from '../../outputs/work.ts';
import { patternOf } from '../../patterns/globs.ts';
import { feedbackFor } from '../../pipeline/feedback.ts';
import { treeWithFrozenTests } from '../../pipeline/frozen-tests.ts';
import type { Env } from '../../process/env.ts';
import { removeTree } from '../../process/files.ts';
import type { Asker } from '../../project/caller.ts';
import { readClaimFiles, writeClaimFile } from '../../project/claim-files.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { clearEndedClaims } from '../../session/cleanup.ts';
import { GoalBranch } from '../../session/goal-branch.ts';
import { obtain } from '../../session/remote.ts';
import { openSession } from '../../session/session.ts';
import { projectOf } from '../../session/task-repository.ts';
import { CLAIM_REFS, claimDir, claimedRoot, hasWork, isClaimedWorktree, markClaimed } from '../../workspace/claimed.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { endLease, owns, takeLease, taskOf } from './lease.ts';

/** The chat whose agent runs this command, where its host says. */
export const chatOf = (env: Env): string | undefined =>
  env.PAWL_CHAT ?? env.CODEX_THREAD_ID ?? env.CLAUDE_CODE_SESSION_ID;

async function provision(
  project: Project,
  plan: PinnedPlan,
  task: Task,
  lease: Lease,
  watcher: Watcher,
): Promise<Stop | undefined> {
  const { goal, config } = plan;
  return openSession({ project, goal, config, watcher }, temporaryName('claim'), async (session) => {
    const { git } = project;
    const workspace = new Workspace(session.pool.settings, claimDir(lease.worktree));
    const standing = standingOf(plan, await session.state(), task);
    await obtain(project, goal, lease.base);
    const frozen = standing.is === 'open' ? standing.frozen : undefined;
    const tree = frozen && (await treeWithFrozenTests(session, lease.base, frozen));
    const start = tree ? await commitTree(git, tree, lease.base, 'Frozen tests') : lease.base;
    await updateRefs(git, [`update ${CLAIM_REFS}/${lease.lease} ${start}`]);
    const unprepared = await workspace.prepare(start);
    if (unprepared && start === lease.base)
      return new Stop(
        'broken',
        `The set-up failed in a worktree.\n${excerpt(unprepared.output, 'end')}`,
        'Mend that, and claim the task again.',
      );
    markClaimed(workspace, lease.lease, project.home);
    const paths = [...task.files, ...task.tests];
    // Which manifests a planned package may touch is for the gates to say.
    const manifests =
      packagesOf(plan, task).length > 0
        ? '|\\.(json|toml|txt|ya?ml|lock|mod|sum|xml|cfg|gradle|kts|gemspec)$|Gemfile|Pipfile|setup\\.py$'
        : '';
    const place = { worktree: lease.worktree, home: project.home, repository: project.root, start };
    writeClaimFile(project.stateDir, {
      ...place,
      goal,
      task: task.id,
      lease: lease.lease,
      expires: lease.expires,
      writable: patternOf([...paths, ASK_FILE, PROOF_FILE]) + manifests,
      told: paths.join(', '),
    });
    return undefined;
  });
}

/** Gives an outside agent a lease on a task, a worktree and its instructions. Claiming again renews the lease. */
export async function claim(
  home: Project,
  goal: string,
  id: string,
  asker: Asker,
  ms: number | undefined,
  watcher: Watcher,
): Promise<Claim | Stop> {
  const found = await taskOf(home, goal, id);
  if (found instanceof Stop) return found;
  const { plan, task } = found;
  if (isMonitor(task))
    return new Stop(
      'input',
      `${task.id} is a monitor, which needs no claim.`,
      `Run it with: pawl submit ${goal} ${task.id}`,
    );
  const project = projectOf(home, task);
  if (project instanceof Stop) return project;
  const tip = await new GoalBranch(project, goal, task.repo, watcher.emit).open();
  if (tip instanceof Stop) return tip;

  await clearEndedClaims(project);
  const name = randomUUID().slice(0, 8);
  const wanted = {
    lease: name,
    worktree: claimedRoot(project.cacheDir, name, project.root),
    ms: ms ?? plan.config.lease,
  };
  const taken = await takeLease(project, plan, task, asker, wanted);
  if (taken instanceof Stop) return taken;
  const { lease, messages } = taken;
  const unprovisioned = isClaimedWorktree(lease.worktree)
    ? undefined
    : await provision(project, plan, task, lease, watcher);
  if (unprovisioned) {
    await endLease(project, lease, 'stopped');
    return unprovisioned;
  }

  const claimFile = readClaimFiles(project.stateDir, 0).find((one) => one.lease === lease.lease);
  if (claimFile)
    writeClaimFile(project.stateDir, {
      ...claimFile,
      expires: lease.expires,
      chat: chatOf(project.env) ?? claimFile.chat,
    });

  const state = await project.ledger.state(goal);
  const standing = standingOf(plan, state, task);
  const role = standing.is === 'open' ? standing.role : 'builder';
  const prompt =
    outsidePrompt(plan, task, role, lease.worktree, feedbackFor({ plan, task, role }, state)) +
    messagesPrompt(messages);
  return {
    goal,
    task: task.id,
    lease: lease.lease,
    worktree: lease.worktree,
    expires: isoOf(lease.expires),
    files: task.files,
    tests: task.tests,
    prompt,
  };
}

/**
 * Gives a task back. Its worktree is thrown away, unless it has work in it and the asker has not shown that it is theirs.
 * Returns the worktree if it was kept.
 */
export async function release(
  home: Project,
  goal: string,
  id: string,
  asker: Asker,
): Promise<{ kept?: string } | Stop> {
  const found = await taskOf(home, goal, id);
  if (found instanceof Stop) return found;
  const project = projectOf(home, found.task);
  if (project instanceof Stop) return project;
  const lease = leaseOn(await project.ledger.state(goal), found.task.id, project.clock.now());
  const own = lease && owns(project, asker, lease);
  if (!lease || own === false)
    return new Stop('refused', `You hold no lease on ${id}.`, `See who does: pawl status ${goal}`);
  await endLease(project, lease, 'released');
  if (!isClaimedWorktree(lease.worktree)) return {};
  if (!own && (await hasWork(project, lease.worktree))) return { kept: lease.worktree };
  removeTree(claimDir(lease.worktree));
  return {};
}
