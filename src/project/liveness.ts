// A process that works on a goal has a lock, which the system frees when it dies. That tells a live attempt from a dead one.
import type { Attempt, GoalState } from '../core/state.ts';
import type { Project } from './project.ts';

export const runLock = (goal: string): string => `${goal}.run`;
export const submitLock = (goal: string, task: string): string => `${goal}/${task}.submit`;

/** The open attempts whose process is alive. `own` are the locks that the caller has just taken, and so no one else has. */
export async function livingAttempts(
  { store }: Project,
  state: GoalState,
  own: readonly string[] = [],
): Promise<Attempt[]> {
  const taken = new Map(own.map((lock) => [lock, false]));
  const living: Attempt[] = [];
  for (const attempt of [...state.open.values()]) {
    const { lease, task } = attempt.start;
    const lock = lease ? submitLock(state.goal, task ?? '') : runLock(state.goal);
    if (!taken.has(lock)) taken.set(lock, await store.isLocked(lock));
    if (taken.get(lock)) living.push(attempt);
  }
  return living;
}

/** Tasks with an open attempt count as running only while a process is alive to end it. */
export const busyTasks = async (project: Project, state: GoalState): Promise<Set<string>> =>
  new Set((await livingAttempts(project, state)).flatMap(({ start }) => start.task ?? []));
