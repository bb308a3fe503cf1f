import * as z from 'zod';
import { GATE_IDS } from '../core/finding.ts';
import { budget, criteria, findings, flag, grant, number, problem, route, text, texts } from './parts.ts';

const health = z.enum(['healthy', 'failing', 'stale', 'unknown']);
const taskState = z.enum(['landed', 'running', 'claimed', 'ready', 'pending', 'waiting', 'broken', 'held', 'blocked']);

const selection = z.object({
  metric: text,
  passed: flag,
  lanes: z.array(z.object({ lane: text, outcome: text, diff: text })),
});

export const widening = z.object({
  files: texts,
  packages: texts,
  gates: z.array(z.enum(GATE_IDS)),
  attempts: number.optional(),
  widenScope: flag.optional(),
  offer: text.optional().describe('Tells this wait from a later one for the same thing.'),
});

const task = z.object({
  id: text,
  title: text,
  state: z.enum([...taskState.options, ...health.options]).describe("A monitor's is its health, unless it is stuck."),
  lease: z.object({ agent: text.optional(), worktree: text, expires: text }).optional().describe('Who has claimed it.'),
  attempts: number.describe("The tester's and the builder's attempts that reached a verdict or asked."),
  refusals: number.describe('How many of those were refused.'),
  findings: findings.describe('Those of its latest refusal.'),
  warnings: findings.describe('The findings that it landed with.'),
  review: text.optional().describe('What the reviewer said of the change that landed.'),
  criteria: criteria.describe('As they landed, or as its latest attempt left them.'),
  reason: text.optional(),
  fix: text.optional(),
  widening: widening.optional().describe('What `pawl allow` could give it, while it waits.'),
  commit: text.optional(),
  selection: selection
    .optional()
    .describe('Its latest round of lanes. That some lane cleared the gates is pass@N, and not that it repeats.'),
  log: text.optional().describe("The folder with the latest attempt's prompt and output."),
});

const need = z
  .object({
    kind: z
      .enum(['approval', 'answer', 'confirm', 'run', 'look'])
      .describe('`run` is work that waits only for a run. `look` is all else that stands in the way.'),
    goal: text,
    task: text.optional(),
    text,
    fix: text.describe('The next step.'),
    offer: z.object({ widening, words: text }).optional().describe('What `pawl allow` could give the task.'),
    attempt: text.optional().describe('The attempt that led to it, which tells one question from a later one.'),
    offersRun: flag.optional().describe('Whether its next step is, or ends in, `pawl run`.'),
  })
  .describe('Something that only a person can do.');

export const status = z.object({
  goal: text,
  title: text.optional(),
  state: z.enum(['unapproved', 'ready', 'running', 'watching', 'paused', 'waiting', 'refused', 'broken', 'done']),
  reason: text,
  fix: text.optional(),
  grant,
  branch: text,
  onBranch: flag.describe('Whether what has landed is on the branch in this clone.'),
  merged: flag.describe('Whether what has landed is in a default branch or the current one.'),
  base: text.nullable(),
  tip: text.nullable(),
  unproven: texts.describe("The heads of a person's commits on the branch."),
  changed: texts,
  cutOff: flag.describe('Whether a run died in the middle of an attempt, and none has started since.'),
  problems: z
    .array(problem)
    .optional()
    .describe('What is wrong with the plan on disk, where no approved one stands in for it.'),
  proposal: flag.describe("Whether a change that the planner made to the plan waits for a person's approval."),
  sync: z
    .object({ onto: text, left: number })
    .optional()
    .describe('A sync that is under way, and how many commits it has yet to replay.'),
  budget: budget.optional(),
  spent: z.object({ usd: number, inputTokens: number, outputTokens: number, minutes: number }),
  proof: text.optional(),
  /** The test runners that were recognised, once the suite has run. */
  runners: z.array(text).optional(),
  failingBefore: texts,
  findings,
  route,
  paused: flag,
  until: text.optional(),
  messages: z.array(z.object({ text, task: text.optional() })),
  replan: z.object({ cause: text, failure: text.optional() }).optional(),
  monitors: z.array(
    z.object({ id: text, state: health, ran: text.optional(), due: text.optional(), reason: text.optional() }),
  ),
  landed: number,
  total: number.describe('The tasks that are to land, which are all but the monitors.'),
  unprovenCriteria: number.describe('How many criteria of the landed tasks are unproven.'),
  needs: z.array(need),
  next: z.array(z.object({ to: text, command: text })).describe('What a person may do next with the goal as a whole.'),
  hasAttemptsToCome: flag.describe('Whether a task has yet to start. If none has, a message may go to the planner.'),
  tasks: z.array(task),
});

export const goals = z.object({
  goals: z.array(
    status.pick({ goal: true, title: true, state: true, reason: true, merged: true, landed: true, total: true }),
  ),
});

export const agentStats = z.object({
  agent: text.describe("A lane's name, or else the host's."),
  model: text.nullable(),
  attempts: number,
  firstAttemptPassRate: number
    .nullable()
    .describe('Of the tasks and roles at which it was judged, the share that it passed at its first try.'),
  refusals: z.record(text, number),
  landed: number,
  usd: number,
  secondsPerLanded: number.nullable().describe('All its time, on work that came to nothing too, for each landed task.'),
  usdPerLanded: number.nullable(),
});

/** A route as commands give it. Nothing in it comes from a task that is not selected. */
export const next = z.object({
  goal: text,
  route,
  reason: text,
  fix: text.optional(),
  task: text.nullable(),
  guards: z.array(z.object({ kind: z.enum(['workspace', 'scope']), task: text, holds: flag, reason: text })),
  due: texts,
  missing: texts,
  until: text.optional(),
  messages: texts.optional(),
});

export const resume = z.object({ goal: text, route, prompt: text, missing: texts });

export type Status = z.infer<typeof status>;
export type Need = z.infer<typeof need>;
export type GoalPhase = Status['state'];
export type TaskStatus = z.infer<typeof task>;
export type AgentStats = z.infer<typeof agentStats>;
export type Packet = z.infer<typeof next>;
