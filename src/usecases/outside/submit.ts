import { randomUUID } from 'node:crypto';
import type { PinnedPlan } from '../../core/grant.ts';
import { isMonitor } from '../../core/monitors.ts';
import type { Task } from '../../core/plan/task.ts';
import { routeOf } from '../../core/route/route.ts';
import { type Lease, leaseOn, recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { temporaryName } from '../../jobs/pool.ts';
import type { Submitted } from '../../outputs/work.ts';
import { close } from '../../pipeline/close.ts';
import { removeTree } from '../../process/files.ts';
import { situationOf } from '../../project/authority.ts';
import { type Asker, callerOf } from '../../project/caller.ts';
import { busyTasks, runLock, submitLock } from '../../project/liveness.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { GoalBranch } from '../../session/goal-branch.ts';
import { runMonitor } from '../../session/monitor.ts';
import { noticesOf, notify } from '../../session/notify.ts';
import { closeOrphanedAttempts } from '../../session/orphans.ts';
import { openSession, type Session } from '../../session/session.ts';
import { projectOf } from '../../session/task-repository.ts';
import { claimDir, isClaimedWorktree } from '../../workspace/claimed.ts';
import { judgeSubmission, type SubmissionReply } from './judge-submission.ts';
import { endLease, owns, standstill, takeLease, taskOf } from './lease.ts';

/** With no run going on, whoever lands last sees the wave's or the goal's gate through. */
async function closeIfDue(session: Session): Promise<void> {
  const { project, goal } = session;
  const routed = async () => {
    const { state, authority } = await situationOf(project, goal);
    const busy = await busyTasks(project, state);
    return { state, authority, route: routeOf(authority, state, { now: project.clock.now(), busy }) };
  };
  const due = !session.repo && (await routed()).route.route === 'close';
  const release = due ? await project.store.lock(runLock(goal), 0) : undefined;
  try {
    const { authority, route } = await routed();
    if (release && authority.holds && route.route === 'close')
      await close({ ...session, lease: undefined }, authority.plan, route);
  } finally {
    await release?.();
  }
  const { state, authority, route } = await routed();
  if (authority.holds && session.config.notify) await notify(session, noticesOf(authority.plan, state, route));
}

async function submitMonitor(session: Session, monitor: Task): Promise<SubmissionReply> {
  const { outcome: health, findings, reason = `${monitor.id} is ${health}.` } = await runMonitor(session, monitor);
  const verdict = health === 'healthy' ? 'passed' : health === 'broken' ? health : 'refused';
  return { verdict, findings, reason, fix: `pawl next ${session.goal}` };
}

/** The asker's lease. A diff needs none beforehand, and takes one for as long as it is judged. */
async function leaseFor(
  project: Project,
  plan: PinnedPlan,
  task: Task,
  asker: Asker,
  diff: boolean,
): Promise<Lease | Stop> {
  const { goal } = plan;
  const state = await project.ledger.state(goal);
  const current = leaseOn(state, task.id, project.clock.now());
  if (current && owns(project, asker, current) !== false) return standstill(plan, state, task) ?? current;
  const stale = state.leases.get(task.id);
  const late = callerOf(asker, project.home).lease !== undefined || (stale && (owns(project, asker, stale) ?? !diff));
  if (diff && !late) {
    const taken = await takeLease(project, plan, task, asker, {
      lease: randomUUID().slice(0, 8),
      worktree: '',
      ms: plan.config.lease,
    });
    return taken instanceof Stop ? taken : taken.lease;
  }
  const why = current
    ? `${current.agent ?? 'another agent'} holds its lease`
    : late
      ? 'your lease on it has run out, or ended'
      : 'nobody holds a lease on it';
  const over = recordOf(state, task.id).landed && standstill(plan, state, task);
  return (
    over ||
    new Stop(
      'refused',
      `Nothing of ${task.id} was judged: ${why}.`,
      `Your files are where you left them. To take it afresh: pawl claim ${goal} ${task.id}`,
    )
  );
}

/** Puts an outside agent's work through the same gates as any attempt's, and lands it if they pass. */
export async function submit(
  home: Project,
  goal: string,
  id: string,
  asker: Asker,
  diff: Buffer | undefined,
  watcher: Watcher,
): Promise<Submitted | Stop> {
  const found = await taskOf(home, goal, id);
  if (found instanceof Stop) return found;
  const { plan, task } = found;
  const { repo } = task;
  const project = projectOf(home, task);
  if (project instanceof Stop) return project;
  const lock = submitLock(goal, task.id);
  const unlock = await project.store.lock(lock);
  if (!unlock)
    return new Stop('refused', `${task.id} is being judged by another process.`, `Wait for that: pawl status ${goal}`);
  try {
    await closeOrphanedAttempts(project, goal, lock);
    const tip = await new GoalBranch(project, goal, repo, watcher.emit).open();
    if (tip instanceof Stop) return tip;
    const lease = isMonitor(task) ? undefined : await leaseFor(project, plan, task, asker, diff !== undefined);
    if (lease instanceof Stop) return lease;
    const options = { project, goal, config: plan.config, watcher, repo, lease: lease?.lease };
    const outcome = await openSession(options, temporaryName('submit'), async (session) => {
      if (!lease) return submitMonitor(session, task);
      const reply = await judgeSubmission(session, plan, task, { lease, asker, diff });
      await closeIfDue(session);
      return reply;
    });
    const commit = recordOf(await project.ledger.state(goal), task.id).landed?.commit;
    if (lease && (commit || lease.worktree === '')) await endLease(project, lease, 'released');
    // A worktree that the caller stands in is left for a later claim to clear, as its shell would otherwise be nowhere.
    if (lease && commit && isClaimedWorktree(lease.worktree) && callerOf(asker, project.home).lease === undefined)
      removeTree(claimDir(lease.worktree));
    const state = await project.ledger.state(goal);
    const open =
      lease !== undefined && state.leases.get(task.id)?.lease === lease.lease && !standstill(plan, state, task);
    return outcome instanceof Stop
      ? outcome
      : { goal, task: task.id, ...outcome, landed: commit !== undefined, commit, open };
  } finally {
    await unlock();
  }
}
