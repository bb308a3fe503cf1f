import { type Board, boardOf, byPriority } from './board.ts';
import { delayOn, spentBudget } from './budget.ts';
import type { Authority, PinnedPlan } from './grant.ts';
import { type Caller, type Guard, scopeGuard, workspaceGuard } from './guards.ts';
import { dueAt, isMonitor, lastWatch } from './monitors.ts';
import { intakeFile } from './plan/paths.ts';
import type { Task } from './plan/story.ts';
import { replanAt, replanOwed } from './replan.ts';
import { waitsOn } from './standing.ts';
import { type GoalState, isPaused, leaseOn } from './state.ts';
import { count, some } from './text.ts';
import { isoOf } from './time.ts';

type Choice = { reason: string } & (
  | { route: 'inbox'; messages: string[] }
  | { route: 'ask'; cause: 'grant' | 'budget' | 'tasks' | 'refused' | 'broken'; fix: string; missing: string[] }
  | { route: 'wait'; cause: 'paused' | 'quota' | 'outage' | 'running' | 'idle' }
  | { route: 'replan' }
  | { route: 'task'; task: Task; guards: Guard[] }
  | { route: 'monitor'; task: Task }
  | { route: 'close'; tasks: string[]; final: boolean }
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

export interface Moment {
  now: number;
  /** The tasks that an engine is working on. */
  busy: ReadonlySet<string>;
  /** That engine has no room for another task. */
  full?: boolean;
  /** Cadences to pass over: monitors by id, and the replan as the empty string. */
  served?: ReadonlySet<string>;
  caller?: Caller;
}

interface Scene extends Moment {
  plan: PinnedPlan;
  state: GoalState;
  board: Board;
  due: Task[];
  until?: number;
}

const ask = (
  cause: Extract<Choice, { route: 'ask' }>['cause'],
  reason: string,
  fix: string,
  ...missing: string[]
): Choice => ({ route: 'ask', cause, reason, fix, missing });

function select({ plan, state, now, caller }: Scene, task: Task, reason: string): Choice {
  const guards = [workspaceGuard(plan, task, caller, leaseOn(state, task.id, now)), scopeGuard(plan, task)];
  return { route: 'task', task, guards, reason };
}

/** By priority, a monitor first among equals. One that has run since a task last began lets a task go, so none starves. */
function work(scene: Scene): Choice | undefined {
  const { state, board, due, full, caller, now } = scene;
  const held = board.having('claimed').find(({ id }) => {
    const lease = leaseOn(state, id, now);
    return caller && (caller.lease === lease?.lease || (caller.agent !== undefined && caller.agent === lease?.agent));
  });
  if (held) return select(scene, held, `You hold ${held.id}.`);
  const task = full ? undefined : board.startable[0];
  const gate = closing(scene);
  const hadTurn = (monitor: Task) => (lastWatch(state, monitor)?.seq ?? -1) > state.worked;
  const outranks = (monitor: Task) =>
    task ? byPriority(monitor, task) <= 0 && !hadTurn(monitor) : !gate || !hadTurn(monitor);
  const monitor = due.find(outranks);
  if (monitor) return { route: 'monitor', task: monitor, reason: `The monitor ${monitor.id} is due.` };
  return task && select(scene, task, `${task.id} is ready.`);
}

function closing({ plan, state, board }: Scene): Choice | undefined {
  const closed = state.closed?.plan === plan.hash && state.closed.commit === state.tips.at(-1);
  if (board.active || state.closeRefusal) return undefined;
  if (board.allLanded && !closed && board.having('landed').length > 0)
    return { route: 'close', tasks: board.closing, final: true, reason: "The goal's final gate is due." };
  return board.closing.length > 0
    ? { route: 'close', tasks: board.closing, final: false, reason: 'A wave has ended, and its gate is due.' }
    : undefined;
}

/** What is left when nothing can start. */
function rest(scene: Scene): Choice {
  const { plan, state, board, until, busy } = scene;
  const { goal } = plan;
  if (board.active || busy.size > 0)
    return { route: 'wait', cause: 'running', reason: 'Nothing more can start until running work ends.' };
  if (state.closeRefusal)
    return ask(
      'refused',
      'The closing gate refused the branch.',
      `Add a task that mends it and approve that, or try the gate again: pawl run ${goal}`,
      'a task that mends what the closing gate refused',
    );
  const broken = board.having('broken').map(({ id }) => id);
  if (broken.length > 0)
    return ask(
      'broken',
      `An instrument broke on ${some(broken)}.`,
      `pawl run ${goal}`,
      'a verdict from the instrument that broke',
    );
  const [held] = board.having('held').sort(byPriority);
  if (held) return select(scene, held, scopeGuard(plan, held).reason);
  const waiting = plan.tasks.filter(({ id }) => board.states.get(id) === 'waiting');
  if (waiting.length > 0) {
    const asks = (task: Task) => waitsOn(plan, state, task) === 'answer';
    const missing = waiting
      .slice(0, 20)
      .map((task) => `${asks(task) ? 'an answer to the question of' : 'a decision on'} ${task.id}`);
    return ask(
      'tasks',
      `A person is needed for ${some(waiting.map(({ id }) => id))}.`,
      waiting.some(asks) ? `pawl say ${goal} "<answer>"` : `pawl approve ${goal}`,
      ...missing,
    );
  }
  if (until !== undefined) return { route: 'wait', cause: 'idle', reason: `Nothing is due until ${isoOf(until)}.` };
  return { route: 'done', reason: "Every task has landed, and the goal's final gate has passed." };
}

function choose(scene: Scene): Choice {
  const { plan, state, board, now } = scene;
  const { goal } = plan;
  const spent = spentBudget(plan.intake.budget, state);
  const hold = delayOn(plan.intake, state, now);
  // With all landed, the final gate goes ahead whatever is spent: success on the last allowed cent is success.
  const ending =
    (spent || hold) && board.allLanded && !isPaused(state) && hold?.cause !== 'outage'
      ? (closing(scene) ?? rest(scene))
      : undefined;
  if (ending?.route === 'close' || ending?.route === 'done') return ending;
  if (spent)
    return ask('budget', spent, `Raise it in ${intakeFile(goal)}, then: pawl approve ${goal}`, 'a higher budget');
  if (isPaused(state))
    return { route: 'wait', cause: 'paused', reason: `${goal} is paused. To go on: pawl unpause ${goal}` };
  const owed = replanOwed(plan, state, board, scene.served?.has('') ? 0 : now);
  const next = owed ? ({ route: 'replan', reason: owed } as const) : (work(scene) ?? closing(scene));
  if (!hold) return next ?? rest(scene);
  // Only what would call an agent is held. A monitor, or work that is claimed already, spends no quota.
  const free = work({ ...scene, full: true });
  const held = next && (next.route !== 'close' || hold.cause === 'outage');
  return free ?? (held ? { route: 'wait', cause: hold.cause, reason: hold.reason } : (next ?? rest(scene)));
}

const earliest = (times: readonly (number | undefined)[], after: number): number | undefined =>
  times.reduce(
    (least, time) => (time !== undefined && time > after && time < (least ?? Infinity) ? time : least),
    undefined,
  );

/** The one next thing to do for a goal. Every door, and the engine, asks this. */
export function routeOf(authority: Authority, state: GoalState, moment: Moment): Route {
  const unread = state.messages.filter(({ filed, reader }) => !filed && !reader).map(({ text }) => text);
  const inbox: Choice | undefined =
    unread.length > 0
      ? { route: 'inbox', messages: unread, reason: `A person has left ${count(unread.length, 'unread message')}.` }
      : undefined;
  if (!authority.holds)
    return { ...(inbox ?? ask('grant', authority.reason, authority.fix, "a person's approval")), due: [] };

  const { plan } = authority;
  const { now, busy } = moment;
  const board = boardOf(plan, state, now, busy);
  const monitors = plan.tasks.filter((task) => isMonitor(task) && board.states.get(task.id) === 'ready');
  const isNew = (monitor: Task) => Number(lastWatch(state, monitor) === undefined);
  // The longest overdue goes first among those that have run, or a quick one would shut the others out.
  const due = monitors
    .filter((monitor) => dueAt(state, monitor) <= now && !moment.served?.has(monitor.id))
    .sort((a, b) => isNew(b) - isNew(a) || dueAt(state, a) - dueAt(state, b) || byPriority(a, b));
  const cadences = [...monitors.map((monitor) => dueAt(state, monitor)), replanAt(plan, state)];
  const expires = earliest(
    [...cadences, delayOn(plan.intake, state, now)?.until, ...[...state.leases.values()].map((lease) => lease.expires)],
    now,
  );
  const choice = inbox ?? choose({ ...moment, plan, state, board, due, until: earliest(cadences, -1) });
  const waits =
    (choice.route === 'wait' && choice.cause !== 'paused') || (choice.route === 'ask' && choice.cause !== 'budget');
  return { ...choice, due: due.map(({ id }) => id), until: waits ? expires : undefined, expires };
}
