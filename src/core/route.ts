import { spentBudget } from './budget.ts';
import { overlap } from './globs.ts';
import type { Authority, PinnedPlan } from './grant.ts';
import { intakeFile } from './plan/paths.ts';
import { outOfScope } from './plan/plan.ts';
import type { Task } from './plan/story.ts';
import { standingOf } from './standing.ts';
import { type GoalState, recordOf } from './state.ts';
import { some } from './text.ts';

export interface Guard {
  kind: 'scope';
  task: string;
  holds: boolean;
  reason: string;
}

export type Route = { reason: string } & (
  | { route: 'ask'; cause: 'grant' | 'budget' | 'tasks' | 'refused' | 'broken'; fix: string }
  | { route: 'task'; task: Task; guards: Guard[] }
  | { route: 'close'; tasks: string[]; final: boolean }
  | { route: 'wait' }
  | { route: 'done' }
);

export type TaskState = 'landed' | 'running' | 'ready' | 'pending' | 'waiting' | 'broken' | 'held' | 'blocked';

export function scopeGuard({ intake }: PinnedPlan, task: Task): Guard {
  const outside = outOfScope(intake, task);
  const holds = outside.length === 0;
  const reason = holds
    ? "Its files lie in the goal's scope."
    : `${task.id} writes ${some(outside)}, outside the goal's scope (${some(intake.scope)}).`;
  return { kind: 'scope', task: task.id, holds, reason };
}

/** Stuck tasks go nowhere without a person, so nothing else waits for them unless it must. */
const isStuck = (state: TaskState | undefined): boolean =>
  state === 'waiting' || state === 'broken' || state === 'held' || state === 'blocked';

export function taskStates(plan: PinnedPlan, state: GoalState, busy: ReadonlySet<string>): Map<string, TaskState> {
  const byId = new Map(plan.tasks.map((task) => [task.id, task]));
  const states = new Map<string, TaskState>();
  const stateOf = (task: Task): TaskState => {
    const { is } = standingOf(plan, state, task);
    if (is === 'landed') return is;
    if (busy.has(task.id)) return 'running';
    if (is !== 'open') return is;
    if (task.after.some((id) => isStuck(states.get(id)))) return 'blocked';
    if (task.after.some((id) => states.get(id) !== 'landed')) return 'pending';
    return scopeGuard(plan, task).holds ? 'ready' : 'held';
  };
  for (const task of plan.waves.flat().flatMap((id) => byId.get(id) ?? [])) states.set(task.id, stateOf(task));
  return states;
}

const first = (tasks: readonly Task[]): Task | undefined =>
  tasks.toSorted((a, b) => a.priority.localeCompare(b.priority))[0];

const writes = (task: Task): string[] => [...task.files, ...task.tests];

/** The one next thing to do for a goal. `busy` names the tasks that are being worked on. */
export function routeOf(authority: Authority, state: GoalState, busy: ReadonlySet<string>): Route {
  if (!authority.holds) return { route: 'ask', cause: 'grant', reason: authority.reason, fix: authority.fix };
  const { plan } = authority;
  const { goal } = plan;
  const states = taskStates(plan, state, busy);
  const having = (wanted: TaskState) => plan.tasks.filter(({ id }) => states.get(id) === wanted);
  const unclosed = (ids: string[]) => ids.filter((id) => states.get(id) === 'landed' && !recordOf(state, id).closed);
  const allLanded = having('landed').length === plan.tasks.length;

  if (allLanded && state.closed?.plan === plan.hash && state.closed.commit === state.tips.at(-1)) {
    return { route: 'done', reason: "Every task has landed, and the goal's final gate has passed." };
  }
  if (state.closeRefusal) {
    const fix = `Add a task that mends it and approve that, or try the gate again: pawl run ${goal}`;
    return { route: 'ask', cause: 'refused', reason: 'The closing gate refused the branch.', fix };
  }
  // The final gate goes ahead on a spent budget: success on the last allowed cent is success.
  if (allLanded && busy.size === 0) {
    return { route: 'close', tasks: unclosed(plan.waves.flat()), final: true, reason: "The goal's final gate is due." };
  }
  const spent = spentBudget(plan.intake.budget, state);
  if (spent) {
    return {
      route: 'ask',
      cause: 'budget',
      reason: spent,
      fix: `Raise it in ${intakeFile(goal)}, then: pawl approve ${goal}`,
    };
  }

  let open = new Set(plan.waves.flat());
  if (plan.intake.waves === 'strict') {
    const index = plan.waves.findIndex((wave) =>
      wave.some((id) => states.get(id) !== 'landed' && !isStuck(states.get(id))),
    );
    const tasks = unclosed(plan.waves.slice(0, Math.max(index, 0)).flat());
    if (tasks.length > 0 && busy.size === 0) {
      return { route: 'close', tasks, final: false, reason: `Wave ${index} has ended, and its gate is due.` };
    }
    open = new Set(tasks.length > 0 ? [] : plan.waves[index]);
  }
  const taken = having('running').flatMap(writes);
  const task = first(having('ready').filter((ready) => open.has(ready.id) && !overlap(writes(ready), taken)));
  if (task) return { route: 'task', task, guards: [scopeGuard(plan, task)], reason: `${task.id} is ready.` };
  if (busy.size > 0) return { route: 'wait', reason: 'Nothing more can start until running work ends.' };

  const broken = having('broken').map(({ id }) => id);
  if (broken.length > 0) {
    return {
      route: 'ask',
      cause: 'broken',
      reason: `An instrument broke on ${some(broken)}.`,
      fix: `pawl run ${goal}`,
    };
  }
  const held = first(having('held'));
  if (held) {
    const guard = scopeGuard(plan, held);
    return { route: 'task', task: held, guards: [guard], reason: guard.reason };
  }
  const waiting = having('waiting').map(({ id }) => id);
  return {
    route: 'ask',
    cause: 'tasks',
    reason: `A person is needed for ${some(waiting)}.`,
    fix: `pawl approve ${goal}`,
  };
}
