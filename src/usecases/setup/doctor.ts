import { placeOf } from '../../core/finding.ts';
import { isBroken } from '../../core/outcome.ts';
import { agentFor, type Config, hasReviewer, type Role } from '../../core/plan/config.ts';
import { fails } from '../../core/results.ts';
import { Stop } from '../../core/stop.ts';
import { count } from '../../core/text.ts';
import { excerpt } from '../../gates/analysis/excerpt.ts';
import { treeOf } from '../../git/trees.ts';
import { HOSTS } from '../../hosts/registry.ts';
import { GET_A_SANDBOX, temporaryName, withWorkspaces } from '../../jobs/pool.ts';
import { runSuite } from '../../jobs/run-commands.ts';
import type { Diagnosis } from '../../outputs/upkeep.ts';
import { which } from '../../process/env.ts';
import { findSandbox } from '../../process/sandbox.ts';
import { readConfig } from '../../project/plan-files.ts';
import { headOf, type Project } from '../../project/project.ts';
import { verify } from '../verify/verify.ts';
import { wiringOf } from './install.ts';

function failed(name: string, { message, fix, problems: [first] }: Stop): Diagnosis {
  return {
    name,
    status: 'fail',
    message: first ? `${placeOf(first)}: ${first.message}` : message,
    fix: first?.fix ?? fix,
  };
}

async function gitVersion({ git }: Project): Promise<Diagnosis> {
  const message = await git.run(['--version']);
  const [major = 0, minor = 0] = message.match(/\d+/g)?.map(Number) ?? [];
  return major * 1000 + minor >= 2032
    ? { name: 'git', status: 'ok', message }
    : { name: 'git', status: 'fail', message, fix: 'Install git 2.32 or later.' };
}

function agents({ env }: Project, config: Config): Diagnosis[] {
  const roles: Role[] = ['planner', 'tester', 'builder', ...(hasReviewer(config) ? (['reviewer'] as const) : [])];
  return roles.map((name) => {
    const agent = agentFor(config, name);
    const trouble = HOSTS[agent.host].diagnose(agent, env);
    if (trouble) return { name, status: 'fail', ...trouble };
    const fix = HOSTS[agent.host].login?.(env);
    return fix
      ? { name, status: 'warn', message: `${agent.host} shows no sign of a login.`, fix }
      : { name, status: 'ok', message: agent.run ?? agent.host };
  });
}

/** Each chat that is installed, and how pawl is wired into it. */
function chats({ env }: Project): Diagnosis[] {
  return (['claude', 'codex', 'opencode'] as const).flatMap((name): Diagnosis | [] => {
    const wiring = wiringOf(env, name);
    if (wiring === 'outdated')
      return {
        name,
        status: 'warn',
        message: "pawl's hooks there are edited, or run another pawl.",
        fix: `pawl install ${name}`,
      };
    const message =
      wiring === 'none' ? `installed; to use pawl from its chat: pawl install ${name}` : 'pawl is wired in';
    return which(name, env) ? { name, status: 'ok', message } : [];
  });
}

function sandbox({ env }: Project, config: Config): Diagnosis {
  const name = 'sandbox';
  const message = config.sandbox === 'off' ? 'switched off in the config' : findSandbox(env)?.name;
  if (message) return { name, status: 'ok', message };
  return {
    name,
    status: config.sandbox === 'require' ? 'fail' : 'warn',
    message: 'none works on this machine',
    fix: GET_A_SANDBOX,
  };
}

async function suite(project: Project, config: Config, commit: string, signal: AbortSignal): Promise<Diagnosis> {
  const target = { commit, tree: await treeOf(project.git, commit), changes: [] };
  const run = await withWorkspaces(
    project,
    { name: temporaryName('doctor'), config, installed: commit },
    { signal, emit() {} },
    (pool) => pool.use((workspace) => runSuite(workspace, config, target)),
  );
  if (run instanceof Stop) return failed('suite', run);
  const name = 'suite';
  const fix =
    'Commit or install what is missing, list ignored files that it needs in .worktreeinclude, or correct "test" or "setup".';
  if (isBroken(run)) return { name, status: 'fail', message: run.reason, fix };
  if (run.runners.length === 0 && run.record.exitCode !== 0) {
    return {
      name,
      status: 'fail',
      message: `\`${config.test}\` exits ${run.record.exitCode} in a worktree.\n${excerpt(run.output, 'end')}`,
      fix,
    };
  }
  if (run.runners.length === 0) {
    const message = 'No runner was recognised, so only the exit code counts. That proof is weaker.';
    return {
      name,
      status: 'warn',
      message,
      fix: 'Have it print TAP, or write JUnit XML and set "junit" in the config.',
    };
  }
  const failing = run.tests.filter(fails);
  const message = `${count(run.tests.length, 'test')} under ${run.runners.join(', ')} in a worktree, ${failing.length} failing`;
  return failing.length > 0
    ? { name, status: 'warn', message: `${message}\n${excerpt(failing[0]?.message)}`, fix }
    : { name, status: 'ok', message };
}

/** Looks at everything that a run depends on, and runs the suite in a worktree as a run would. */
export async function diagnose(project: Project, signal: AbortSignal): Promise<Diagnosis[]> {
  const [config, head, { problems, events }] = [readConfig(project.root), await headOf(project), await verify(project)];
  const found: Diagnosis[] = [
    await gitVersion(project),
    problems[0]
      ? { name: 'ledger', status: 'fail', ...problems[0] }
      : { name: 'ledger', status: 'ok', message: count(events, 'event') },
  ];
  if (head instanceof Stop) found.push(failed('commit', head));
  if (config instanceof Stop) return [...found, failed('config', config)];
  found.push(
    { name: 'config', status: 'ok', message: `test: ${config.test}` },
    ...agents(project, config),
    ...chats(project),
    sandbox(project, config),
  );
  return head instanceof Stop ? found : [...found, await suite(project, config, head, signal)];
}
