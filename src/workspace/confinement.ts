import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { asset } from '../assets.ts';
import { tail } from '../core/text.ts';
import type { Env } from '../process/env.ts';
import type { Exit } from '../process/execute.ts';
import { emptyDir, isInside } from '../process/files.ts';
import type { NetworkPolicy } from '../process/sandbox/proxy.ts';
import type { Sandbox } from '../process/sandbox/sandbox.ts';
import { withOwnDaemons } from './daemons.ts';
import { blockedHostsNote, hiddenPathsNote, triedDirectly } from './obstacles.ts';

/** A sandbox, and what it keeps from every command in this repository. */
export interface SandboxPolicy {
  sandbox: Sandbox;
  /** pawl's state and the user's keys, which no config can uncover. */
  hidden: readonly string[];
  /** The stores that `secrets: hidden` covers. Undefined without that setting. */
  credentials?: readonly string[];
  /** The user's git settings less their credentials, for when a file of those is hidden. */
  gitSettings?: string;
  /** Where the user's daemons can be found. */
  daemons: readonly string[];
  readable: readonly string[];
  readOnly: readonly string[];
  /** Undefined where the network is open. */
  network?: NetworkPolicy;
  /** What goes before a command to close ports to it in an open network. */
  portCloser: readonly string[];
}

export interface Mounts {
  /** Read-only folders that the host would make by itself. pawl makes them, so that they can be protected. */
  madeFirst?: readonly string[];
  writable: readonly string[];
  readOnly: readonly string[];
  /** The credential stores that it needs in order to log in. */
  logins?: readonly string[];
  /** The secret variables that it needs for that. */
  keys?: readonly string[];
}

export interface Confined {
  argv: string[];
  env: Env;
  /** To be called once the command has ended. Returns what the sandbox kept from it, in words for a person. */
  finish(exit: Exit): Promise<string[]>;
}

async function proxyFor({ network, sandbox }: SandboxPolicy, temp: string, env: Env) {
  return network && (await import('../process/sandbox/proxy.ts')).openProxy(network, sandbox, temp, env);
}

/** Git stops if it can't read its settings, and tests that commit need the user's name from them. */
function standInForGitSettings({ gitSettings }: SandboxPolicy, temp: string, tempInside: string): Env {
  if (gitSettings === undefined) return {};
  writeFileSync(join(temp, '.gitconfig'), gitSettings);
  return { GIT_CONFIG_GLOBAL: join(tempInside, '.gitconfig'), GIT_CONFIG_NOSYSTEM: '1' };
}

/** Wraps a command so that it can write only its `mounts`, and a `temp` folder of its own. */
export async function confine(
  policy: SandboxPolicy,
  argv: readonly string[],
  env: Env,
  temp: string,
  mounts: Mounts,
): Promise<Confined> {
  const { sandbox, hidden, daemons, readable, readOnly, network, portCloser } = policy;
  for (const dir of [...mounts.writable, ...(mounts.madeFirst ?? [])].filter((path) => !existsSync(path)))
    mkdirSync(dir, { recursive: true });
  const proxy = await proxyFor(policy, emptyDir(temp), env);
  const uncovered = [...readable, ...mounts.writable, ...(mounts.logins ?? [])];
  const credentials = (policy.credentials ?? []).filter((store) => !uncovered.some((path) => isInside(path, store)));
  const tempInside = sandbox.hasOwnTmp ? '/tmp' : temp;
  const ownEnv = withOwnDaemons({ ...env, ...proxy?.env }, tempInside);
  const mentioned = [...argv, ...Object.values(ownEnv)].flatMap((text) => text?.match(/\/tmp\/[^\s:'"]+/g) ?? []);
  const wrapped = sandbox.wrap(
    [...portCloser, ...argv],
    { ...ownEnv, ...standInForGitSettings(policy, temp, tempInside) },
    {
      temp,
      needs: [...readOnly, asset(''), process.execPath, ...mentioned],
      hidden: [...hidden, ...daemons, ...credentials],
      readable: readable.filter(
        (path) =>
          !hidden.some((other) => isInside(other, path) || isInside(path, other)) &&
          !credentials.some((store) => isInside(path, store)),
      ),
      writable: mounts.writable,
      readOnly: [...readOnly, ...mounts.readOnly],
      network: proxy?.network,
    },
  );
  // A mount can't protect a path that isn't there yet, so one that appears is set aside afterwards.
  const absent = mounts.readOnly.filter((path) => !existsSync(path));
  return {
    ...wrapped,
    async finish({ code, output }) {
      await proxy?.close();
      for (const path of absent.filter((one) => existsSync(one)))
        renameSync(path, `${path}.written-by-agent-${Date.now()}`);
      const failure = code === 0 ? '' : `${argv.join(' ')}\n${tail(output, 200_000)}`;
      const allowed = network?.allowed ?? [];
      const blocked = proxy ? [...proxy.blocked, ...triedDirectly(failure, proxy.network, allowed)] : [];
      return [blockedHostsNote(blocked, allowed) ?? [], hiddenPathsNote(failure, credentials, env) ?? []].flat();
    },
  };
}
