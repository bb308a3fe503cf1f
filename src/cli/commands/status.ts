import { nextRoute, statusOf } from '../../engine/status.ts';
import type { Door } from '../door.ts';
import { withGoal } from '../open.ts';
import { renderStatus } from '../render/status.ts';
import { bold, lines } from '../render/style.ts';

export const status = (door: Door, named?: string) =>
  withGoal(door, named, (project, goal) => {
    const json = statusOf(project, goal);
    return { json, text: renderStatus(json) };
  });

export const next = (door: Door, named?: string) =>
  withGoal(door, named, (project, goal) => {
    const route = nextRoute(project, goal);
    const { task, guards } =
      route.route === 'task' ? { task: route.task.id, guards: route.guards } : { task: null, guards: [] };
    const fix = route.route === 'ask' ? route.fix : undefined;
    return {
      json: { goal, route: route.route, reason: route.reason, fix, task, guards, due: [], missing: [] },
      text: lines(
        `${bold([route.route, task].filter(Boolean).join(' '))}: ${route.reason}`,
        ...guards.map(({ kind, holds }) => `  guard ${kind}: ${holds ? 'holds' : "doesn't hold"}`),
        fix && `Next:  ${fix}`,
      ),
    };
  });
