import { Stop } from '../core/stop.ts';
import { Tampered } from '../ledger/ledger.ts';
import type { Env } from '../process/env.ts';
import { distrust, resolveGoal } from './authority.ts';
import { openProject, type Project, type StoreKind } from './project.ts';

/** Where a request comes from. */
export interface Origin {
  dir: string;
  env: Env;
  /** The store to use, whatever the config says. */
  store?: StoreKind;
}

type Made<T> = T | Stop | Promise<T | Stop>;

export async function withProject<T>(
  { dir, env, store }: Origin,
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
  origin: Origin,
  named: string | undefined,
  work: (project: Project, goal: string) => Made<T>,
): Promise<T | Stop> {
  return withProject(origin, async (project) => {
    const goal = await resolveGoal(project, named);
    return goal instanceof Stop ? goal : work(project, goal);
  });
}
