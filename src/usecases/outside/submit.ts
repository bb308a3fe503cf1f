import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Verdict } from '../../core/events.ts';
import type { Finding } from '../../core/finding.ts';
import { matches } from '../../core/globs.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { isMonitor } from '../../core/monitors.ts';
import { packagesOf } from '../../core/plan/packages.ts';
import { ASK_FILE } from '../../core/plan/paths.ts';
import type { Task } from '../../core/plan/story.ts';
import { routeOf } from '../../core/route.ts';
import { standingOf } from '../../core/standing.ts';
import { type Lease, leaseOn, recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { partOf } from '../../git/diffs.ts';
import { temporaryName } from '../../jobs/pool.ts';
import { isLock, isManifest } from '../../manifests/changes.ts';
import { close } from '../../pipeline/close.ts';
import { takeStep } from '../../pipeline/task.ts';
import { removeTree } from '../../process/files.ts';
import { situationOf } from '../../project/authority.ts';
import { type Asker, callerOf } from '../../project/caller.ts';
import type { Watcher } from '../../project/progress.ts';
import type { Project } from '../../project/project.ts';
import { Held } from '../../session/admission.ts';
import { settleBranch } from '../../session/goal-branch.ts';
import { noticesOf, notify } from '../../session/notify.ts';
import { closeOrphanedAttempts, openSession, runLock, submitLock } from '../../session/session.ts';
import { projectOf } from '../../session/task-repository.ts';
import { type Run, startRun } from '../../session/tip.ts';
import { claimDir, isClaimedWorktree } from '../../workspace/claimed.ts';
import { runMonitor } from '../run/monitor.ts';
import { busyTasks } from '../status/status.ts';
import { endLease, owns, standstill, takeLease, taskOf } from './lease.ts';
import { submittedTreeOf } from './submitted-tree.ts';

export interface Submitted {
  goal: string;
  task: string;
  verdict: 'passed' | 'refused' | 'broken' | 'asked';
  findings: Finding[];
  landed: boolean;
  /** The caller still holds the task, and may try again. */
  open: boolean;
  commit?: string;
  reason: string;
  fix: string;
}

type Outcome = Pick<Submitted, 'verdict' | 'findings' | 'reason' | 'fix'>;

/** Both halves of a task from one tree: first all but the code, as RED, and then the whole, as GREEN. */
async function attemptSubmitted(run: Run, plan: PinnedPlan, task: Task, whole: string): Promise<Verdict | Stop | Held> {
  const { project, goal, tip } = run;
  const isCode = (path: string) =>
    !matches(task.tests, path) &&
    (matches(task.files, path) || (packagesOf(plan, task).length > 0 && (isManifest(path) || isLock(path))));
  const standing = standingOf(plan, project.ledger.state(goal), task);
  if (standing.is !== 'open') return new Held(`${task.id} is ${standing.is}.`);
  const { role, frozen } = standing;
  const submittedTree =
    role === 'builder'
      ? whole
      : await partOf(project.git, tip.tree, whole, (path) => !isCode(path), run.pool.scratchFile());
  const verdict = await takeStep({ run, plan, task, role, frozen, tip, submittedTree });
  const goesOn = role === 'tester' && submittedTree !== whole && 'outcome' in verdict && verdict.outcome === 'passed';
  return goesOn ? attemptSubmitted(run, plan, task, whole) : verdict;
}

function outcomeOf({ project, goal }: Run, plan: PinnedPlan, task: Task, verdict: Verdict): Outcome {
  const standing = standingOf(plan, project.ledger.state(goal), task);
  const again = `pawl submit ${goal} ${task.id}`;
  const findings = 'findings' in verdict ? verdict.findings : [];
  if (standing.is === 'landed')
    return { verdict: 'passed', findings, reason: `${task.id} has landed.`, fix: `pawl next ${goal}` };
  const stuck = standing.is === 'open' ? undefined : standing;
  switch (verdict.outcome) {
    case 'passed':
      return {
        verdict: 'passed',
        findings,
        reason: 'The tests fail as they should, and are now frozen. Nothing has landed yet.',
        fix: `Write the code, then: ${again}`,
      };
    case 'refused':
      return {
        verdict: 'refused',
        findings,
        reason: `${task.id} was refused. ${stuck?.reason ?? ''}`.trim(),
        fix: stuck?.fix ?? `Mend that, then: ${again}`,
      };
    case 'outdated':
      return {
        verdict: 'refused',
        findings,
        reason: 'The branch has moved, and the work no longer fits it. That cost no attempt.',
        fix: `Get a fresh worktree: pawl claim ${goal} ${task.id}`,
      };
    case 'disputed':
      return {
        verdict: 'refused',
        findings,
        reason: 'The tests are no longer frozen.',
        fix: `Correct them, then: ${again}`,
      };
    case 'asked':
      return { verdict: 'asked', findings, reason: stuck?.reason ?? verdict.reason, fix: stuck?.fix ?? again };
    default:
      return { verdict: 'broken', findings, reason: verdict.reason, fix: `It cost no attempt. Try again: ${again}` };
  }
}

/** With no engine running, whoever lands last sees the wave's or the goal's gate through. */
async function closeIfDue(run: Run): Promise<void> {
  const { project, goal } = run;
  const routed = () => {
    const { state, authority } = situationOf(project, goal);
    return {
      state,
      authority,
      route: routeOf(authority, state, { now: project.clock.now(), busy: busyTasks(project, state) }),
    };
  };
  const release = routed().route.route === 'close' && !run.repo ? project.store.lock(runLock(goal), 0) : undefined;
  try {
    const { authority, route } = routed();
    if (release && authority.holds && route.route === 'close')
      await close({ ...run, lease: undefined }, authority.plan, route);
  } finally {
    release?.();
  }
  const { state, authority, route } = routed();
  if (authority.holds && run.config.notify) await notify(run, noticesOf(authority.plan, state, route));
}

async function judgeLease(
  run: Run,
  plan: PinnedPlan,
  task: Task,
  lease: Lease,
  asker: Asker,
  diff: Buffer | undefined,
): Promise<Outcome | Stop> {
  const { project } = run;

  const whole = await submittedTreeOf(run, plan, task, { lease, asker, diff });
  if (whole instanceof Stop) return whole;
  if (typeof whole !== 'string')
    return {
      verdict: 'refused',
      findings: whole,
      reason: 'The diff was refused whole.',
      fix: `Then: pawl submit ${run.goal} ${task.id} --patch <file>`,
    };
  const verdict = await attemptSubmitted(run, plan, task, whole);
  if (verdict instanceof Held) return new Stop('refused', verdict.reason, `See: pawl status ${run.goal}`);
  if (verdict instanceof Stop) return verdict;
  if (verdict.outcome === 'outdated') endLease(project, lease, 'stopped');
  if (isClaimedWorktree(lease.worktree)) removeTree(join(lease.worktree, ASK_FILE));
  return outcomeOf(run, plan, task, verdict);
}

/** The asker's lease. A diff needs none beforehand, and takes one for as long as it is judged. */
function leaseFor(project: Project, plan: PinnedPlan, task: Task, asker: Asker, diff: boolean): Lease | Stop {
  const { goal } = plan;
  const state = project.ledger.state(goal);
  const current = leaseOn(state, task.id, project.clock.now());
  if (current && owns(project, asker, current) !== false) return standstill(plan, state, task) ?? current;
  const stale = state.leases.get(task.id);
  const late = callerOf(asker, project.home).lease !== undefined || (stale && (owns(project, asker, stale) ?? !diff));
  if (diff && !late) {
    const taken = takeLease(project, plan, task, asker, {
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
  const found = taskOf(home, goal, id);
  if (found instanceof Stop) return found;
  const { plan, task } = found;
  const { repo } = task;
  const project = projectOf(home, task);
  if (project instanceof Stop) return project;
  const lock = submitLock(goal, task.id);
  const unlock = project.store.lock(lock);
  if (!unlock)
    return new Stop('refused', `${task.id} is being judged by another process.`, `Wait for that: pawl status ${goal}`);
  try {
    closeOrphanedAttempts(project, goal, lock);
    const lease =
      (await settleBranch({ project, goal, repo, emit: watcher.emit })) ??
      (isMonitor(task) ? undefined : leaseFor(project, plan, task, asker, diff !== undefined));
    if (lease instanceof Stop) return lease;
    const outcome = await openSession(
      project,
      goal,
      plan.config,
      watcher,
      temporaryName('submit'),
      async (opened): Promise<Outcome | Stop> => {
        const session = { ...opened, repo, lease: lease?.lease };
        if (!lease) {
          const { outcome: health, findings, reason } = await runMonitor(session, task);
          return {
            verdict: health === 'healthy' ? 'passed' : health === 'broken' ? health : 'refused',
            findings,
            reason: reason ?? `${task.id} is ${health}.`,
            fix: `pawl next ${goal}`,
          };
        }
        const run = await startRun(session, plan, lease.base);
        if (run instanceof Stop) return run;
        const judged = await judgeLease(run, plan, task, lease, asker, diff);
        await closeIfDue(run);
        return judged;
      },
    );
    const commit = recordOf(project.ledger.state(goal), task.id).landed?.commit;
    if (lease && (commit || lease.worktree === '')) endLease(project, lease, 'released');
    // A worktree that the caller stands in is left for a later claim to clear, as its shell would otherwise be nowhere.
    if (lease && commit && isClaimedWorktree(lease.worktree) && callerOf(asker, project.home).lease === undefined)
      removeTree(claimDir(lease.worktree));
    const state = project.ledger.state(goal);
    const open =
      lease !== undefined && state.leases.get(task.id)?.lease === lease.lease && !standstill(plan, state, task);
    return outcome instanceof Stop
      ? outcome
      : { goal, task: task.id, ...outcome, landed: commit !== undefined, commit, open };
  } finally {
    unlock();
  }
}
