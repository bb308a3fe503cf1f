import { count } from '../prose/phrases.ts';
import type { Budget, Intake } from './plan/intake.ts';
import type { GoalState } from './state.ts';
import { isoOf } from './time.ts';

export interface Remaining {
  ms: number;
  usd?: number;
}

export const remaining = ({ minutes, usd }: Budget, { spent }: GoalState): Remaining => ({
  ms: minutes * 60_000 - spent.ms,
  usd: usd === undefined ? undefined : usd - spent.usd,
});

/** Which of the goal's budgets is spent, if one is. `prefix` begins the name of its setting. */
export function spentBudget(budget: Budget, state: GoalState, prefix = 'budget.'): string | undefined {
  const left = remaining(budget, state);
  if (left.usd !== undefined && left.usd <= 1e-9) {
    return `The cost budget is spent: $${state.spent.usd.toFixed(2)} of $${budget.usd?.toFixed(2)} (${prefix}usd).`;
  }
  if (left.ms > 0) return undefined;
  return `The time budget is spent: ${(state.spent.ms / 60_000).toFixed(2)} of ${budget.minutes} minutes (${prefix}minutes).`;
}

export interface Delay {
  cause: 'quota' | 'outage';
  until: number;
  reason: string;
}

/** Why no agent may start now, though the budget allows it. */
export function delayOn(
  { quota }: Pick<Intake, 'quota'>,
  { starts, outage }: GoalState,
  now: number,
): Delay | undefined {
  const until = quota ? (starts.at(-quota.attempts)?.at ?? -Infinity) + quota.per : 0;
  if (quota && until > now)
    return {
      cause: 'quota',
      until,
      reason: `The quota of ${count(quota.attempts, 'attempt')} is used up until ${isoOf(until)}.`,
    };
  if (!outage || outage.until <= now) return undefined;
  return {
    cause: 'outage',
    until: outage.until,
    reason: outage.limited
      ? `The agent's host has reached its usage limit. pawl waits, and tries again at ${isoOf(outage.until)}.`
      : `The agent's host is limited or down, and is tried again at ${isoOf(outage.until)}.`,
  };
}

/** The wait after a host's nth failure in a row: it doubles from a second, up to a quarter of an hour. */
export const backoff = (tries: number): number => Math.min(1000 * 2 ** tries, 15 * 60_000);

/**
 * What a new attempt may spend, out of what running ones have not been promised, if `slots` may run at once. Undefined
 * while that is less than an attempt has cost before, and a running one may yet give some back.
 */
export function usdForOneAttempt(usd: number, state: GoalState, slots: number): number | undefined {
  const running = [...state.open.values()].filter(({ start, exit }) => start.reserved !== undefined && !exit);
  const free = running.reduce((left, { start }) => left - (start.reserved ?? 0), usd - state.spent.usd);
  const { dearest } = state.spent;
  if (running.length > 0 && free < Math.max(dearest, 1e-4)) return undefined;
  return Math.min(free, Math.max(2 * dearest, free / Math.max(1, slots - running.length)));
}
