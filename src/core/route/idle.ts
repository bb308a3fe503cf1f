// The routes that are left when nothing can start.
import { byPriority } from '../board.ts';
import { scopeGuard } from '../guards.ts';
import type { Task } from '../plan/story.ts';
import { standingOf, waitsOn } from '../standing.ts';
import { some } from '../text.ts';
import { isoOf } from '../time.ts';
import { allowCommand } from '../widening.ts';
import type { Choice, Scene } from './choice.ts';
import { selectTask } from './work.ts';

const MOST_NAMED = 20;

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
    reason: `An instrument broke on ${idsOf(broken)}.`,
    fix: `pawl run ${plan.goal}`,
    missing: ['a verdict from the instrument that broke'],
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
  const hasQuestion = (task: Task) => waitsOn(plan, state, task) === 'answer';
  const [allow] = waiting.flatMap((task) => {
    const standing = standingOf(plan, state, task);
    return standing.is === 'waiting' && standing.widening ? allowCommand(plan.goal, task.id, standing.widening) : [];
  });
  return {
    route: 'ask',
    cause: 'tasks',
    reason: `A person is needed for ${idsOf(waiting)}.`,
    fix: allow ?? (waiting.some(hasQuestion) ? `pawl say ${plan.goal} "<answer>"` : `pawl approve ${plan.goal}`),
    missing: waiting
      .slice(0, MOST_NAMED)
      .map((task) => `${hasQuestion(task) ? 'an answer to the question of' : 'a decision on'} ${task.id}`),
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
