import { join } from 'node:path';
import type { Config } from '../core/plan/config.ts';
import { Stop } from '../core/stop.ts';
import { cacheHome, without } from '../process/env.ts';
import { closing, portCloser } from '../process/ports.ts';
import { findSandbox } from '../process/sandbox.ts';
import type { Watcher } from '../project/progress.ts';
import type { Project } from '../project/project.ts';
import { buildCachesDir } from '../workspace/build-caches.ts';
import type { SandboxPolicy } from '../workspace/confinement.ts';
import { Pool } from '../workspace/pool.ts';

export const GET_A_SANDBOX = 'On Linux, install bubblewrap and allow user namespaces.';

/** What the process has and no command may. */
export interface Secrets {
  variables: RegExp;
  paths: string[];
  ports: number[];
}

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

async function sandboxPolicyFor(
  project: Project,
  { config, secrets }: PoolOptions,
): Promise<SandboxPolicy | undefined> {
  const { env, git, stateDir, root, commonDir } = project;
  const sandbox = config.sandbox === 'off' ? undefined : findSandbox(env);
  if (!sandbox) return undefined;
  const key = await git.tryRun(['config', '--path', 'user.signingkey']);
  const keys = [
    ...['.ssh', '.gnupg', '.pgpass'].map((name) => join(env.HOME ?? '', name)),
    ...(key?.startsWith('/') ? [key, key.replace(/\.pub$/, '')] : []),
  ];
  const perl = secrets && portCloser(env);
  return {
    sandbox,
    hidden: [stateDir, cacheHome(env), ...keys, ...(secrets?.paths ?? [])],
    readOnly: [...new Set([root, commonDir, project.home])],
    fence: perl ? closing(perl, secrets.ports) : [],
  };
}

function gapIn(policy: SandboxPolicy | undefined, { config, secrets }: PoolOptions): string | undefined {
  if (policy)
    return secrets && policy.fence.length === 0
      ? "Commands can connect to Temporal's port. To close it takes Linux 6.7 and Perl."
      : undefined;
  if (config.sandbox === 'auto')
    return `No sandbox is available, so commands run with your own rights. ${GET_A_SANDBOX}`;
  return secrets && "The config has the sandbox off, so commands can read this worker's credentials.";
}

/** Workspaces that are sandboxed as the config asks. The caller must close them. */
export async function openPool(
  project: Project,
  options: PoolOptions,
  { signal, emit }: Watcher,
): Promise<Pool | Stop> {
  const { name, config, installed, worker, secrets } = options;
  const policy = await sandboxPolicyFor(project, options);
  if (!policy && config.sandbox === 'require')
    return new Stop(
      'broken',
      'The config requires a sandbox, and none works on this machine, so nothing was run.',
      GET_A_SANDBOX,
    );
  const text = gapIn(policy, options);
  if (text) emit({ type: 'note', text, once: true });
  emit({ type: 'doing', subject: 'worktrees', what: 'getting them ready' });
  const env = secrets ? without(project.env, secrets.variables) : project.env;
  const site = { repository: project, env, config, signal, policy, worker };
  const pool = await Pool.open(site, join(project.cacheDir, name), installed, buildCachesDir(project.cacheDir));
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
