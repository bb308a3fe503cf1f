import { count } from '../../prose/phrases.ts';
import type { Board } from '../board.ts';
import type { PinnedPlan } from '../grant.ts';
import type { Task } from '../plan/task.ts';
import { waitsOn } from '../standing.ts';
import { type GoalState, recordOf } from '../state.ts';
import type { Choice } from './choice.ts';

export type Replan = Extract<Choice, { route: 'replan' }>;

const owed = (cause: Replan['cause'], reason: string): Replan => ({ route: 'replan', cause, reason });

/** When a cadence that is a duration next comes round. */
export function replanAt({ intake: { replan } }: PinnedPlan, { planned }: GoalState): number | undefined {
  return replan?.every && 'ms' in replan.every ? planned.at + replan.every.ms : undefined;
}

/**
 * The replan that is owed, if one is. Its reason names no task but a monitor, since no task is selected.
 *
 * A stuck task owes one only where the person has asked for planning, by autonomy, a `replan` key or a named planner: a
 * plan that they wrote waits for them. Rewording a task renews its attempts, so those replans have a budget of their own.
 */
export function replanOwed(plan: PinnedPlan, state: GoalState, board: Board, now: number): Replan | undefined {
  const { planned, messages } = state;
  const { replan, budget } = plan.intake;
  const turn = planned.turns.at(-1)?.task;
  if (turn) return owed('monitor', `The monitor ${turn} turned ${recordOf(state, turn).verdict}.`);
  if (replan?.every && 'tasks' in replan.every && planned.landings.length >= replan.every.tasks)
    return owed('cadence', `${count(planned.landings.length, 'task')} landed since the last plan.`);
  // A short cadence must leave ready work its turn.
  const crowds =
    board.startable.length + board.closing.length > 0 && state.replan !== undefined && state.worked < planned.seq;
  if (now >= (replanAt(plan, state) ?? Infinity) && !crowds)
    return owed('cadence', 'The replan cadence has come round.');

  const plans = plan.mode === 'autonomy' || replan !== undefined || plan.config.agents.planner !== undefined;
  const isNew = ({ id }: Task) => (recordOf(state, id).attempts.at(-1)?.seq ?? 0) > planned.seq;
  const stuck = board.having('waiting').some((task) => waitsOn(plan, state, task) !== 'answer' && isNew(task));
  if (plans && stuck && state.replans < budget.attempts) return owed('stuck', 'A task is stuck.');
  const nobodyElse = !board.active && board.having('ready').length === 0;
  return nobodyElse && messages.some(({ seq, task, reader }) => !reader && task === undefined && seq > planned.seq)
    ? owed('follow-up', 'A person has asked for a change, and no task is left to take it.')
    : undefined;
}
