import { Stop } from '../core/stop.ts';
import { distrust, resolveGoal } from '../engine/authority.ts';
import { nextPacket } from '../engine/next.ts';
import { openProject, type Project } from '../engine/project.ts';
import { Tampered } from '../ledger/ledger.ts';
import { askerAt, type Door } from './door.ts';

type Made<T> = T | Stop | Promise<T | Stop>;

export async function withProject<T>(
  { dir, env, store }: Door,
  work: (project: Project) => Made<T>,
): Promise<T | Stop> {
  const project = openProject(dir, env, undefined, store);
  if (project instanceof Stop) return project;
  try {
    return await work(project);
  } catch (error) {
    if (error instanceof Tampered) return distrust(project, error);
    throw error;
  }
}

export function withGoal<T>(
  door: Door,
  named: string | undefined,
  work: (project: Project, goal: string) => Made<T>,
): Promise<T | Stop> {
  return withProject(door, (project) => {
    const goal = resolveGoal(project, named);
    return goal instanceof Stop ? goal : work(project, goal);
  });
}

/** Leaves the answer to `next` ready, which is most often what is asked after a goal has changed. */
export const readyNext = (door: Door, project: Project, goal: string): void =>
  void nextPacket(project, goal, askerAt(door), true);

export const changingGoal: typeof withGoal = (door, named, work) =>
  withGoal(door, named, async (project, goal) => {
    const reply = await work(project, goal);
    if (!(reply instanceof Stop)) readyNext(door, project, goal);
    return reply;
  });
