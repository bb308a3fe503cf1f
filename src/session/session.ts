import type { Event } from '../core/events.ts';
import type { Config } from '../core/plan/config.ts';
import type { GoalState } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { withWorkspaces } from '../jobs/pool.ts';
import type { Perform } from '../jobs/registry.ts';
import { performIn } from '../jobs/registry.ts';
import { announceRun } from '../project/claim-files.ts';
import type { Watcher } from '../project/progress.ts';
import { headOf, type Project } from '../project/project.ts';
import type { Pool } from '../workspace/pool.ts';

/** One process's work on a goal, in one repository, under one config. */
export interface Session extends Watcher {
  project: Project;
  goal: string;
  config: Config;
  pool: Pool;
  /** Runs an agent, or the project's code. */
  perform: Perform;
  /** Set where `project` is another repository than the goal's own. */
  repo?: string;
  /** Set where the work is an outside agent's. */
  lease?: string;
  /** Its jobs are done on other machines, so this one needs no agent. */
  onFleet?: boolean;
  /** How many attempts may run at once. */
  slots?: number;
  /** It waits out an outage however long that takes. */
  patient?: boolean;
  /** Appends events, and with them the time that has passed, so that parallel attempts don't count it twice. */
  record(...events: Event[]): void;
  /** The same, for events that depend on the state, with no other writer in between. */
  transact(decide: (state: GoalState) => Event[]): void;
  /** Does something whose time the budget doesn't pay for. */
  unpaid<T>(work: () => Promise<T>): Promise<T>;
}

export const runLock = (goal: string): string => `${goal}.run`;
export const submitLock = (goal: string, task: string): string => `${goal}/${task}.submit`;

export function refusedToAttempts({ env }: Project, what: string): Stop | undefined {
  const message = `An attempt can't ${what} (PAWL_ROLE is set), so nothing was recorded.`;
  return env.PAWL_ROLE
    ? new Stop('refused', message, 'To ask for something, leave PAWL_ASK.md in the worktree.')
    : undefined;
}

/** The open attempts whose process is alive. `own` are the locks that the caller has just taken, and so no one else has. */
export function livingAttempts(project: Project, state: GoalState, own: readonly string[] = []) {
  const held = new Map(own.map((lock) => [lock, false]));
  return [...state.open.values()].filter(({ start: { lease, task } }) => {
    const lock = lease ? submitLock(state.goal, task ?? '') : runLock(state.goal);
    if (!held.has(lock)) held.set(lock, project.store.isLocked(lock));
    return held.get(lock);
  });
}

/** Ends the attempts of processes that were killed, the innermost first. */
export function closeOrphanedAttempts(project: Project, goal: string, ...own: string[]): void {
  const { open } = project.ledger.state(goal);
  if (open.size === 0) return;
  project.ledger.transact(goal, (state) => {
    const living = livingAttempts(project, state, own);
    const dead = [...state.open.values()].filter((attempt) => !living.includes(attempt)).reverse();
    return dead.map(({ start: { attempt } }) => ({
      type: 'attempt.ended',
      goal,
      attempt,
      outcome: 'interrupted',
      reason: 'pawl was killed.',
    }));
  });
}

function timekeeper({ ledger }: Project, goal: string): Pick<Session, 'record' | 'transact' | 'unpaid'> {
  let charged = performance.now();
  const transact: Session['transact'] = (decide) =>
    ledger.transact(goal, (state) => {
      const [events, ms] = [decide(state), Math.round(performance.now() - charged)];
      if (events.length > 0) charged += ms;
      return events.length > 0 ? [{ type: 'time.spent', goal, ms }, ...events] : [];
    });
  return {
    transact,
    record: (...events) => transact(() => events),
    async unpaid(work) {
      const [began, owed] = [performance.now(), charged];
      const result = await work();
      // If something was recorded meanwhile, paid work was going on beside it.
      if (charged === owed) charged += performance.now() - began;
      return result;
    },
  };
}

/** Runs `work` with workspaces of its own under `name`, and clears them up after it. */
export async function openSession<T>(
  project: Project,
  goal: string,
  config: Config,
  watcher: Watcher,
  name: string,
  work: (session: Session) => Promise<T>,
): Promise<T | Stop> {
  const head = await headOf(project);
  if (head instanceof Stop) return head;
  return withWorkspaces(project, { name, config, installed: head }, watcher, (pool) =>
    work({ ...timekeeper(project, goal), ...watcher, project, goal, config, pool, perform: performIn(pool, config) }),
  );
}

/** Runs `work` as the goal's one engine, after clearing up behind any that was killed. */
export async function inSession<T>(
  project: Project,
  goal: string,
  config: Config,
  watcher: Watcher,
  work: (session: Session) => Promise<T>,
): Promise<T | Stop> {
  const refused = refusedToAttempts(project, 'start a planner or a run') ?? (await headOf(project));
  if (refused instanceof Stop) return refused;
  const release = project.store.lock(runLock(goal));
  if (!release)
    return new Stop('refused', `${goal} is already running in another process.`, `Watch it with: pawl status ${goal}`);
  const retract = announceRun(project.stateDir, goal);
  try {
    return await openSession(project, goal, config, watcher, goal, (session) => {
      closeOrphanedAttempts(project, goal, runLock(goal));
      return work(session);
    });
  } finally {
    retract();
    release();
  }
}
