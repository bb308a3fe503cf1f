import { count } from '../../prose/phrases.ts';
import { boardOf, byPriority } from '../board.ts';
import { branchTrouble } from '../branch.ts';
import { type Delay, delayOn, spentBudget } from '../budget.ts';
import type { Authority, PinnedPlan } from '../grant.ts';
import { dueAt, isMonitor, lastWatch } from '../monitors.ts';
import { intakeFile } from '../plan/paths.ts';
import type { Task } from '../plan/task.ts';
import { type GoalState, isPaused } from '../state.ts';
import { type Choice, type Moment, REPLAN_CADENCE, type Route, type Scene } from './choice.ts';
import { whenIdle } from './idle.ts';
import { replanAt, replanOwed } from './replan.ts';
import { closingGate, nextWork, syncWork } from './work.ts';

function inbox({ messages }: GoalState): Choice | undefined {
  const unread = messages.filter(({ filed, reader }) => !filed && !reader).map(({ text }) => text);
  if (unread.length === 0) return undefined;
  return { route: 'inbox', messages: unread, reason: `A person has left ${count(unread.length, 'unread message')}.` };
}

function branchNeedsPerson({ plan, branch }: Scene): Choice | undefined {
  const trouble = branch && branchTrouble(plan.goal, branch);
  if (!trouble) return undefined;
  const missing = ["the goal's branch, where pawl can build on it"];
  return { route: 'ask', cause: 'branch', reason: trouble.message, fix: trouble.fix, missing };
}

/** With all landed, the final gate goes ahead whatever is spent: success on the last allowed cent is success. */
function endingDespiteLimits(scene: Scene, spent: string | undefined, delay: Delay | undefined): Choice | undefined {
  const limited = spent !== undefined || delay !== undefined;
  if (!limited || !scene.board.allLanded || isPaused(scene.state) || delay?.cause === 'outage') return undefined;
  const ending = closingGate(scene) ?? whenIdle(scene);
  return ending.route === 'close' || ending.route === 'done' ? ending : undefined;
}

function replan({ plan, state, board, now, served }: Scene): Choice | undefined {
  if (state.sync) return undefined;
  return replanOwed(plan, state, board, served?.has(REPLAN_CADENCE) ? 0 : now);
}

/** A delay stops only what would call an agent. A monitor, or work that is claimed already, spends no quota. */
function duringDelay(scene: Scene, next: Choice | undefined, { cause, reason }: Delay): Choice {
  const withoutAgent = nextWork({ ...scene, full: true });
  if (withoutAgent) return withoutAgent;
  if (!next) return whenIdle(scene);
  return next.route === 'close' && cause !== 'outage' ? next : { route: 'wait', cause, reason };
}

/** The routes in their order of precedence. */
function choose(scene: Scene): Choice {
  const { plan, state, now } = scene;
  const { goal } = plan;
  const spent = spentBudget(plan.intake.budget, state);
  const delay = delayOn(plan.intake, state, now);
  // A message keeps until the goal is unpaused.
  const first =
    (isPaused(state) || scene.pastInbox ? undefined : inbox(state)) ??
    branchNeedsPerson(scene) ??
    syncWork(scene) ??
    endingDespiteLimits(scene, spent, delay);
  if (first) return first;
  if (spent) {
    const fix = `Raise it in ${intakeFile(goal)}, then: pawl approve ${goal}`;
    return { route: 'ask', cause: 'budget', reason: spent, fix, missing: ['a higher budget'] };
  }
  if (isPaused(state))
    return { route: 'wait', cause: 'paused', reason: `${goal} is paused. To go on: pawl unpause ${goal}` };
  const next = replan(scene) ?? nextWork(scene) ?? closingGate(scene);
  return delay ? duringDelay(scene, next, delay) : (next ?? whenIdle(scene));
}

/** Those that have never run go first, and then the longest overdue, or a quick one would shut the others out. */
function dueMonitors(monitors: readonly Task[], state: GoalState, { now, served }: Moment): Task[] {
  const hasRun = (monitor: Task) => Number(lastWatch(state, monitor) !== undefined);
  return monitors
    .filter((monitor) => dueAt(state, monitor) <= now && !served?.has(monitor.id))
    .sort((a, b) => hasRun(a) - hasRun(b) || dueAt(state, a) - dueAt(state, b) || byPriority(a, b));
}

function earliest(times: readonly (number | undefined)[], after = -Infinity): number | undefined {
  let least: number | undefined;
  for (const time of times) if (time !== undefined && time > after && time < (least ?? Infinity)) least = time;
  return least;
}

/** Whether time alone can end the wait that a route stands for. */
const endsWithTime = (choice: Choice): boolean =>
  (choice.route === 'wait' && choice.cause !== 'paused') || (choice.route === 'ask' && choice.cause !== 'budget');

function routeUnder(plan: PinnedPlan, state: GoalState, moment: Moment): Route {
  const { now, busy } = moment;
  const board = boardOf(plan, state, now, busy);
  const monitors = plan.tasks.filter((task) => isMonitor(task) && board.states.get(task.id) === 'ready');
  const due = dueMonitors(monitors, state, moment);
  const cadences = [...monitors.map((monitor) => dueAt(state, monitor)), replanAt(plan, state)];
  const leaseEnds = [...state.leases.values()].map((lease) => lease.expires);
  const expires = earliest([...cadences, delayOn(plan.intake, state, now)?.until, ...leaseEnds], now);
  const choice = choose({ ...moment, plan, state, board, due, nextCadence: earliest(cadences) });
  return { ...choice, due: due.map(({ id }) => id), until: endsWithTime(choice) ? expires : undefined, expires };
}

/** The one next thing to do for a goal. The scheduler and every command ask this. */
export function routeOf(authority: Authority, state: GoalState, moment: Moment): Route {
  if (authority.holds) return routeUnder(authority.plan, state, moment);
  const { reason, fix } = authority;
  const askForGrant: Choice = { route: 'ask', cause: 'grant', reason, fix, missing: ["a person's approval"] };
  return { ...(inbox(state) ?? askForGrant), due: [] };
}
