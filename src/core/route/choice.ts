import type { Board } from '../board.ts';
import type { BranchPosition } from '../branch.ts';
import type { PinnedPlan } from '../grant.ts';
import type { Caller, Guard } from '../guards.ts';
import type { Task } from '../plan/task.ts';
import type { GoalState } from '../state.ts';

type AskCause = 'grant' | 'branch' | 'budget' | 'tasks' | 'refused' | 'broken';

/** Only the `task` variant has guards, so no other route can carry a task's. */
export type Choice = { reason: string } & (
  | { route: 'inbox'; messages: string[] }
  | { route: 'ask'; cause: AskCause; fix: string; missing: string[] }
  | { route: 'wait'; cause: 'paused' | 'quota' | 'outage' | 'running' | 'idle' }
  | { route: 'replan'; cause: 'monitor' | 'cadence' | 'stuck' | 'follow-up' }
  | { route: 'task'; task: Task; guards: Guard[] }
  | { route: 'monitor'; task: Task }
  /** With `ofSync`, it is a step of a sync that is no task's: a person's commit to carry over, or the branch to move. */
  | { route: 'close'; tasks: string[]; final: boolean; ofSync?: true }
  | { route: 'done' }
);

export type Route = Choice & {
  /** The monitors that are due. */
  due: string[];
  /** When something will be, if nothing else happens. */
  until?: number;
  /** The first moment at which time alone could make this another route. */
  expires?: number;
};

/** Stands for the replan's cadence among monitors' ids. No task can have this id. */
export const REPLAN_CADENCE = '';

/** What a route depends on beside the plan and the ledger. */
export interface Moment {
  now: number;
  /** The tasks that pawl is working on. */
  busy: ReadonlySet<string>;
  /** The run that asks has no room for another task. */
  full?: boolean;
  /** Cadences to pass over: monitors by id, and `REPLAN_CADENCE`. */
  served?: ReadonlySet<string>;
  /** Asks what comes once the unread messages have been filed. */
  pastInbox?: boolean;
  caller?: Caller;
  /** Left out by a run, which brings the branch into step itself. */
  branch?: BranchPosition;
}

/** A moment, with all that is worked out once for the rules that choose a route. */
export interface Scene extends Moment {
  plan: PinnedPlan;
  state: GoalState;
  board: Board;
  /** The monitors that are due, the most urgent first. */
  due: Task[];
  nextCadence?: number;
}
