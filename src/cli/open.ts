import { Stop } from '../core/stop.ts';
import { Tampered } from '../ledger/ledger.ts';
import { distrust, resolveGoal } from '../project/authority.ts';
import { openProject, type Project } from '../project/project.ts';
import { nextPacket } from '../usecases/status/next.ts';
import { askerAt, type CliContext } from './context.ts';

type Made<T> = T | Stop | Promise<T | Stop>;

export async function withProject<T>(
  { dir, env, store }: CliContext,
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
  context: CliContext,
  named: string | undefined,
  work: (project: Project, goal: string) => Made<T>,
): Promise<T | Stop> {
  return withProject(context, (project) => {
    const goal = resolveGoal(project, named);
    return goal instanceof Stop ? goal : work(project, goal);
  });
}

/** Leaves the answer to `next` ready, which is most often what is asked after a goal has changed. */
export const readyNext = (context: CliContext, project: Project, goal: string): void =>
  void nextPacket(project, goal, askerAt(context), true);

export const changingGoal: typeof withGoal = (context, named, work) =>
  withGoal(context, named, async (project, goal) => {
    const reply = await work(project, goal);
    if (!(reply instanceof Stop)) readyNext(context, project, goal);
    return reply;
  });
