import { some } from '../prose/phrases.ts';
import type { PinnedPlan } from './grant.ts';
import { outOfScope } from './plan/plan.ts';
import type { Task } from './plan/task.ts';
import type { Lease } from './state.ts';

export interface Guard {
  kind: 'workspace' | 'scope';
  task: string;
  holds: boolean;
  reason: string;
}

/** An outside agent that asks for a route. */
export interface Caller {
  agent?: string;
  /** The lease whose worktree it is in. */
  lease?: string;
  /** Whether it is in a linked worktree of a task's repository, as opposed to a checkout that is shared. */
  inWorktreeOf(repo: string | undefined): boolean;
}

export function scopeGuard({ intake }: PinnedPlan, task: Task): Guard {
  const outside = outOfScope(intake, task);
  const holds = outside.length === 0;
  const reason = holds
    ? "Its files lie in the goal's scope."
    : `${task.id} writes ${some(outside)}, outside the goal's scope (${some(intake.scope)}).`;
  return { kind: 'scope', task: task.id, holds, reason };
}

/** With no caller, a run is asking, and it makes a worktree for every attempt. */
export function workspaceGuard(
  { goal }: PinnedPlan,
  task: Task,
  caller: Caller | undefined,
  lease: Lease | undefined,
): Guard {
  const holds =
    !caller || (caller.lease === undefined ? caller.inWorktreeOf(task.repo) : caller.lease === lease?.lease);
  const way = lease ? `Yours is ${lease.worktree}` : `Get one with: pawl claim ${goal} ${task.id}`;
  const reason = holds
    ? 'You are in a worktree of your own.'
    : `You are not in a worktree of your own, of ${task.repo ?? 'this repository'}. ${way}`;
  return { kind: 'workspace', task: task.id, holds, reason };
}
