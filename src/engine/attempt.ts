import { resolve } from 'node:path';
import { backoff, remaining } from '../core/budget.ts';
import type { Usage, Verdict } from '../core/events.ts';
import { type Agent, agentFor, type Role } from '../core/plan/config.ts';
import { ASK_FILE } from '../core/plan/paths.ts';
import { decode, head, inert, tail } from '../core/text.ts';
import type { AgentRun } from '../hosts/host.ts';
import { HOSTS } from '../hosts/registry.ts';
import type { Env } from '../process/env.ts';
import { writeWhole } from '../process/files.ts';
import type { Room } from '../workspace/confinement.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Admitted, admit, Held, type Request } from './admission.ts';
import { treeFrom } from './diff.ts';
import { filesPrompt } from './prompts.ts';
import type { Session } from './session.ts';

/** Tries in a row that a host may fail before a run without `--watch` gives up. */
const PATIENCE = 5;

export interface Brief extends Request {
  commands: readonly string[];
  /** What to show an agent that can't look for itself. */
  files?: readonly string[];
  /** An outside agent's work, which is judged in place of running one. */
  handed?: string;
}

export interface OpenAttempt extends Admitted {
  run: AgentRun;
  /** Set where there is nothing to judge: the host failed, the agent asked, or its diff doesn't apply. */
  unjudged?: Verdict;
}

const subjectOf = ({ task, role, lane }: Request): string =>
  [task ?? { planner: 'plan', builder: 'loop', tester: 'loop', reviewer: 'close' }[role], lane?.name]
    .filter(Boolean)
    .join('/');

export const lastWords = ({ exit }: AgentRun): string => tail(inert(exit.output).trim(), 400);

async function unjudgedOf(
  session: Session,
  workspace: Workspace,
  run: AgentRun,
  who: string,
  outOfTime: boolean,
): Promise<Verdict | undefined> {
  const { project, goal } = session;
  if (session.signal.aborted) return { outcome: 'interrupted', reason: 'The run was stopped.' };
  if (outOfTime) return { outcome: 'interrupted', reason: "The goal's time budget ran out." };
  if (run.capped) return { outcome: 'interrupted', reason: 'Its share of the cost budget ran out.' };
  if (run.diff !== undefined && run.failure === undefined) {
    const tree = await treeFrom(session, [await workspace.snapshot()], Buffer.from(run.diff), workspace.scratchIndex);
    if (typeof tree !== 'string') return { outcome: 'refused', findings: tree };
    await workspace.lay(tree);
  }
  const ask = workspace.take(ASK_FILE);
  if (ask) return { outcome: 'asked', reason: head(inert(decode(ask)).trim(), 4000) || `(${ASK_FILE} was empty)` };
  if (run.failure === undefined) return undefined;
  const retryAt = run.passing
    ? project.clock.now() + backoff(project.ledger.state(goal).outage?.tries ?? 0)
    : undefined;
  return { outcome: 'broken', reason: `${who} ${run.failure}.\n${run.usage ? '' : lastWords(run)}`.trim(), retryAt };
}

function priced({ price }: Agent, usage: Usage | undefined): Usage | undefined {
  return usage && price && usage.usd === 0
    ? { ...usage, usd: (usage.inputTokens * price.input + usage.outputTokens * price.output) / 1e6 }
    : usage;
}

function roomOf(agent: Agent, env: Env): Room {
  const { writable, readOnly } = HOSTS[agent.host].state(env);
  return {
    writable: [...writable, ...agent.state.map((path) => resolve(env.HOME ?? '/', path.replace(/^~\//, '')))],
    readOnly,
  };
}

/** Runs an agent in a prepared workspace. The caller judges what it left, and must end the attempt. */
export async function runAgent(session: Session, workspace: Workspace, brief: Brief): Promise<OpenAttempt | Held> {
  const { project, goal, emit, signal } = session;
  const { role, task, limits, handed, lane } = brief;
  const agent = (lane && session.config.agents[lane.name]) ?? agentFor(session.config, role);
  const admitted = admit(
    session,
    brief,
    handed ? { host: 'outside', model: project.ledger.state(goal).leases.get(task ?? '')?.agent } : agent,
  );
  if (admitted instanceof Held) return admitted;
  const { id, log } = admitted;
  const { number, reserved } = admitted.start;
  const subject = subjectOf(brief);
  emit({ type: 'attempt', subject, role, number });

  const timeoutMs = Math.min(
    agent.timeout,
    limits ? remaining(limits.budget, project.ledger.state(goal)).ms : Infinity,
  );
  const marks = {
    PAWL_ROLE: role,
    PAWL_GOAL: goal,
    PAWL_TASK: task ?? '',
    PAWL_ATTEMPT: `${number}`,
    PAWL_LANE: lane?.name,
  };
  const host = HOSTS[agent.host];
  if (handed) await workspace.lay(handed);
  const run: AgentRun = handed
    ? { exit: { ended: 'exit', code: 0, durationMs: 0, output: '' }, reply: '' }
    : await host.run({
        ...{
          agent,
          role,
          timeoutMs,
          signal,
          env: project.env,
          prompt: admitted.prompt,
          commands: brief.commands,
          usd: reserved,
        },
        cwd: workspace.root,
        sandboxed: workspace.sandbox !== 'none',
        files: async () => filesPrompt(project.git, await workspace.snapshot(), brief.files ?? []),
        start: ({ env, ...command }) =>
          workspace.start(
            {
              ...command,
              env: { ...workspace.environment('agent'), ...env, ...marks },
              timeoutMs,
              log: log('agent.log'),
            },
            roomOf(agent, project.env),
          ),
        progress: (note) => emit({ type: 'doing', subject, what: `${role}: ${note}` }),
      });
  if (run.diff !== undefined) writeWhole(log('agent.log'), run.reply);
  if (!handed)
    session.record({
      type: 'agent.exited',
      goal,
      attempt: id,
      ms: run.exit.durationMs,
      usage: priced(agent, run.usage),
    });

  const outOfTime = run.exit.ended === 'timeout' && timeoutMs < agent.timeout;
  return {
    ...admitted,
    run,
    unjudged: await unjudgedOf(session, workspace, run, `The ${role} (${agent.host})`, outOfTime),
  };
}

export const isOutage = (verdict: Verdict): boolean => verdict.outcome === 'broken' && verdict.retryAt !== undefined;

export const outOfPatience = ({ project, goal, patient }: Session): boolean =>
  !patient && (project.ledger.state(goal).outage?.tries ?? 0) >= PATIENCE;

/** Waits for the host, if `verdict` is an outage that is worth waiting for. Returns whether to try again. */
export async function outlast(session: Session, verdict: Verdict): Promise<boolean> {
  const { project, goal, signal, emit } = session;
  if (!isOutage(verdict) || outOfPatience(session)) return false;
  const left = () => (project.ledger.state(goal).outage?.until ?? 0) - project.clock.now();
  emit({ type: 'note', text: `The agent's host is limited or down. Trying again in ${Math.ceil(left() / 1000)} s.` });
  while (left() > 0 && !signal.aborted) await session.unpaid(() => project.clock.sleep(left(), signal));
  return !signal.aborted;
}

/** An agent that fails and leaves nothing never got to work: it is not logged in, or was given a wrong flag. */
export function didNothing({ run }: OpenAttempt, role: Role): Extract<Verdict, { reason: string }> | undefined {
  if (run.exit.code === 0 || run.usage) return undefined;
  return {
    outcome: 'broken',
    reason: `The ${role} exited ${run.exit.code} and changed nothing.\n${lastWords(run)}`.trim(),
  };
}
