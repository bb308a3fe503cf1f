import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { GIT_LOCATION } from '../git/git.ts';
import { type Env, joinPaths, without } from '../process/env.ts';
import { repoint } from './mirror.ts';
import { isVenv } from './python.ts';
import type { Supplies } from './supplies.ts';

/** What the process that started pawl says about itself, and that would mislead one started in a worktree. */
const OF_THE_CALLER =
  /^(npm_(package_|lifecycle_|config_local_prefix|command$)|INIT_CWD$|OLDPWD$|NODE_TEST_CONTEXT$|VITEST|JEST_WORKER_ID$|PYTEST_(CURRENT_TEST|XDIST)|PAWL_(ROLE|GOAL|TASK|ATTEMPT|LANE|DATABASE_URL)$)/;

/** The user's environment, with everything that leads to the checkout's code or packages led to the worktree's. */
export function environmentFor(
  inherited: Env,
  checkout: string,
  root: string,
  supplies: Supplies,
  provisionedPaths: readonly string[],
): Env {
  const env = without(without(inherited, OF_THE_CALLER), GIT_LOCATION);
  const aliases = supplies.shared.map(({ from, to }): [string, string] => [from, to]);
  const moved = (paths: string | undefined) =>
    paths
      ?.split(delimiter)
      .map((path) => [repoint(path, [...aliases, [checkout, '']], root), path].find((one) => existsSync(one)) ?? path)
      .join(delimiter);
  // A virtualenv that `setup` made comes before a shared one. One of tox's is only for a command that names it.
  const shared = supplies.shared.map(({ to }) => to);
  const venv = [...provisionedPaths.filter((path) => !shared.includes(path)), ...shared]
    .filter((path) => !path.startsWith('.tox'))
    .map((path) => join(root, path))
    .find(isVenv);
  return {
    ...env,
    PATH: joinPaths(venv && join(venv, 'bin'), join(root, 'node_modules/.bin'), moved(env.PATH)),
    NODE_PATH: moved(env.NODE_PATH),
    PYTHONPATH: joinPaths(...supplies.imports.map((path) => join(root, path)), moved(env.PYTHONPATH)) || undefined,
    ...(venv ? { VIRTUAL_ENV: venv, UV_PROJECT_ENVIRONMENT: venv, HATCH_ENV_TYPE_VIRTUAL_PATH: venv } : {}),
    pnpm_config_verify_deps_before_run: 'false',
  };
}
