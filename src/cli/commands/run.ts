import type { Project } from '../../engine/project.ts';
import { type RunOptions, runGoal } from '../../engine/run.ts';
import { type GoalPhase, statusOf } from '../../engine/status.ts';
import type { Reply } from '../door.ts';
import { type Answer, type Door, EXIT } from '../door.ts';
import { changingGoal } from '../open.ts';
import type { Outputs } from '../outputs.ts';
import { renderStop } from '../render/findings.ts';
import { renderStatus } from '../render/status.ts';
import { watching } from '../watch.ts';

const EXITS: Partial<Record<GoalPhase, number>> = { done: 0, refused: EXIT.refused, broken: EXIT.broken };

export async function runToEnd(
  door: Door,
  project: Project,
  goal: string,
  options: RunOptions,
): Promise<Answer<Outputs['run']>> {
  const stop = await watching(door, (watcher) => runGoal(project, goal, options, watcher));
  const status = statusOf(project, goal);
  const holds =
    (status.state === 'watching' || status.state === 'ready') &&
    status.tasks.filter(({ state }) => state !== 'landed').length === status.monitors.length &&
    status.monitors.every(({ reason }) => reason === undefined);
  if (!stop)
    return { exit: holds ? 0 : (EXITS[status.state] ?? EXIT.person), json: status, text: `\n${renderStatus(status)}` };
  const state = stop.kind === 'broken' ? 'broken' : stop.kind === 'person' ? 'waiting' : status.state;
  return {
    exit: EXIT[stop.kind],
    json: { ...status, state, reason: stop.message, fix: stop.fix },
    text: renderStop(stop),
  };
}

export async function run(
  door: Door,
  named: string | undefined,
  options: Omit<RunOptions, 'fleet'> & { fleet?: boolean },
): Reply<'run'> {
  const lacking = options.fleet && (await import('../../fleet/temporal.ts')).lackingPackages();
  if (lacking) return lacking;
  const fleet = options.fleet ? (await import('../../fleet/coordinator.ts')).coordinate : undefined;
  return changingGoal(door, named, (project, goal) => runToEnd(door, project, goal, { ...options, fleet }));
}
