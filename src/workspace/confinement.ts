import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { asset } from '../assets.ts';
import type { Env } from '../process/env.ts';
import { emptyDir } from '../process/files.ts';
import type { Sandbox } from '../process/sandbox.ts';

/** A sandbox, and what it keeps from every command in this repository. */
export interface SandboxPolicy {
  sandbox: Sandbox;
  hidden: readonly string[];
  readOnly: readonly string[];
  /** What goes before a command to close ports to it. */
  fence: readonly string[];
}

export interface Mounts {
  writable: readonly string[];
  readOnly: readonly string[];
}

/** Where the user's own caches can't be written, tools get ones under `build`. What Go builds is worth keeping in any case. */
function cachesIn(build: string, { shadowsHome }: Sandbox): Env {
  const own = {
    npm_config_cache: join(build, 'npm'),
    PIP_CACHE_DIR: join(build, 'pip'),
    UV_CACHE_DIR: join(build, 'uv'),
  };
  return { GOCACHE: join(build, 'go'), ...(shadowsHome ? {} : own) };
}

/** Wraps a command so that it can write only its `mounts`, its `build` folder and a `temp` folder of its own. */
export function confine(
  { sandbox, hidden, readOnly, fence }: SandboxPolicy,
  argv: readonly string[],
  env: Env,
  { build, temp }: { build: string; temp: string },
  mounts: Mounts,
) {
  for (const dir of [build, ...mounts.writable].filter((path) => !existsSync(path)))
    mkdirSync(dir, { recursive: true });
  const mentioned = [...argv, ...Object.values(env)].flatMap((text) => text?.match(/\/tmp\/[^\s:'"]+/g) ?? []);
  const wrapped = sandbox.wrap([...fence, ...argv], {
    temp: emptyDir(temp),
    needs: [...readOnly, asset(''), process.execPath, ...mentioned],
    hidden,
    writable: [build, ...mounts.writable],
    readOnly: [...readOnly, ...mounts.readOnly],
  });
  // A mount can't protect a path that isn't there yet, so one that appears is set aside afterwards.
  const absent = mounts.readOnly.filter((path) => !existsSync(path));
  return {
    argv: wrapped.argv,
    env: {
      ...env,
      ...wrapped.env,
      ...cachesIn(build, sandbox),
      SSH_AUTH_SOCK: undefined,
      GPG_AGENT_INFO: undefined,
    },
    settle() {
      for (const path of absent.filter((one) => existsSync(one)))
        renameSync(path, `${path}.written-by-agent-${Date.now()}`);
    },
  };
}
