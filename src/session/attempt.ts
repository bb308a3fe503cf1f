import { backoff, remaining } from '../core/budget.ts';
import type { Usage, Verdict } from '../core/events.ts';
import { type Agent, agentFor, type Role } from '../core/plan/config.ts';
import { Broken } from '../core/results.ts';
import { inert, tail } from '../core/text.ts';
import type { AgentRun } from '../hosts/host.ts';
import type { AgentOrder, AgentResult } from '../jobs/agent.ts';
import { type Admitted, admit, Held, type Request } from './admission.ts';
import type { Session } from './session.ts';

/** Tries in a row that a host may fail before a run without `--watch` gives up. */
const PATIENCE = 5;

export type Brief = Request & Omit<AgentOrder, 'agent' | 'marks' | 'timeoutMs' | 'usd'>;

/** An attempt whose agent has ended. It has left a tree to judge, or else it has its verdict already. */
export type OpenAttempt = Admitted & ({ unjudged: Verdict } | Worked);

export interface Worked extends AgentResult {
  unjudged?: undefined;
  tree: string;
}

const subjectOf = ({ task, role, lane }: Request): string =>
  [task ?? { planner: 'plan', builder: 'loop', tester: 'loop', reviewer: 'close' }[role], lane?.name]
    .filter(Boolean)
    .join('/');

export const lastWords = ({ exit }: AgentRun): string => tail(inert(exit.output).trim(), 400);

function unjudgedOf(
  session: Session,
  { run, unjudged }: AgentResult,
  who: string,
  outOfTime: boolean,
): Verdict | undefined {
  const { project, goal } = session;
  if (session.signal.aborted) return STOPPED;
  if (outOfTime) return { outcome: 'interrupted', reason: "The goal's time budget ran out." };
  if (run.capped) return { outcome: 'interrupted', reason: 'Its share of the cost budget ran out.' };
  if (unjudged || run.failure === undefined) return unjudged;
  const retryAt = run.passing
    ? project.clock.now() + backoff(project.ledger.state(goal).outage?.tries ?? 0)
    : undefined;
  return { outcome: 'broken', reason: `${who} ${run.failure}.\n${run.usage ? '' : lastWords(run)}`.trim(), retryAt };
}

const STOPPED: Verdict = { outcome: 'interrupted', reason: 'The run was stopped.' };

export const unjudged = ({ signal }: Session, { reason }: Broken): Verdict =>
  signal.aborted ? STOPPED : { outcome: 'broken', reason };

function priced({ price }: Agent, usage: Usage | undefined): Usage | undefined {
  return usage && price && usage.usd === 0
    ? { ...usage, usd: (usage.inputTokens * price.input + usage.outputTokens * price.output) / 1e6 }
    : usage;
}

/** Runs an agent. The caller judges what it left, and must end the attempt. */
export async function runAgent(session: Session, brief: Brief): Promise<OpenAttempt | Held> {
  const { project, goal, emit } = session;
  const { task, limits, lane, terms: _, ...order } = brief;
  const { role, submittedTree } = order;
  const agent = (lane && session.config.agents[lane.name]) ?? agentFor(session.config, role);
  const outside = submittedTree && { host: 'outside', model: project.ledger.state(goal).leases.get(task ?? '')?.agent };
  const admitted = admit(session, brief, outside || agent);
  if (admitted instanceof Held) return admitted;
  const { id, log, prompt } = admitted;
  const { number, reserved: usd } = admitted.start;
  const subject = subjectOf(brief);
  emit({ type: 'attempt', subject, role, number });

  const left = limits ? remaining(limits.budget, project.ledger.state(goal)).ms : Infinity;
  const marks = {
    PAWL_ROLE: role,
    PAWL_GOAL: goal,
    PAWL_TASK: task ?? '',
    PAWL_ATTEMPT: `${number}`,
    PAWL_LANE: lane?.name,
  };
  const result = await session.perform(
    'agent',
    { ...order, agent, prompt, marks, usd, timeoutMs: Math.min(agent.timeout, left) },
    { log: log('agent.log'), progress: (note) => emit({ type: 'doing', subject, what: `${role}: ${note}` }) },
  );
  if (result instanceof Broken) return { ...admitted, unjudged: unjudged(session, result) };
  const { run, worker, tree = `${order.commit}^{tree}` } = result;
  const usage = priced(agent, run.usage);
  if (!submittedTree)
    session.record({ type: 'agent.exited', goal, attempt: id, ms: run.exit.durationMs, usage, worker });

  const outOfTime = run.exit.ended === 'timeout' && left < agent.timeout;
  const verdict = unjudgedOf(session, result, `The ${role} (${agent.host})`, outOfTime);
  return verdict ? { ...admitted, unjudged: verdict } : { ...admitted, ...result, unjudged: undefined, tree };
}

export const isOutage = (verdict: Verdict): boolean => verdict.outcome === 'broken' && verdict.retryAt !== undefined;

export const outOfPatience = ({ project, goal, patient }: Session): boolean =>
  !patient && (project.ledger.state(goal).outage?.tries ?? 0) >= PATIENCE;

/** Waits for the host, if `verdict` is an outage that is worth waiting for. Returns whether to try again. */
export async function waitForHost(session: Session, verdict: Verdict): Promise<boolean> {
  const { project, goal, signal, emit } = session;
  if (!isOutage(verdict) || outOfPatience(session)) return false;
  const left = () => (project.ledger.state(goal).outage?.until ?? 0) - project.clock.now();
  emit({ type: 'note', text: `The agent's host is limited or down. Trying again in ${Math.ceil(left() / 1000)} s.` });
  while (left() > 0 && !signal.aborted) await session.unpaid(() => project.clock.sleep(left(), signal));
  return !signal.aborted;
}

/** An agent that fails and leaves nothing never got to work: it is not logged in, or was given a wrong flag. */
export function didNothing({ run }: Worked, role: Role): Extract<Verdict, { reason: string }> | undefined {
  if (run.exit.code === 0 || run.usage) return undefined;
  return {
    outcome: 'broken',
    reason: `The ${role} exited ${run.exit.code} and changed nothing.\n${lastWords(run)}`.trim(),
  };
}
