import { join } from 'node:path';
import type { Config } from '../core/plan/config.ts';
import { Stop } from '../core/stop.ts';
import { cacheHome } from '../process/env.ts';
import { findSandbox } from '../process/sandbox.ts';
import type { Walls } from '../workspace/confinement.ts';
import { Pool } from '../workspace/pool.ts';
import type { Watcher } from './progress.ts';
import type { Project } from './project.ts';

export const GET_A_SANDBOX = 'On Linux, install bubblewrap and allow user namespaces.';

async function wallsFor(project: Project, config: Config): Promise<Walls | undefined> {
  const { env, git, stateDir, root, commonDir } = project;
  const sandbox = config.sandbox === 'off' ? undefined : findSandbox(env);
  if (!sandbox) return undefined;
  const key = await git.ask(['config', '--path', 'user.signingkey']);
  const keys = [
    ...['.ssh', '.gnupg'].map((name) => join(env.HOME ?? '', name)),
    ...(key?.startsWith('/') ? [key, key.replace(/\.pub$/, '')] : []),
  ];
  return {
    sandbox,
    hidden: [stateDir, cacheHome(env), ...keys],
    readOnly: [...new Set([root, commonDir, project.home])],
  };
}

/**
 * Runs `work` with workspaces under `name`, sandboxed as the config asks, and removes them afterwards.
 * `installed` is the commit whose packages the checkout has.
 */
export async function withWorkspaces<T>(
  project: Project,
  { name, config, installed }: { name: string; config: Config; installed: string },
  { signal, emit }: Watcher,
  work: (pool: Pool) => Promise<T>,
): Promise<T | Stop> {
  const walls = await wallsFor(project, config);
  if (!walls && config.sandbox === 'require') {
    return new Stop(
      'broken',
      'The config requires a sandbox, and none works on this machine, so nothing was run.',
      GET_A_SANDBOX,
    );
  }
  if (!walls && config.sandbox === 'auto')
    emit({ type: 'note', text: `No sandbox is available, so commands run with your own rights. ${GET_A_SANDBOX}` });
  const pool = await Pool.open(
    { repository: project, env: project.env, config, signal, walls },
    join(project.cacheDir, name),
    installed,
  );
  try {
    return await work(pool);
  } finally {
    await pool.close();
  }
}
