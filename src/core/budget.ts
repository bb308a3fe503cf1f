import type { Budget } from './plan/intake.ts';
import type { GoalState } from './state.ts';

export interface Remaining {
  ms: number;
  usd?: number;
}

export const remaining = ({ minutes, usd }: Budget, { spent }: GoalState): Remaining => ({
  ms: minutes * 60_000 - spent.ms,
  usd: usd === undefined ? undefined : usd - spent.usd,
});

/** Which of the goal's budgets is spent, if one is. */
export function spentBudget(budget: Budget, state: GoalState): string | undefined {
  const left = remaining(budget, state);
  if (left.usd !== undefined && left.usd <= 1e-9) {
    return `The cost budget is spent: $${state.spent.usd.toFixed(2)} of $${budget.usd?.toFixed(2)} (budget.usd).`;
  }
  if (left.ms > 0) return undefined;
  return `The time budget is spent: ${(state.spent.ms / 60_000).toFixed(2)} of ${budget.minutes} minutes (budget.minutes).`;
}
