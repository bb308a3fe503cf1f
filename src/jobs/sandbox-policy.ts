// Turns the config's `sandbox`, `secrets`, `readable` and `network` into what this machine can enforce.

import { existsSync } from 'node:fs';
import type { Config } from '../core/plan/config.ts';
import { Stop } from '../core/stop.ts';
import { HOSTS } from '../hosts/registry.ts';
import { cacheHome } from '../process/env.ts';
import { findSandbox } from '../process/sandbox/find.ts';
import { closing, portCloser } from '../process/sandbox/ports.ts';
import type { NoSandbox } from '../process/sandbox/sandbox.ts';
import type { Project } from '../project/project.ts';
import type { SandboxPolicy } from '../workspace/confinement.ts';
import { credentialStores, fromHome } from '../workspace/credential-stores.ts';

/** What the process has and no command may. */
export interface Secrets {
  variables: RegExp;
  paths: string[];
  ports: number[];
}

/** What falls short of the config, with its cause and its cure. */
export interface Shortfall extends NoSandbox {
  lacks: 'sandbox' | 'closed network';
}

export interface Enforcement {
  policy?: SandboxPolicy;
  shortfall?: Shortfall;
}

async function privateKeys({ env, git }: Project, { sign }: Config): Promise<string[]> {
  const gitKey = await git.tryRun(['config', '--path', 'user.signingkey']);
  const named = [gitKey?.startsWith('/') ? gitKey : [], sign ? fromHome(env, sign.key) : []].flat();
  return [
    ...['.ssh', '.gnupg', '.pgpass'].map((name) => fromHome(env, name)),
    ...named.flatMap((key) => [key, key.replace(/\.pub$/, '')]),
  ];
}

export async function enforcementFor(project: Project, config: Config, secrets?: Secrets): Promise<Enforcement> {
  const { env, stateDir, root, commonDir } = project;
  if (config.sandbox === 'off') return {};
  const sandbox = findSandbox(env);
  if ('cause' in sandbox) return { shortfall: { lacks: 'sandbox', ...sandbox } };
  const trouble = config.network && sandbox.networkTrouble();
  const network =
    config.network && !trouble ? { allowed: config.network, closedPorts: secrets?.ports ?? [] } : undefined;
  const perl = secrets && !network && portCloser(env);
  const logins = () =>
    Object.values(HOSTS)
      .flatMap((host) => host.state(env).logins ?? [])
      .filter((path) => existsSync(path));
  return {
    shortfall: trouble && { lacks: 'closed network', ...trouble },
    policy: {
      sandbox,
      hidden: [stateDir, cacheHome(env), ...(await privateKeys(project, config)), ...(secrets?.paths ?? [])],
      credentials: config.secrets === 'hidden' ? [...credentialStores(env), ...logins()] : undefined,
      readable: (config.readable ?? []).map((path) => fromHome(env, path)),
      readOnly: [...new Set([root, commonDir, project.home])],
      network,
      portCloser: perl ? closing(perl, secrets.ports) : [],
    },
  };
}

export const refusalFor = ({ lacks, cause, fix }: Shortfall): Stop =>
  new Stop(
    'broken',
    `The config requires a ${lacks}, and none works on this machine, so nothing was run. ${cause}`,
    fix,
  );

/** What a person should know of the protection that their commands will not have. */
export function gapIn({ policy, shortfall }: Enforcement, config: Config, secrets?: Secrets): string | undefined {
  const keys = [config.network ? '"network"' : [], config.secrets === 'hidden' ? '"secrets"' : []].flat();
  const unenforced = keys.length > 0 ? ` The config's ${keys.join(' and ')} can't be enforced.` : '';
  if (shortfall?.lacks === 'sandbox')
    return `No sandbox is available, so commands run with your own rights.${unenforced} ${shortfall.cause} ${shortfall.fix}`;
  if (shortfall)
    return `The config's "network" can't be enforced, so commands can reach any host. ${shortfall.cause} ${shortfall.fix}`;
  if (!policy && secrets) return "The config has the sandbox off, so commands can read this worker's credentials.";
  if (!policy) return unenforced ? `The config has the sandbox off.${unenforced}` : undefined;
  const isTemporalOpen = secrets && !policy.network && policy.portCloser.length === 0;
  return isTemporalOpen
    ? 'Commands can connect to Temporal\'s port. To close it takes Linux 6.7 and Perl, or "network" in the config.'
    : undefined;
}
