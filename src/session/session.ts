import type { Event } from '../core/events.ts';
import type { Config } from '../core/plan/config.ts';
import type { GoalState } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { withWorkspaces } from '../jobs/pool.ts';
import { type Perform, performIn } from '../jobs/registry.ts';
import type { Decide } from '../ledger/ledger.ts';
import { announceRun } from '../project/claim-files.ts';
import { runLock } from '../project/liveness.ts';
import { refusedToAttempts } from '../project/person.ts';
import type { Watcher } from '../project/progress.ts';
import { headOf, type Project } from '../project/project.ts';
import type { Pool } from '../workspace/pool.ts';
import { GoalBranch } from './goal-branch.ts';
import { closeOrphanedAttempts } from './orphans.ts';

export interface SessionOptions {
  project: Project;
  goal: string;
  config: Config;
  watcher: Watcher;
  /** Set where `project` is another repository than the goal's own. */
  repo?: string;
  /** Set where the work is an outside agent's. */
  lease?: string;
  /** How many attempts may run at once. */
  slots?: number;
  /** It waits out an outage however long that takes. */
  watching?: boolean;
}

interface Bookkeeping {
  state(): Promise<GoalState>;
  /** Appends events, and with them the time that has passed, so that parallel attempts don't count it twice. */
  record(...events: Event[]): Promise<void>;
  /** The same, for events that depend on the state, with no other writer in between. */
  transact<T>(decide: Decide<T>): Promise<T>;
  /** Does something whose time the budget doesn't pay for. */
  unpaid<T>(work: () => Promise<T>): Promise<T>;
}

/** One process's means to work on a goal, in one repository, under one config. What changes is in the ledger, not here. */
export type Session = Readonly<
  Omit<SessionOptions, 'watcher'> &
    Watcher &
    Bookkeeping & {
      branch: GoalBranch;
      pool: Pool;
      /** Runs an agent, or the project's code. */
      perform: Perform;
      /** Its jobs are done on other machines, so this one needs no agent. */
      onFleet?: boolean;
    }
>;

function bookkeeping({ ledger }: Project, goal: string): Bookkeeping {
  let charged = performance.now();
  const transact: Bookkeeping['transact'] = (decide) =>
    ledger.transact(goal, async (state, append) => {
      const events: Event[] = [];
      const value = await decide(state, (...more) => events.push(...more));
      if (events.length === 0) return value;
      const ms = Math.round(performance.now() - charged);
      charged += ms;
      append({ type: 'time.spent', goal, ms }, ...events);
      return value;
    });
  return {
    transact,
    state: () => ledger.state(goal),
    record: (...events) => transact((_, append) => append(...events)),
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
  { watcher, ...options }: SessionOptions,
  name: string,
  work: (session: Session) => Promise<T>,
): Promise<T | Stop> {
  const { project, goal, config, repo } = options;
  const { signal, emit } = watcher;
  const head = await headOf(project);
  if (head instanceof Stop) return head;
  const branch = new GoalBranch(project, goal, repo, emit);
  const stopWaiting = () => project.store.stopWaiting?.();
  signal.addEventListener('abort', stopWaiting);
  return withWorkspaces(project, { name, config, installed: head }, watcher, (pool) =>
    work({ ...options, ...bookkeeping(project, goal), signal, emit, branch, pool, perform: performIn(pool, config) }),
  ).finally(() => signal.removeEventListener('abort', stopWaiting));
}

/** Runs `work` as the goal's one run, after clearing up behind any that was killed. */
export async function openSoleSession<T>(
  options: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T | Stop> {
  const { project, goal } = options;
  const refused = refusedToAttempts(project, 'start a planner or a run') ?? (await headOf(project));
  if (refused instanceof Stop) return refused;
  const release = await project.store.lock(runLock(goal));
  if (!release)
    return new Stop('refused', `${goal} is already running in another process.`, `Watch it with: pawl status ${goal}`);
  const retract = announceRun(project.stateDir, goal);
  try {
    return await openSession(options, goal, async (session) => {
      await closeOrphanedAttempts(project, goal, runLock(goal));
      return work(session);
    });
  } finally {
    retract();
    await release();
  }
}
