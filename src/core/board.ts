import { overlap } from '../patterns/globs.ts';
import type { PinnedPlan } from './grant.ts';
import { scopeGuard } from './guards.ts';
import { isMonitor } from './monitors.ts';
import type { Task } from './plan/task.ts';
import { standingOf } from './standing.ts';
import { type GoalState, leaseOn, recordOf } from './state.ts';
import { taskToReplay } from './sync.ts';

export type TaskState =
  'landed' | 'running' | 'claimed' | 'ready' | 'pending' | 'waiting' | 'broken' | 'held' | 'blocked';

/** Where each task of a plan stands at one moment. */
export interface Board {
  states: Map<string, TaskState>;
  /** The tasks in a state, monitors aside. */
  having(state: TaskState): Task[];
  /** Some task is being worked on, by pawl or by an outside agent. */
  active: boolean;
  allLanded: boolean;
  /** Landed tasks whose gate is next, and holds back a later wave. */
  closing: string[];
  /** The tasks that could start now, the most urgent first. */
  startable: Task[];
}

/** Stuck tasks go nowhere without a person, so nothing else waits for them unless it must. */
const isStuck = (state: TaskState | undefined): boolean =>
  state === 'waiting' || state === 'broken' || state === 'held' || state === 'blocked';

const writes = (task: Task): string[] => [...task.files, ...task.tests];

export const byPriority = (a: Task, b: Task): number =>
  a.priority < b.priority ? -1 : a.priority > b.priority ? 1 : 0;

/** `busy` names the tasks that a run is working on. */
export function boardOf(plan: PinnedPlan, state: GoalState, now: number, busy: ReadonlySet<string>): Board {
  const byId = new Map(plan.tasks.map((task) => [task.id, task]));
  const states = new Map<string, TaskState>();
  // A sync replays one task at a time, in the order in which they landed, and nothing else starts meanwhile.
  const isReplaying = (state.sync?.steps.length ?? 0) > 0;
  const stateOf = (task: Task): TaskState => {
    const { is } = standingOf(plan, state, task);
    if (is === 'landed') return is;
    if (busy.has(task.id)) return 'running';
    // A person is asked to do a manual task only when its turn has come.
    const isEarly = task.kind === 'manual' && task.after.some((id) => states.get(id) !== 'landed');
    if (is !== 'open' && !isEarly) return is;
    if (leaseOn(state, task.id, now)) return 'claimed';
    if (isReplaying && task.id !== taskToReplay(state)) return 'pending';
    if (isReplaying) return scopeGuard(plan, task).holds ? 'ready' : 'held';
    if (task.after.some((id) => isStuck(states.get(id)))) return 'blocked';
    if (task.after.some((id) => states.get(id) !== 'landed')) return 'pending';
    return scopeGuard(plan, task).holds ? 'ready' : 'held';
  };
  const waves = plan.waves.map((wave) => wave.flatMap((id) => byId.get(id) ?? []));
  for (const task of waves.flat()) states.set(task.id, stateOf(task));
  const work = plan.tasks.filter((task) => !isMonitor(task));
  const having = (wanted: TaskState) => work.filter(({ id }) => states.get(id) === wanted);

  const allLanded = having('landed').length === work.length;
  const unfinished = (task: Task) =>
    !isMonitor(task) && states.get(task.id) !== 'landed' && !isStuck(states.get(task.id));
  const strict = plan.intake.waves === 'strict' && !isReplaying;
  const current = waves.findIndex((wave) => wave.some(unfinished));
  const ended = allLanded ? waves : strict ? waves.slice(0, Math.max(current, 0)) : [];
  const closing = ended
    .flat()
    .flatMap(({ id }) => (states.get(id) === 'landed' && !recordOf(state, id).closed ? id : []));
  const open = new Set(strict ? (closing.length > 0 ? [] : waves[current]) : work);
  const taken = [...having('running'), ...having('claimed')];
  const apart = (task: Task) =>
    taken.every((other) => other.repo !== task.repo || !overlap(writes(task), writes(other)));
  const startable = having('ready')
    .filter((task) => open.has(task) && apart(task))
    .sort(byPriority);
  return { states, having, active: taken.length > 0, allLanded, closing, startable };
}
