import { hashOf } from './hash.ts';
import type { Task } from './plan/task.ts';
import { type GoalState, recordOf } from './state.ts';

export type Health = 'healthy' | 'failing' | 'stale' | 'unknown';

const MOST_GRACE_MS = 60_000;

export const isMonitor = ({ kind }: Task): boolean => kind === 'monitor';

/** What a monitor runs. When it changes, earlier runs say nothing. */
export const watchOf = ({ checks, repo }: Task): string => hashOf([checks, repo]);

export function lastWatch(state: GoalState, monitor: Task) {
  const { watched } = recordOf(state, monitor.id);
  return watched?.terms === watchOf(monitor) ? watched : undefined;
}

export function dueAt(state: GoalState, monitor: Task): number {
  const last = lastWatch(state, monitor);
  return last ? last.at + (monitor.every ?? 0) : 0;
}

export function healthOf(state: GoalState, monitor: Task, now: number): Health {
  const outcome = lastWatch(state, monitor)?.outcome;
  if (outcome !== 'healthy' && outcome !== 'failing') return 'unknown';
  return now > dueAt(state, monitor) + Math.min((monitor.every ?? 0) / 2, MOST_GRACE_MS) ? 'stale' : outcome;
}
