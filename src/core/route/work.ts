// The routes that give pawl or an agent something to do.
import { byPriority } from '../board.ts';
import { scopeGuard, workspaceGuard } from '../guards.ts';
import { lastWatch } from '../monitors.ts';
import type { Task } from '../plan/task.ts';
import { standingOf } from '../standing.ts';
import { isPaused, leaseOn } from '../state.ts';
import { taskToReplay } from '../sync.ts';
import type { Choice, Scene } from './choice.ts';

export function selectTask({ plan, state, now, caller }: Scene, task: Task, reason: string): Choice {
  const guards = [workspaceGuard(plan, task, caller, leaseOn(state, task.id, now)), scopeGuard(plan, task)];
  return { route: 'task', task, guards, reason };
}

function claimedByCaller({ state, board, caller, now }: Scene): Task | undefined {
  if (!caller) return undefined;
  return board.having('claimed').find(({ id }) => {
    const lease = leaseOn(state, id, now);
    return caller.lease === lease?.lease || (caller.agent !== undefined && caller.agent === lease?.agent);
  });
}

/** By priority, a monitor first among equals. One that has run since a task last began lets a task go, so none starves. */
function monitorGoesFirst(scene: Scene, monitor: Task, task: Task | undefined): boolean {
  const hadTurn = (lastWatch(scene.state, monitor)?.seq ?? -1) > scene.state.worked;
  if (task) return !hadTurn && byPriority(monitor, task) <= 0;
  return !hadTurn || closingGate(scene) === undefined;
}

export function nextWork(scene: Scene): Choice | undefined {
  const claimed = claimedByCaller(scene);
  if (claimed) return selectTask(scene, claimed, `You hold ${claimed.id}.`);
  const task = scene.full ? undefined : scene.board.startable[0];
  const monitor = scene.due.find((one) => monitorGoesFirst(scene, one, task));
  if (monitor) return { route: 'monitor', task: monitor, reason: `The monitor ${monitor.id} is due.` };
  return task && selectTask(scene, task, `${task.id} is ready.`);
}

/** The gate of a wave or of the goal. What a gate said of the branch says nothing once a person has changed it. */
export function closingGate({ plan, state, board, branch }: Scene): Choice | undefined {
  const edited = branch?.is === 'edited';
  if (board.active || (state.closeRefusal && !edited)) return undefined;
  const closed = !edited && state.closed?.plan === plan.hash && state.closed.commit === state.tips.at(-1);
  const tasks = board.closing;
  if (board.allLanded && !closed && board.having('landed').length > 0) {
    const reason = edited
      ? "A person has changed the branch, so the goal's final gate is due."
      : "The goal's final gate is due.";
    return { route: 'close', tasks, final: true, reason };
  }
  if (tasks.length === 0) return undefined;
  return { route: 'close', tasks, final: false, reason: 'A wave has ended, and its gate is due.' };
}

/** The part of a sync that starts no agent, and so goes ahead whatever has been spent. */
export function syncWork(scene: Scene): Choice | undefined {
  const { plan, state, board } = scene;
  if (!state.sync || board.active || isPaused(state)) return undefined;
  const step = (reason: string): Choice => ({ route: 'close', tasks: [], final: false, ofSync: true, reason });
  const task = plan.tasks.find(({ id }) => id === taskToReplay(state));
  if (task) {
    const standing = standingOf(plan, state, task);
    const isDue = standing.is === 'open' && standing.replay !== undefined && !scene.full;
    return isDue ? selectTask(scene, task, `${task.id} is to be measured on the new base.`) : undefined;
  }
  if (state.sync.steps.length > 0) return step("A person's commit is to be put on the new base.");
  if (state.closeRefusal) return undefined;
  return (board.allLanded ? closingGate(scene) : undefined) ?? step('The branch is ready to move to its new base.');
}
