import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { allowance, delayOn, spentBudget } from '../core/budget.ts';
import type { Event, EventOf, Verdict } from '../core/events.ts';
import { sha256 } from '../core/hash.ts';
import type { Role } from '../core/plan/config.ts';
import type { Intake } from '../core/plan/intake.ts';
import { type GoalState, isPaused, leaseOn, nextAttemptNumber, recordOf } from '../core/state.ts';
import { messagesPrompt } from '../jobs/prompts.ts';
import { writeWhole } from '../process/files.ts';
import { logDir } from '../project/project.ts';
import { messagesFor } from '../usecases/steer/inbox.ts';
import type { Session } from './session.ts';

export interface Request {
  role: Role;
  task: string | null;
  terms: string;
  prompt: string;
  /** Left out for a review, which finishes work that the budget has already paid for. */
  limits?: Pick<Intake, 'budget' | 'quota'>;
  /** Set for one of the competing parts of an attempt that is open already. */
  lane?: { name: string; number: number };
}

export interface Admitted {
  id: string;
  secret: string;
  start: EventOf<'attempt.started'>;
  /** With any messages that it is to have. */
  prompt: string;
  /** The path of one of this attempt's logs. */
  log(name: string): string;
  end(verdict: Verdict & { patch?: string }, ...along: Event[]): void;
}

/** Why an attempt was not started. Nothing was recorded. */
export class Held {
  constructor(readonly reason: string) {}
}

function holdAgainst(
  { project, lease, slots = 1 }: Session,
  { task, limits, lane }: Request,
  state: GoalState,
): string | undefined {
  if (!limits) return undefined;
  const now = project.clock.now();
  if (task !== null && !lane && (recordOf(state, task).phases?.task ?? 'open') !== 'open')
    return `${task} is being worked on, or has landed.`;
  if (lease) return state.leases.get(task ?? '')?.lease === lease ? undefined : `The lease on ${task} was lost.`;
  if (task !== null && (leaseOn(state, task, now) || isPaused(state)))
    return `${task} is claimed, or the goal is paused.`;
  const promised = limits.budget.usd !== undefined && allowance(limits.budget.usd, state, slots) === undefined;
  return (
    spentBudget(limits.budget, state) ??
    delayOn(limits, state, now)?.reason ??
    (promised ? 'The cost budget is set aside for running attempts.' : undefined)
  );
}

/** Records a start, if the limits allow it at that very moment. Parallel attempts and processes can't both slip through. */
export function admit(
  session: Session,
  request: Request,
  { host, model }: { host: string; model?: string },
): Admitted | Held {
  const { project, goal, lease, slots = 1 } = session;
  const { role, task, terms, limits, lane } = request;
  const secret = randomUUID();
  let begun: Pick<Admitted, 'start' | 'prompt'> | undefined;
  let held: string | undefined;
  session.transact((state) => {
    held = holdAgainst(session, request, state);
    if (held) return [];
    const number = lane?.number ?? nextAttemptNumber(state, task, role);
    const messages = limits && !lane && host !== 'outside' ? messagesFor(state, task) : [];
    const prompt = request.prompt + messagesPrompt(messages);
    const usd = /^(command|outside|lanes)$/.test(host) ? undefined : limits?.budget.usd;
    const start: EventOf<'attempt.started'> = {
      ...{ type: 'attempt.started', goal, task, role, number, terms, lease, host, model, lane: lane?.name },
      attempt: [task, `${role}-${number}`, lane?.name].filter(Boolean).join('/'),
      seal: sha256(secret),
      prompt: project.objects.put(prompt),
      messages: messages.length > 0 ? messages.map(({ seq }) => seq) : undefined,
      reserved: usd === undefined ? undefined : allowance(usd, state, slots),
    };
    begun = { start, prompt };
    const lapsed = task !== null && !lease && state.leases.has(task);
    return lapsed ? [{ type: 'lease.ended', goal, task, why: 'expired' }, start] : [start];
  });
  if (!begun) return new Held(held ?? '');
  const id = begun.start.attempt;
  const log = (name: string) => join(logDir(project, goal, id), name);
  writeWhole(log('prompt.md'), begun.prompt);
  return {
    ...begun,
    id,
    secret,
    log,
    end: (verdict, ...along) => session.record(...along, { type: 'attempt.ended', goal, attempt: id, ...verdict }),
  };
}
