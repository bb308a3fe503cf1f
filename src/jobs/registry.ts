import type { Broken } from '../core/outcome.ts';
import { broken } from '../core/outcome.ts';
import type { Config } from '../core/plan/config.ts';
import type { Pool } from '../workspace/pool.ts';
import { Vanished } from '../workspace/workspace.ts';
import { agent } from './agent.ts';
import { commands, suite } from './commands.ts';
import { exam, gates, remeasure, repeats } from './gates.ts';
import type { Job, JobContext } from './job.ts';

const ALL = { agent, commands, exam, gates, remeasure, repeats, suite };

export type Kind = keyof typeof ALL;
export type OrderOf<Of extends Kind> = Parameters<(typeof ALL)[Of]['run']>[1];
export type ResultOf<Of extends Kind> = Exclude<Awaited<ReturnType<(typeof ALL)[Of]['run']>>, Broken>;

export const JOBS: { [Of in Kind]: Job<OrderOf<Of>, ResultOf<Of>> } = ALL;

/** Gets a job done, here or on a fleet. A job that is stopped, or whose worker is lost for good, is `Broken`. */
export type Perform = <Of extends Kind>(
  kind: Of,
  order: OrderOf<Of>,
  reporting?: Partial<Pick<JobContext, 'log' | 'progress'>>,
) => Promise<ResultOf<Of> | Broken>;

export const performIn =
  (pool: Pool, config: Config, signal?: AbortSignal): Perform =>
  (kind, order, { log, progress = () => {} } = {}) =>
    pool
      .use(
        (workspace) => JOBS[kind].run({ workspace, config, log, progress }, order),
        signal,
        (workspace) => JOBS[kind].suits?.(order, workspace) === true,
      )
      .catch((error) => (error instanceof Vanished ? broken(error.message) : Promise.reject(error)));
