import { delayOn, spentBudget, usdForOneAttempt } from '../core/budget.ts';
import type { EventOf } from '../core/events.ts';
import { type NotAdmitted, RUN_STOPPED } from '../core/outcome.ts';
import type { Role } from '../core/plan/config.ts';
import type { Intake } from '../core/plan/intake.ts';
import { type GoalState, isPaused, leaseOn, messagesFor, nextAttemptNumber, REPLAY, recordOf } from '../core/state.ts';
import { messagesPrompt } from '../jobs/prompts/parts.ts';
import { followUpPrompt } from '../jobs/prompts/planner.ts';
import { isOneOf } from '../patterns/choices.ts';
import { Alarm } from '../process/clock.ts';
import type { Session } from './session.ts';

/** An attempt that is to start. */
export interface AttemptRequest {
  role: Role;
  task: string | null;
  terms: string;
  prompt: string;
  /** Who makes it: an agent's host, `outside` for submitted work, `replay` for work that exists, or `lanes` for a race between agents. */
  by: { host: string; model?: string };
  /** Left out for a review or a replay, which finish work that the budget has already paid for. */
  limits?: Pick<Intake, 'budget' | 'quota'>;
  /** Set for one of the competing parts of an attempt that is open already. `of` is how many there are. */
  lane?: { name: string; number: number; of: number };
}

export interface Admission {
  start: EventOf<'attempt.started'>;
  /** With any messages that it is to have. */
  prompt: string;
}

const BUDGET_IN_USE = 'budget in use';

/** Why the attempt may not start, if it may not. */
function objectionTo({ task, limits, lane }: AttemptRequest, session: Session, state: GoalState): string | undefined {
  const { project, lease } = session;
  if (!limits) return undefined;
  const now = project.clock.now();
  if (task !== null && !lane && (recordOf(state, task).phases?.task ?? 'open') !== 'open')
    return `${task} is being worked on, or has landed.`;
  if (lease) return state.leases.get(task ?? '')?.lease === lease ? undefined : `The lease on ${task} was lost.`;
  if (task !== null && (leaseOn(state, task, now) || isPaused(state)))
    return `${task} is claimed, or the goal is paused.`;
  return spentBudget(limits.budget, state) ?? delayOn(limits, state, now)?.reason;
}

/** Records a start, if the limits allow it at that very moment. Parallel attempts and processes can't both slip through. */
function tryToAdmit(
  session: Session,
  request: AttemptRequest,
  seal: string,
): Promise<Admission | NotAdmitted | typeof BUDGET_IN_USE> {
  const { project, goal, lease, slots = 1 } = session;
  const { role, task, terms, limits, lane } = request;
  const { host, model } = request.by;
  return session.transact(async (state, append) => {
    const reason = objectionTo(request, session, state);
    if (reason !== undefined) return { outcome: 'not-admitted', reason };
    const usd = isOneOf(host, ['command', 'outside', 'lanes']) ? undefined : limits?.budget.usd;
    const reserved = usd === undefined ? undefined : usdForOneAttempt(usd, state, Math.max(slots, lane?.of ?? 1));
    if (usd !== undefined && reserved === undefined) return BUDGET_IN_USE;

    const number = lane?.number ?? nextAttemptNumber(state, task, role, host === REPLAY);
    const messages = limits && !lane && host !== 'outside' ? messagesFor(state, task) : [];
    // For a planner, what the person has just said is the request itself.
    const prompt =
      role === 'planner' ? followUpPrompt(messages) + request.prompt : request.prompt + messagesPrompt(messages);
    const start: EventOf<'attempt.started'> = {
      type: 'attempt.started',
      goal,
      task,
      role,
      number,
      terms,
      lease,
      host,
      model,
      seal,
      reserved,
      attempt: [task, `${role}-${host === REPLAY ? 'replay-' : ''}${number}`, lane?.name].filter(Boolean).join('/'),
      lane: lane?.name,
      prompt: await project.objects.put(prompt),
      messages: messages.length > 0 ? messages.map(({ seq }) => seq) : undefined,
    };
    if (task !== null && !lease && state.leases.has(task)) append({ type: 'lease.ended', goal, task, why: 'expired' });
    append(start);
    return { start, prompt };
  });
}

/** Starts an attempt. While running agents have the cost budget set aside, it waits for one of them to give some back. */
export async function admit(session: Session, request: AttemptRequest, seal: string): Promise<Admission | NotAdmitted> {
  const { project, signal, emit } = session;
  let admitted = await tryToAdmit(session, request, seal);
  if (admitted !== BUDGET_IN_USE) return admitted;

  const who = [request.task ?? `The ${request.role}`, request.lane?.name].filter(Boolean).join('/');
  emit({ type: 'note', text: `${who} waits: the rest of the cost budget is set aside for agents that are running.` });
  const alarm = new Alarm(project.clock);
  const wake = () => alarm.ring();
  const unwatch = project.store.watch(wake);
  signal.addEventListener('abort', wake);
  try {
    for (; !signal.aborted; await alarm.sleep()) {
      admitted = await tryToAdmit(session, request, seal);
      if (admitted !== BUDGET_IN_USE) return admitted;
    }
    return { outcome: 'not-admitted', reason: RUN_STOPPED };
  } finally {
    unwatch();
    signal.removeEventListener('abort', wake);
  }
}
