import { remaining } from '../core/budget.ts';
import type { Usage } from '../core/events.ts';
import { type Broken, broken, interrupted, isBroken, RUN_STOPPED, type Verdict } from '../core/outcome.ts';
import { type Agent, agentFor, type Config, type Role } from '../core/plan/config.ts';
import { Stop } from '../core/stop.ts';
import { inert, tail } from '../core/text.ts';
import { patchBetween } from '../git/trees.ts';
import type { AgentRun } from '../hosts/host.ts';
import type { Outage } from '../hosts/outage.ts';
import { HOSTS } from '../hosts/registry.ts';
import type { AgentCall, AgentOrder, AgentResult } from '../jobs/agent.ts';
import type { Project } from '../project/project.ts';
import type { AttemptRequest } from './admission.ts';
import type { OpenAttempt } from './attempt.ts';
import { retryAfter } from './outage.ts';
import type { Session } from './session.ts';

/** The worktree that an agent is to work in. The rest of its order comes from its attempt. */
export interface AgentSetting extends Pick<AgentOrder, 'start' | 'setApart'> {
  call?: Omit<AgentCall, 'prompt' | 'marks' | 'timeoutMs' | 'usd'>;
}

/** What an agent left to be judged. */
export type AgentWork = AgentResult & { tree: string };

export const agentOf = ({ config }: Session, role: Role, lane?: string): Agent =>
  (lane === undefined ? undefined : config.agents[lane]) ?? agentFor(config, role);

const SUBJECTS: Record<Role, string> = { planner: 'plan', builder: 'loop', tester: 'loop', reviewer: 'close' };

const subjectOf = ({ task, role, lane }: AttemptRequest): string =>
  [task ?? SUBJECTS[role], lane?.name].filter(Boolean).join('/');

export const lastWords = ({ exit }: AgentRun): string => tail(inert(exit.output).trim(), 400);

export function priced({ price }: Agent, usage: Usage | undefined): Usage | undefined {
  return usage && price && usage.usd === 0
    ? { ...usage, usd: (usage.inputTokens * price.input + usage.outputTokens * price.output) / 1e6 }
    : usage;
}

async function hostFailure(session: Session, who: string, run: AgentRun): Promise<Broken> {
  const told = [`${who} ${run.failure}.`, run.usage ? [] : lastWords(run), run.exit.obstacles ?? []];
  const failed = broken(told.flat().join('\n').trim());
  return run.outage ? { ...failed, ...(await retryAfter(session, run.outage)) } : failed;
}

/** Of two hosts that are both out, the one that is back first counts. */
const sooner = (a: Outage, b: Outage): Outage => ((a.resetsAt ?? 0) <= (b.resetsAt ?? 0) ? a : b);

/** Runs an agent, and then its fallback if its host is limited or down. */
async function runWithFallback(
  session: Session,
  agent: Agent,
  runAs: (agent: Agent) => Promise<AgentResult | Broken>,
): Promise<AgentResult | Broken> {
  const first = await runAs(agent);
  const fallback = agent.fallback === undefined ? undefined : session.config.agents[agent.fallback];
  if (isBroken(first) || !first.run.outage || !fallback || session.signal.aborted) return first;
  session.emit({ type: 'note', text: `${agent.host} is limited or down, so the agent "${agent.fallback}" stands in.` });
  const second = await runAs(fallback);
  if (isBroken(second) || second.run.failure === undefined) return second;
  return { ...first, run: { ...first.run, outage: sooner(first.run.outage, second.run.outage ?? first.run.outage) } };
}

/** Runs an attempt's agent. Returns what it left, or the verdict where there is nothing to judge. */
export async function runAgent(
  session: Session,
  { id, start, request, prompt, log, keepPatch }: OpenAttempt,
  setting: AgentSetting,
  /** The tree that the attempt's patch is made from, where work that is not judged is to be kept. */
  origin?: string,
): Promise<AgentWork | Verdict> {
  const { goal, emit } = session;
  const { role, task, limits, lane } = request;
  const agent = agentOf(session, role, lane?.name);
  const subject = subjectOf(request);
  emit({ type: 'attempt', subject, role, number: start.number });

  const msLeft = limits ? remaining(limits.budget, await session.state()).ms : Infinity;
  const marks = {
    PAWL_ROLE: role,
    PAWL_GOAL: goal,
    PAWL_TASK: task ?? '',
    PAWL_ATTEMPT: `${start.number}`,
    PAWL_LANE: lane?.name,
  };
  const result = await runWithFallback(session, agent, async (one) => {
    const timeoutMs = Math.min(one.timeout, msLeft);
    const call = setting.call && { ...setting.call, prompt, marks, timeoutMs, usd: start.reserved };
    const ran = await session.perform(
      'agent',
      { ...setting, agent: one, role, call },
      { log: log('agent.log'), progress: (note) => emit({ type: 'doing', subject, what: `${role}: ${note}` }) },
    );
    if (isBroken(ran) || !call) return ran;
    const { run, worker, conversation } = ran;
    await session.record({
      type: 'agent.exited',
      goal,
      attempt: id,
      ms: run.exit.durationMs,
      usage: priced(one, run.usage),
      worker,
      conversation,
    });
    return ran;
  });
  if (isBroken(result)) return result;
  const { run, verdict, tree = `${setting.start.commit}^{tree}` } = result;

  const isUnjudged = verdict !== undefined || run.failure !== undefined || run.capped || session.signal.aborted;
  if (isUnjudged && origin !== undefined && result.tree !== undefined)
    await keepPatch(await patchBetween(session.project.git, origin, result.tree));

  if (session.signal.aborted) return interrupted(RUN_STOPPED);
  if (run.exit.ended === 'timeout' && msLeft < agent.timeout) return interrupted("The goal's time budget ran out.");
  if (run.capped) return interrupted('Its share of the cost budget ran out.');
  if (verdict) return verdict;
  return run.failure === undefined ? { ...result, tree } : hostFailure(session, `The ${role} (${agent.host})`, run);
}

/** An agent that fails and leaves nothing never got to work: it is not logged in, or was given a wrong flag. */
export function didNothing({ run }: AgentWork, role: Role): Broken | undefined {
  if (run.exit.code === 0 || run.usage) return undefined;
  return broken(
    `The ${role} exited ${run.exit.code} and changed nothing.\n${[lastWords(run), ...(run.exit.obstacles ?? [])].join('\n')}`.trim(),
  );
}

/** Hosts that are plainly absent. A `command` may be something that only a worktree has, so it is left to fail there. */
export function missingHost({ env }: Project, config: Config, roles: readonly Role[]): Stop | undefined {
  const agents = roles.map((role) => agentFor(config, role)).filter(({ host }) => host !== 'command');
  const [trouble] = agents.flatMap((agent) => HOSTS[agent.host].diagnose(agent, env) ?? []);
  return trouble && new Stop('broken', trouble.message, trouble.fix);
}
