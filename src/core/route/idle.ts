// The routes that are left when nothing can start.

import { some } from '../../prose/phrases.ts';
import { byPriority } from '../board.ts';
import { scopeGuard } from '../guards.ts';
import type { Task } from '../plan/task.ts';
import { standingOf, type WaitsFor } from '../standing.ts';
import { isoOf } from '../time.ts';
import { allowCommand } from '../widening.ts';
import type { Choice, Scene } from './choice.ts';
import { selectTask } from './work.ts';

const MOST_NAMED = 20;

const MISSING: Record<WaitsFor, string> = {
  answer: 'an answer to the question of',
  advice: 'a decision on',
  decision: 'a decision on',
  confirmation: 'word that a person has done',
};

const idsOf = (tasks: readonly Task[]): string => some(tasks.map(({ id }) => id));

function stillRunning({ board, busy }: Scene): Choice | undefined {
  if (!board.active && busy.size === 0) return undefined;
  return { route: 'wait', cause: 'running', reason: 'Nothing more can start until running work ends.' };
}

function closeRefused({ plan, state }: Scene): Choice | undefined {
  if (!state.closeRefusal) return undefined;
  return {
    route: 'ask',
    cause: 'refused',
    reason: 'The closing gate refused the branch.',
    fix: `Add a task that mends it and approve that, or try the gate again: pawl run ${plan.goal}`,
    missing: ['a task that mends what the closing gate refused'],
  };
}

function brokenTasks({ plan, board }: Scene): Choice | undefined {
  const broken = board.having('broken');
  if (broken.length === 0) return undefined;
  return {
    route: 'ask',
    cause: 'broken',
    reason: `pawl could not judge ${idsOf(broken)}, because an agent or a test command failed to run.`,
    fix: `pawl run ${plan.goal}`,
    missing: ['an agent and a test command that run to their end'],
  };
}

/** The task is selected so that its guard can say what is wrong. */
function taskOutOfScope(scene: Scene): Choice | undefined {
  const [task] = scene.board.having('held').sort(byPriority);
  return task && selectTask(scene, task, scopeGuard(scene.plan, task).reason);
}

function waitingTasks({ plan, state, board }: Scene): Choice | undefined {
  const waiting = plan.tasks.filter(({ id }) => board.states.get(id) === 'waiting');
  if (waiting.length === 0) return undefined;
  const standings = waiting.map((task) => ({ id: task.id, standing: standingOf(plan, state, task) }));
  const wishes = standings.flatMap(({ id, standing }) => (standing.is === 'waiting' ? { id, ...standing } : []));
  const [allow] = wishes.flatMap(({ id, widening }) => (widening ? allowCommand(plan.goal, id, widening) : []));
  const say = wishes.some(({ on }) => on === 'answer') ? `pawl say ${plan.goal} "<answer>"` : undefined;
  const manual = wishes.find(({ on }) => on === 'confirmation');
  return {
    route: 'ask',
    cause: 'tasks',
    reason: `A person is needed for ${idsOf(waiting)}.`,
    fix: allow ?? say ?? (manual ? `pawl confirm ${plan.goal} ${manual.id}` : `pawl approve ${plan.goal}`),
    missing: wishes.slice(0, MOST_NAMED).map(({ id, on }) => `${MISSING[on]} ${id}`),
  };
}

function watchingOrDone({ nextCadence }: Scene): Choice {
  if (nextCadence === undefined)
    return { route: 'done', reason: "Every task has landed, and the goal's final gate has passed." };
  return { route: 'wait', cause: 'idle', reason: `Nothing is due until ${isoOf(nextCadence)}.` };
}

export const whenIdle = (scene: Scene): Choice =>
  stillRunning(scene) ??
  closeRefused(scene) ??
  brokenTasks(scene) ??
  taskOutOfScope(scene) ??
  waitingTasks(scene) ??
  watchingOrDone(scene);
