import { type Board, boardOf } from '../../core/board.ts';
import { delayOn, spentBudget } from '../../core/budget.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { scopeGuard } from '../../core/guards.ts';
import { intakeFile } from '../../core/plan/paths.ts';
import type { Task } from '../../core/plan/task.ts';
import { standingOf } from '../../core/standing.ts';
import { type GoalState, isPaused, type Lease, leaseOn, type Message, messagesFor, tipsOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { isoOf } from '../../core/time.ts';
import { dropRefs } from '../../git/branches.ts';
import { pinnedTask } from '../../project/authority.ts';
import { type Asker, callerOf } from '../../project/caller.ts';
import { removeClaimFile } from '../../project/claim-files.ts';
import { refusedToAttempts } from '../../project/person.ts';
import type { Project } from '../../project/project.ts';
import { some } from '../../prose/phrases.ts';
import { closeOrphanedAttempts } from '../../session/orphans.ts';
import { CLAIM_REFS } from '../../workspace/claimed.ts';

/** The pinned plan and one of its tasks, for an outside agent. */
export async function taskOf(
  project: Project,
  goal: string,
  id: string,
): Promise<{ plan: PinnedPlan; task: Task } | Stop> {
  const found = await pinnedTask(project, goal, id);
  return found instanceof Stop ? found : (refusedToAttempts(project, 'claim or submit a task') ?? found);
}

/** Whether a lease is the asker's, or undefined where the asker shows neither a worktree nor a name to tell by. */
export function owns({ home }: Project, asker: Asker, lease: Lease): boolean | undefined {
  const caller = callerOf(asker, home);
  if (caller.lease !== undefined) return caller.lease === lease.lease;
  return asker.agent === undefined ? undefined : asker.agent === lease.agent;
}

/** Why a task's own history, or the goal's budget, lets nobody work on it. */
export function standstill(plan: PinnedPlan, state: GoalState, task: Task): Stop | undefined {
  const { goal } = plan;
  const standing = standingOf(plan, state, task);
  if (standing.is === 'landed')
    return new Stop('refused', `${task.id} has already landed.`, `Ask for another: pawl next ${goal}`);
  if (standing.is === 'waiting') return new Stop('person', standing.reason, standing.fix);
  const spent = spentBudget(plan.intake.budget, state);
  return spent === undefined
    ? undefined
    : new Stop('person', spent, `Raise it in ${intakeFile(goal)}, then: pawl approve ${goal}`);
}

function unavailable(plan: PinnedPlan, state: GoalState, board: Board, task: Task, now: number): Stop | undefined {
  const { goal } = plan;
  const another = `Ask for another: pawl next ${goal}`;
  const refuse = (why: string, fix = another) => new Stop('refused', `${task.id} can't be claimed: ${why}`, fix);
  const [scope, lease, delay] = [
    scopeGuard(plan, task),
    leaseOn(state, task.id, now),
    delayOn(plan.intake, state, now),
  ];
  const is = board.states.get(task.id);
  if (!scope.holds) return refuse(scope.reason, `A person can change the task or the scope. ${another}`);
  if (lease) return refuse(`${lease.agent ?? 'another agent'} holds it until ${isoOf(lease.expires)}.`);
  if (is === 'running') return refuse('it is being worked on.');
  if (is === 'pending' || is === 'blocked')
    return refuse(`it comes after ${some(task.after.filter((id) => board.states.get(id) !== 'landed'))}.`);
  if (isPaused(state)) return new Stop('person', `${goal} is paused.`, `pawl unpause ${goal}`);
  if (delay?.cause === 'quota') return new Stop('person', delay.reason, 'Try again then.');
  if (is === 'broken' || board.startable.includes(task)) return undefined;
  return board.closing.length > 0
    ? refuse('the gate of an earlier wave is due.', `Run that gate: pawl run ${goal}`)
    : refuse('an earlier wave is still open, or a task that is being worked on writes the same files.');
}

export interface Wanted {
  lease: string;
  worktree: string;
  ms: number;
}

/** Takes a task, or renews the asker's own lease on it, in one transaction. No two agents ever hold one task. */
export async function takeLease(
  project: Project,
  plan: PinnedPlan,
  task: Task,
  asker: Asker,
  wanted: Wanted,
): Promise<{ lease: Lease; messages: Message[] } | Stop> {
  const { goal } = plan;
  await closeOrphanedAttempts(project, goal);
  return project.ledger.transact(goal, (state, append) => {
    if (state.phases.grant !== 'granted')
      return new Stop('person', `The approval of ${goal} was revoked.`, `pawl approve ${goal}`);
    const now = project.clock.now();
    const current = leaseOn(state, task.id, now);
    const renews = current !== undefined && owns(project, asker, current) === true;
    const board = boardOf(plan, state, now, new Set([...state.open.values()].flatMap(({ start }) => start.task ?? [])));
    const stop = standstill(plan, state, task) ?? (renews ? undefined : unavailable(plan, state, board, task, now));
    if (stop) return stop;

    // A diff that is made already can't take advice.
    const messages = wanted.worktree ? messagesFor(state, task.id) : [];
    const terms = { goal, task: task.id, expires: now + wanted.ms, messages: messages.map(({ seq }) => seq) };
    if (renews) {
      append({ type: 'lease.renewed', ...terms });
      return { lease: { ...current, expires: terms.expires }, messages };
    }
    const lease = { ...terms, ...wanted, agent: asker.agent, base: tipsOf(state, task.repo).at(-1) ?? '' };
    if (state.leases.has(task.id)) append({ type: 'lease.ended', goal, task: task.id, why: 'expired' });
    append({ type: 'task.claimed', ...lease });
    return { lease, messages };
  });
}

/** Ends a lease, if it is still the one on its task. */
export async function endLease(
  { git, ledger, stateDir }: Project,
  { goal, task, lease }: Lease,
  why: 'released' | 'stopped',
): Promise<void> {
  removeClaimFile(stateDir, lease);
  await ledger.transact(goal, ({ leases }, append) => {
    if (leases.get(task)?.lease === lease) append({ type: 'lease.ended', goal, task, why });
  });
  await dropRefs(git, [`${CLAIM_REFS}/${lease}`]);
}
