// How a sync changes a goal's state. It reopens the landed tasks on a new base, so that each takes a task's usual way again.

import type { EventOf } from './events.ts';
import { type EndedSync, type GoalState, recordOf, type Sync } from './state.ts';

export function syncStarted(state: GoalState, { onto, from, fork, steps }: EventOf<'sync.started'>, seq: number): void {
  const { tips, adopted, baseline, closed } = state;
  const tasks = new Map([...state.tasks].map(([id, record]) => [id, { ...record }]));
  state.sync = { onto, from, fork, steps: [...steps], before: { tips, adopted, baseline, closed, tasks } };
  Object.assign(state, { tips: [onto], adopted: [], closed: undefined, closeRefusal: undefined });
  for (const step of steps) {
    if (!('task' in step) || step.task === undefined) continue;
    const record = recordOf(state, step.task);
    record.replay = { patch: step.patch, roles: ['tester', 'builder'] };
    record.reopenedAt = seq;
    // Its tests must fail on the new base too, before they are frozen there.
    record.thawed = record.frozen && [];
  }
}

/** The task that a sync is to replay next, if its next step is a task's. */
export function taskToReplay({ sync }: GoalState): string | undefined {
  const [step] = sync?.steps ?? [];
  return step && 'task' in step ? step.task : undefined;
}

/** The sync under way, as it would be recorded if it ended now. */
export const asEnded = ({ onto, from, fork, before }: Sync, tips: readonly string[]): EndedSync => ({
  onto,
  from,
  fork,
  base: before.tips[0] ?? onto,
  to: tips.at(-1) ?? onto,
});

export function syncEnded(state: GoalState): void {
  if (!state.sync) return;
  const { from, before } = state.sync;
  state.formerTips.push(...before.tips, ...(from === undefined ? [] : [from]));
  state.syncs.push(asEnded(state.sync, state.tips));
  state.sync = undefined;
}

export function syncAbandoned(state: GoalState): void {
  if (!state.sync) return;
  const { tasks, ...branch } = state.sync.before;
  for (const [id, record] of state.tasks) {
    const { landed, frozen, thawed, closed, replay } = tasks.get(id) ?? {};
    if (record.landed?.repo !== undefined || (!landed && !record.landed)) continue;
    const phases = { ...record.phases, task: landed ? 'landed' : 'open' };
    Object.assign(record, { landed, frozen, thawed, closed, replay, phases, broken: undefined });
  }
  Object.assign(state, branch, { sync: undefined, closeRefusal: undefined });
}
