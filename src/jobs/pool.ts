import { join } from 'node:path';
import type { Config } from '../core/plan/config.ts';
import { Stop } from '../core/stop.ts';
import { without } from '../process/env.ts';
import type { Watcher } from '../project/progress.ts';
import type { Project } from '../project/project.ts';
import { buildCachesDir } from '../workspace/build-caches.ts';
import { Pool } from '../workspace/pool.ts';
import { knownSecrets, withheldVariables } from '../workspace/secret-values.ts';
import type { ExperimentPolicy } from '../workspace/workspace.ts';
import { enforcementFor, experimentPolicy, gapIn, refusalFor, type Secrets } from './sandbox-policy.ts';

export interface PoolOptions {
  name: string;
  config: Config;
  /** The commit whose packages the checkout has. */
  installed: string;
  worker?: string;
  secrets?: Secrets;
}

let made = 0;

/** A name for workspaces that end with this process. It ends in the process's id, by which they are known once abandoned. */
export const temporaryName = (purpose: string): string => `.${purpose}-${++made}-${process.pid}`;

/** Workspaces that are sandboxed as the config asks. The caller must close them. */
export async function openPool(
  project: Project,
  options: PoolOptions,
  { signal, emit }: Watcher,
): Promise<Pool | Stop> {
  const { name, config, installed, worker, secrets } = options;
  const enforcement = await enforcementFor(project, config, secrets);
  const { policy, shortfall } = enforcement;
  if (shortfall && config.sandbox === 'require') return refusalFor(shortfall);
  const warn = (text: string) => emit({ type: 'note', text, once: true });
  const gap = gapIn(enforcement, config, secrets);
  if (gap) warn(gap);
  emit({ type: 'doing', subject: 'worktrees', what: 'getting them ready' });
  const env = secrets ? without(project.env, secrets.variables) : project.env;
  let forExperiments: Promise<ExperimentPolicy> | undefined;
  const settings = {
    repository: project,
    env,
    config,
    signal,
    policy,
    worker,
    warn,
    experimentPolicy: () => (forExperiments ??= experimentPolicy(project, config, enforcement, secrets)),
    withheld: withheldVariables(env, config.secret_variables),
    secrets: await knownSecrets(project, project.env),
  };
  const pool = await Pool.open(settings, join(project.cacheDir, name), installed, buildCachesDir(project.cacheDir));
  emit({ type: 'idle', subject: 'worktrees' });
  return pool;
}

export async function withWorkspaces<T>(
  project: Project,
  options: PoolOptions,
  watcher: Watcher,
  work: (pool: Pool) => Promise<T>,
): Promise<T | Stop> {
  const pool = await openPool(project, options, watcher);
  if (pool instanceof Stop) return pool;
  try {
    return await work(pool);
  } finally {
    watcher.emit({ type: 'doing', subject: 'worktrees', what: 'clearing them away' });
    await pool.close();
    watcher.emit({ type: 'idle', subject: 'worktrees' });
  }
}
