import type { Entry, Event, EventOf, Frozen, Pin, Usage } from './events.ts';
import type { Finding } from './finding.ts';
import { sha256 } from './hash.ts';
import type { Role } from './plan/config.ts';

export interface Attempt {
  start: EventOf<'attempt.started'>;
  end?: EventOf<'attempt.ended'>;
}

export interface TaskRecord {
  attempts: Attempt[];
  frozen?: Frozen;
  /** Why frozen tests went back to the tester. */
  thawed?: Finding[];
  /** Why an instrument kept breaking. The next run tries again. */
  broken?: string;
  landed?: { commit: string; evidence: string };
  /** Its wave's gate has passed. */
  closed?: boolean;
}

export interface GoalState {
  goal: string;
  decisions: { id: string; event: EventOf<'grant.made' | 'grant.revoked'> }[];
  gated?: Pin;
  /** Where the branch began, and each commit that it has stood on since. */
  tips: string[];
  adopted: string[];
  baseline?: { runners: string[]; failing: string[] };
  attempts: Map<string, Attempt>;
  tasks: Map<string, TaskRecord>;
  spent: Usage & { ms: number };
  closeRefusal?: Finding[];
  closed?: EventOf<'goal.closed'>;
}

export const initialState = (goal: string): GoalState => ({
  goal,
  decisions: [],
  tips: [],
  adopted: [],
  attempts: new Map(),
  tasks: new Map(),
  spent: { usd: 0, inputTokens: 0, outputTokens: 0, ms: 0 },
});

export const recordOf = (state: GoalState, task: string): TaskRecord => state.tasks.get(task) ?? { attempts: [] };

export const openAttempts = (state: GoalState): Attempt[] => [...state.attempts.values()].filter(({ end }) => !end);

export function nextAttemptNumber(state: GoalState, task: string | null, role: Role): number {
  const earlier = task === null ? [...state.attempts.values()] : recordOf(state, task).attempts;
  return earlier.filter(({ start }) => start.task === task && start.role === role).length + 1;
}

/** Why `event` can't follow `state`, if it can't. Such an event is neither written nor, if found, believed. */
export function objection(state: GoalState, event: Event): string | undefined {
  switch (event.type) {
    case 'plan.gated': {
      const { start, end } = state.attempts.get(event.attempt) ?? {};
      const own = start?.role === 'planner' && !end && start.seal === sha256(event.secret);
      return own ? undefined : "only the engine records the planner's gate, on that planner's exit";
    }
    case 'attempt.started':
      return state.attempts.has(event.attempt) ? `${event.attempt} has already started` : undefined;
    case 'agent.exited':
    case 'attempt.ended': {
      const attempt = state.attempts.get(event.attempt);
      return attempt && !attempt.end ? undefined : `${event.attempt} is not running`;
    }
    case 'task.landed':
      if (state.decisions.at(-1)?.event.type !== 'grant.made') return 'nothing lands without a grant';
      return recordOf(state, event.task).landed ? `${event.task} has already landed` : undefined;
    default:
      return undefined;
  }
}

/** Folds one entry into `state`, in place: a copy for each event would make a long ledger quadratic. */
export function evolve(state: GoalState, { event, hash }: Pick<Entry, 'event' | 'hash'>): void {
  const task = (id: string): TaskRecord => {
    state.tasks.set(id, recordOf(state, id));
    return recordOf(state, id);
  };
  switch (event.type) {
    case 'grant.made':
    case 'grant.revoked':
      state.decisions.push({ id: hash, event });
      state.closeRefusal = undefined;
      break;
    case 'plan.gated':
      state.gated = event.pin;
      break;
    case 'run.started':
      state.closeRefusal = undefined;
      for (const record of state.tasks.values()) record.broken = undefined;
      break;
    case 'branch.set':
      if (event.why === 'start') state.tips = [];
      else state.adopted.push(event.commit);
      state.tips.push(event.commit);
      break;
    case 'baseline.measured':
      state.baseline = { runners: event.runners, failing: event.failing };
      break;
    case 'attempt.started': {
      const attempt = { start: event };
      state.attempts.set(event.attempt, attempt);
      if (event.task !== null) task(event.task).attempts.push(attempt);
      break;
    }
    case 'agent.exited':
      state.spent.usd += event.usage?.usd ?? 0;
      state.spent.inputTokens += event.usage?.inputTokens ?? 0;
      state.spent.outputTokens += event.usage?.outputTokens ?? 0;
      break;
    case 'attempt.ended': {
      const attempt = state.attempts.get(event.attempt);
      if (attempt) attempt.end = event;
      break;
    }
    case 'time.spent':
      state.spent.ms += event.ms;
      break;
    case 'tests.frozen':
      task(event.task).frozen = { brief: event.brief, patch: event.patch, proof: event.proof, heldOut: event.heldOut };
      task(event.task).thawed = undefined;
      break;
    case 'tests.thawed':
      task(event.task).thawed = event.findings;
      break;
    case 'task.broken':
      task(event.task).broken = event.reason;
      break;
    case 'task.landed':
      task(event.task).landed = { commit: event.commit, evidence: event.evidence };
      state.tips.push(event.commit);
      break;
    case 'wave.closed':
      for (const id of event.tasks) task(id).closed = true;
      break;
    case 'close.refused':
      state.closeRefusal = event.findings;
      break;
    case 'goal.closed':
      state.closed = event;
      break;
  }
}
