import { excerpt } from '../../analysis/excerpt.ts';
import { placeOf } from '../../core/finding.ts';
import { hashOf } from '../../core/hash.ts';
import { isBroken } from '../../core/outcome.ts';
import { type Agent, agentFor, type Config, hasReviewer, type Role } from '../../core/plan/config.ts';
import { fails } from '../../core/results.ts';
import { Stop } from '../../core/stop.ts';
import { treeOf } from '../../git/trees.ts';
import { HOSTS } from '../../hosts/registry.ts';
import { temporaryName, withWorkspaces } from '../../jobs/pool.ts';
import { JOBS } from '../../jobs/registry.ts';
import type { Diagnosis } from '../../outputs/upkeep.ts';
import { which } from '../../process/env.ts';
import { readConfig } from '../../project/plan-files.ts';
import type { Progress } from '../../project/progress.ts';
import { headOf, type Project } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';
import { uselessBecause } from '../../session/baseline.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { verify } from '../verify/verify.ts';
import { wiringOf } from './install.ts';
import { sandboxShortfall, tryHost, trySandbox } from './trials.ts';

function failed(name: string, { message, fix, problems: [first] }: Stop): Diagnosis {
  return {
    name,
    status: 'fail',
    message: first ? `${placeOf(first)}: ${first.message}` : message,
    fix: first?.fix ?? fix,
  };
}

async function gitVersion({ git }: Project): Promise<Diagnosis> {
  const message = await git.version();
  return (await git.isAtLeast('2.32'))
    ? { name: 'git', status: 'ok', message }
    : { name: 'git', status: 'fail', message, fix: 'Install git 2.32 or later.' };
}

/** `workspace` is undefined where none could be had, and then no host is started. */
async function agents({ env }: Project, config: Config, workspace?: Workspace): Promise<Diagnosis[]> {
  const roles: Role[] = ['planner', 'tester', 'builder', ...(hasReviewer(config) ? (['reviewer'] as const) : [])];
  const tried = new Map<string, Omit<Diagnosis, 'name'>>();
  const diagnoseAgent = async (agent: Agent): Promise<Omit<Diagnosis, 'name'>> => {
    const trouble = HOSTS[agent.host].diagnose(agent, env);
    if (trouble) return { status: 'fail', ...trouble };
    return workspace ? tryHost(workspace, agent) : { status: 'ok', message: agent.run ?? agent.host };
  };
  const found: Diagnosis[] = [];
  for (const name of roles) {
    const agent = agentFor(config, name);
    const diagnosis = tried.get(hashOf(agent)) ?? (await diagnoseAgent(agent));
    tried.set(hashOf(agent), diagnosis);
    found.push({ name, ...diagnosis });
  }
  return found;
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

async function suite(workspace: Workspace, config: Config, commit: string): Promise<Diagnosis> {
  const tree = await treeOf(workspace.settings.repository.git, commit);
  const run = await JOBS.suite.run({ workspace, config, progress() {} }, { commit, tree, baseline: 'first' });
  const name = 'suite';
  const fix =
    'Commit or install what is missing, list ignored files that it needs in .worktreeinclude, or correct "test" or "setup".';
  if (isBroken(run)) return { name, status: 'fail', message: run.reason, fix };
  const useless = uselessBecause(run, undefined);
  if (useless) return { name, status: 'fail', message: useless, fix };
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

function tryInWorktree(
  project: Project,
  config: Config,
  commit: string,
  shortfall: Diagnosis | undefined,
  signal: AbortSignal,
): Promise<Diagnosis[] | Stop> {
  const notes: string[] = [];
  const emit = (progress: Progress) => progress.type === 'note' && !shortfall && notes.push(progress.text);
  return withWorkspaces(
    project,
    { name: temporaryName('doctor'), config, installed: commit },
    { signal, emit },
    (pool) =>
      pool.use(async (workspace) => {
        await workspace.checkOut(commit);
        const setUp = [
          ...(await agents(project, config, workspace)),
          ...chats(project),
          shortfall ?? (await trySandbox(workspace)),
        ];
        const ran = await suite(workspace, config, commit);
        const obstacles = [...new Set(notes)].map(
          (message): Diagnosis => ({ name: 'sandbox', status: 'warn', message }),
        );
        return [...setUp, ran, ...obstacles];
      }),
  );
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
  found.push({ name: 'config', status: 'ok', message: `test: ${config.test}` });
  const shortfall = await sandboxShortfall(project, config);
  const tried = head instanceof Stop ? head : await tryInWorktree(project, config, head, shortfall, signal);
  if (!(tried instanceof Stop)) return [...found, ...tried];
  const untried = head instanceof Stop ? [] : [failed('suite', tried)];
  return [
    ...found,
    ...(await agents(project, config)),
    ...chats(project),
    ...(shortfall ? [shortfall] : []),
    ...untried,
  ];
}
