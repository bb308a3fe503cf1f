import type { Event } from '../core/events.ts';
import type { Config } from '../core/plan/config.ts';
import { openAttempts } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { takeLock } from '../ledger/lock.ts';
import type { Pool } from '../workspace/pool.ts';
import type { Watcher } from './progress.ts';
import { headOf, lockFile, type Project } from './project.ts';
import { withWorkspaces } from './workshop.ts';

/** One process's exclusive turn at a goal, under one config. */
export interface Session extends Watcher {
  project: Project;
  goal: string;
  config: Config;
  pool: Pool;
  /** Appends events, and with them the time that has passed, so that parallel attempts don't count it twice. */
  record(...events: Event[]): void;
}

export const runLock = (project: Project, goal: string): string => lockFile(project, `${goal}.run`);

/** Runs `work` with the goal to itself, after clearing up behind any run that was killed, and clears up after it. */
export async function inSession<T>(
  project: Project,
  goal: string,
  config: Config,
  watcher: Watcher,
  work: (session: Session) => Promise<T>,
): Promise<T | Stop> {
  if (project.env.PAWL_ROLE) {
    const message = "An attempt can't start a planner or a run (PAWL_ROLE is set), so nothing was recorded.";
    return new Stop('refused', message, 'To ask for another plan, leave PAWL_ASK.md in the worktree.');
  }
  const head = await headOf(project);
  if (head instanceof Stop) return head;
  const release = takeLock(runLock(project, goal));
  if (!release)
    return new Stop('refused', `${goal} is already running in another process.`, `Watch it with: pawl status ${goal}`);
  try {
    return await withWorkspaces(project, { name: goal, config, installed: head }, watcher, (pool) => {
      project.ledger.transact(goal, (state) =>
        openAttempts(state).map(({ start: { attempt } }) => ({
          type: 'attempt.ended',
          goal,
          attempt,
          outcome: 'interrupted',
          reason: 'pawl was killed.',
        })),
      );
      let charged = performance.now();
      const record = (...events: Event[]) => {
        const ms = Math.round(performance.now() - charged);
        project.ledger.append(goal, { type: 'time.spent', goal, ms }, ...events);
        charged += ms;
      };
      return work({ ...watcher, project, goal, config, pool, record });
    });
  } finally {
    release();
  }
}
