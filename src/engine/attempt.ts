import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { remaining } from '../core/budget.ts';
import type { Event, Verdict } from '../core/events.ts';
import { sha256 } from '../core/hash.ts';
import { agentFor, type Role } from '../core/plan/config.ts';
import type { Budget } from '../core/plan/intake.ts';
import { ASK_FILE } from '../core/plan/paths.ts';
import { nextAttemptNumber } from '../core/state.ts';
import { decode, head, inert, tail } from '../core/text.ts';
import type { AgentRun } from '../hosts/host.ts';
import { HOSTS } from '../hosts/registry.ts';
import { writeWhole } from '../process/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { logDir } from './project.ts';
import type { Session } from './session.ts';

export interface Brief {
  role: Role;
  task: string | null;
  terms: string;
  prompt: string;
  /** Left out for a review, which finishes work that the budget has already paid for. */
  budget?: Budget;
  commands: readonly string[];
}

export interface OpenAttempt {
  id: string;
  secret: string;
  run: AgentRun;
  /** Set where there is nothing to judge: the host failed, or the agent asked. */
  unjudged?: Extract<Verdict, { reason: string }>;
  /** The path of one of this attempt's logs. */
  log(name: string): string;
  end(verdict: Verdict & { patch?: string }, ...along: Event[]): void;
}

export const subjectOf = ({ task, role }: Pick<Brief, 'task' | 'role'>): string =>
  task ?? (role === 'planner' ? 'plan' : 'close');

export const lastWords = ({ exit }: AgentRun): string => tail(inert(exit.output).trim(), 400);

/** Runs an agent in a prepared workspace. The caller judges what it left, and must end the attempt. */
export async function runAgent(session: Session, workspace: Workspace, brief: Brief): Promise<OpenAttempt> {
  const { project, goal, emit } = session;
  const { role, task, terms, prompt } = brief;
  const agent = agentFor(session.config, role);
  const state = project.ledger.state(goal);
  const number = nextAttemptNumber(state, task, role);
  const id = task === null ? `${role}-${number}` : `${task}/${role}-${number}`;
  const secret = randomUUID();
  const subject = subjectOf(brief);
  const log = (name: string) => join(logDir(project, goal, id), name);
  const { host, model } = agent;
  const stored = { seal: sha256(secret), prompt: project.objects.put(prompt) };
  session.record({ type: 'attempt.started', goal, attempt: id, task, role, number, host, model, terms, ...stored });
  writeWhole(log('prompt.md'), prompt);
  emit({ type: 'attempt', subject, role, number });

  const left = brief.budget && remaining(brief.budget, state);
  const timeoutMs = Math.min(agent.timeout, left?.ms ?? Infinity);
  const marks = { PAWL_ROLE: role, PAWL_GOAL: goal, PAWL_TASK: task ?? '', PAWL_ATTEMPT: `${number}` };
  const run = await HOSTS[host].run({
    agent,
    role,
    prompt,
    commands: brief.commands,
    sandboxed: workspace.sandbox !== 'none',
    usd: left?.usd,
    start: ({ env, ...command }) =>
      workspace.start(
        {
          ...command,
          env: { ...workspace.environment('agent'), ...env, ...marks },
          timeoutMs,
          log: log('agent.log'),
        },
        HOSTS[host].state(project.env),
      ),
    progress: (note) => emit({ type: 'doing', subject, what: `${role}: ${note}` }),
  });
  session.record({ type: 'agent.exited', goal, attempt: id, ms: run.exit.durationMs, usage: run.usage });

  const unjudged = (): OpenAttempt['unjudged'] => {
    const outOfTime = run.exit.ended === 'timeout' && timeoutMs < agent.timeout;
    if (session.signal.aborted) return { outcome: 'interrupted', reason: 'The run was stopped.' };
    if (outOfTime) return { outcome: 'interrupted', reason: "The goal's time budget ran out." };
    const ask = workspace.take(ASK_FILE);
    if (ask) return { outcome: 'asked', reason: head(inert(decode(ask)).trim(), 4000) || `(${ASK_FILE} was empty)` };
    if (run.failure === undefined) return undefined;
    return {
      outcome: 'broken',
      reason: `The ${role} (${host}) ${run.failure}.\n${run.usage ? '' : lastWords(run)}`.trim(),
    };
  };
  return {
    id,
    secret,
    run,
    unjudged: unjudged(),
    log,
    end: (verdict, ...along) => session.record(...along, { type: 'attempt.ended', goal, attempt: id, ...verdict }),
  };
}

/** An agent that fails and leaves nothing never got to work: it is not logged in, or was given a wrong flag. */
export function didNothing({ run }: OpenAttempt, role: Role): Extract<Verdict, { reason: string }> | undefined {
  if (run.exit.code === 0 || run.usage) return undefined;
  return {
    outcome: 'broken',
    reason: `The ${role} exited ${run.exit.code} and changed nothing.\n${lastWords(run)}`.trim(),
  };
}
