// Turns the config's `sandbox`, `secrets`, `readable` and `network` into what this machine can enforce.

import { existsSync } from 'node:fs';
import type { Config } from '../core/plan/config.ts';
import { Stop } from '../core/stop.ts';
import { harmlessSettings, holdsCredential, pathSetting, settingsOf } from '../git/settings.ts';
import { HOSTS } from '../hosts/registry.ts';
import { cacheHome } from '../process/env.ts';
import { findSandbox } from '../process/sandbox/find.ts';
import { landlock, portCloser } from '../process/sandbox/landlock.ts';
import type { NoSandbox, Sandbox } from '../process/sandbox/sandbox.ts';
import type { Project } from '../project/project.ts';
import type { SandboxPolicy } from '../workspace/confinement.ts';
import { credentialStores, fromHome } from '../workspace/credential-stores.ts';
import { daemonRegistries } from '../workspace/daemons.ts';
import type { ExperimentPolicy } from '../workspace/workspace.ts';

/** What the process has and no command may. */
export interface Secrets {
  variables: RegExp;
  paths: string[];
  ports: number[];
}

/** What falls short of the config, with its cause and its cure. */
export interface SandboxShortfall extends NoSandbox {
  lacks: 'sandbox' | 'closed network';
}

export interface Enforcement {
  policy?: SandboxPolicy;
  shortfall?: SandboxShortfall;
}

function privateKeys({ env, git }: Project, { sign }: Config): string[] {
  const gitKey = pathSetting(git, 'user.signingkey');
  const named = [gitKey?.startsWith('/') ? gitKey : [], sign ? fromHome(env, sign.key) : []].flat();
  return [
    ...['.ssh', '.gnupg', '.pgpass'].map((name) => fromHome(env, name)),
    ...named.flatMap((key) => [key, key.replace(/\.pub$/, '')]),
  ];
}

/** What every sandbox keeps from a command, whatever the config says. */
function leastPolicy(sandbox: Sandbox, project: Project, config: Config, secrets?: Secrets): SandboxPolicy {
  const { env, stateDir, root, commonDir } = project;
  return {
    sandbox,
    hidden: [stateDir, cacheHome(env), ...privateKeys(project, config), ...(secrets?.paths ?? [])],
    daemons: daemonRegistries(env, root),
    readable: (config.readable ?? []).map((path) => fromHome(env, path)),
    readOnly: [...new Set([root, commonDir, project.home])],
    portCloser: [],
  };
}

/** What `secrets: hidden` adds. */
async function hiddenStores({ env, root, git }: Project): Promise<Pick<SandboxPolicy, 'credentials' | 'gitSettings'>> {
  const settings = await settingsOf(git);
  const logins = Object.values(HOSTS).flatMap((host) => host.state(env).logins ?? []);
  const hidesUsersOwn = settings.some((setting) => holdsCredential(setting) && /^(system|global)$/.test(setting.scope));
  return {
    credentials: [...credentialStores(env, root, settings), ...logins.filter((path) => existsSync(path))],
    gitSettings: hidesUsersOwn ? harmlessSettings(settings) : undefined,
  };
}

export async function enforcementFor(project: Project, config: Config, secrets?: Secrets): Promise<Enforcement> {
  if (config.sandbox === 'off') return {};
  const sandbox = findSandbox(project.env);
  if ('cause' in sandbox) return { shortfall: { lacks: 'sandbox', ...sandbox } };
  const trouble = config.network && sandbox.networkTrouble();
  const network =
    config.network && !trouble ? { allowed: config.network, closedPorts: secrets?.ports ?? [] } : undefined;
  return {
    shortfall: trouble && { lacks: 'closed network', ...trouble },
    policy: {
      ...leastPolicy(sandbox, project, config, secrets),
      ...(config.secrets === 'hidden' ? await hiddenStores(project) : {}),
      network,
      portCloser: secrets && !network ? portCloser(project.env, secrets.ports) : [],
    },
  };
}

/**
 * Where code that pawl has altered may run. It can do what neither the project nor its tests ever would, such as delete the
 * folder that a function was given, so it is confined even where the project's own commands are not.
 */
export async function experimentPolicy(
  project: Project,
  config: Config,
  { policy }: Enforcement,
  secrets?: Secrets,
): Promise<ExperimentPolicy> {
  // A variable, and no key of the config: that is committed, and would speak for every machine that has a clone.
  if (policy || /^(1|true|yes)$/i.test(project.env.PAWL_DISPOSABLE ?? '')) return { policy };
  const preferred = findSandbox(project.env);
  const sandbox = 'cause' in preferred ? landlock(project.env) : preferred;
  if (!('cause' in sandbox)) return { policy: leastPolicy(sandbox, project, config, secrets) };
  const causes = [preferred, sandbox].flatMap((one) => ('cause' in one ? one.cause : []));
  return { refusal: `Nothing on this machine can confine code that pawl has altered. ${causes.join(' ')}` };
}

export const refusalFor = ({ lacks, cause, fix }: SandboxShortfall): Stop =>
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
