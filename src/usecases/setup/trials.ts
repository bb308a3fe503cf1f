// The checks of `doctor` that start something: a trivial command in the sandbox, and each host.

import { excerpt } from '../../analysis/excerpt.ts';
import type { Agent, Config } from '../../core/plan/config.ts';
import { isOpenCode2 } from '../../hosts/opencode.ts';
import { versionIn } from '../../hosts/program.ts';
import { HOSTS } from '../../hosts/registry.ts';
import { mountsOf } from '../../jobs/agent.ts';
import { enforcementFor } from '../../jobs/sandbox-policy.ts';
import type { Diagnosis } from '../../outputs/upkeep.ts';
import { type Env, which } from '../../process/env.ts';
import { outputOf } from '../../process/execute.ts';
import { realPaths } from '../../process/sandbox/sandbox.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import type { SandboxPolicy } from '../../workspace/confinement.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const TRIAL_MS = 60_000;

const isOlder = (version: string, least: string): boolean => version.localeCompare(least, 'en', { numeric: true }) < 0;

function describe({ sandbox, network, credentials }: SandboxPolicy): string {
  const hosts = network ? `${count(network.allowed.length, 'host')} allowed` : 'network open';
  const secrets = credentials ? `${count(credentials.length, 'credential store')} hidden` : 'secrets readable';
  return `${sandbox.name}, ${hosts}, ${secrets}`;
}

/** What falls short of the config, if anything does. */
export async function sandboxShortfall(project: Project, config: Config): Promise<Diagnosis | undefined> {
  const { shortfall } = await enforcementFor(project, config);
  if (!shortfall) return undefined;
  const message = `no ${shortfall.lacks} works on this machine. ${shortfall.cause}`;
  return { name: 'sandbox', status: config.sandbox === 'require' ? 'fail' : 'warn', message, fix: shortfall.fix };
}

/** Runs a trivial command in the sandbox, and sees whether it finds the same Node as the user does. */
export async function trySandbox(workspace: Workspace): Promise<Diagnosis> {
  const { policy, env } = workspace.settings;
  const name = 'sandbox';
  if (!policy) return { name, status: 'ok', message: 'switched off in the config' };
  const exit = await workspace.shell('command -v node || true', { timeoutMs: TRIAL_MS, env });
  if (exit.code !== 0) {
    const message = `${policy.sandbox.name} can't run a command: ${excerpt(exit.output, 'end')}`;
    return { name, status: 'fail', message, fix: 'Mend what it names, or set "sandbox: off" in the config.' };
  }
  const [outside, inside] = [which('node', env) ?? '', exit.stdout.trim()].map((path) => realPaths([path])[0]);
  if (inside === outside) return { name, status: 'ok', message: describe(policy) };
  const message = `Your Node, ${outside}, is hidden in the sandbox, where commands find ${inside ?? 'none'}.`;
  return {
    name,
    status: 'fail',
    message,
    fix: 'Install Node elsewhere, or list its folder under "readable" in the config.',
  };
}

/** Claude Code exits at once when root asks it to bypass its checks, unless it is told of a sandbox. */
const isRootBypass = ({ host, permissions }: Agent, { IS_SANDBOX }: Env): boolean =>
  host === 'claude' && permissions === 'bypass' && process.getuid?.() === 0 && IS_SANDBOX !== '1';

/** Starts a host as a run would, but only to ask for its version. No model is called. */
export async function tryHost(workspace: Workspace, agent: Agent): Promise<Omit<Diagnosis, 'name'>> {
  const { env, policy } = workspace.settings;
  const { version, login } = HOSTS[agent.host];
  if (!policy && isRootBypass(agent, env))
    return {
      status: 'fail',
      message: 'Claude Code refuses "permissions: bypass" to root, outside a sandbox.',
      fix: 'Run pawl as another user or with its sandbox. In a container, set IS_SANDBOX=1.',
    };
  if (!version) return { status: 'ok', message: agent.run ?? agent.host };
  const exit = await workspace.start({ argv: version.argv(agent), env, timeoutMs: TRIAL_MS }, mountsOf(agent, env));
  if (exit.code !== 0) {
    const message = `${agent.host} doesn't start${policy ? ' in the sandbox' : ''}: ${excerpt(outputOf(exit, 2000), 'end')}`;
    return { status: 'fail', message, fix: version.update };
  }
  const found = versionIn(exit.stdout);
  const named = [agent.run ?? agent.host, found ?? []].flat().join(' ');
  if (found && isOlder(found, version.least))
    return {
      status: 'warn',
      message: `${named} is older than ${version.least}, and may lack flags that pawl uses.`,
      fix: version.update,
    };
  const fix = login?.(env);
  if (fix) return { status: 'warn', message: `${named} shows no sign of a login.`, fix };
  const standalone =
    agent.host === 'opencode' && isOpenCode2(exit.stdout)
      ? ', run with --standalone so that its tools stay in the sandbox'
      : '';
  return { status: 'ok', message: named + standalone };
}
