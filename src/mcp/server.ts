import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { version } from '../../package.json';
import { placeOf } from '../core/finding.ts';
import { Stop } from '../core/stop.ts';
import { inert } from '../core/text.ts';
import { driftIn } from '../drift/open.ts';
import { findRepository } from '../git/git.ts';
import { OUTPUTS } from '../outputs/registry.ts';
import { status } from '../outputs/status.ts';
import { claim as claimOutput } from '../outputs/work.ts';
import type { Asker } from '../project/caller.ts';
import { type Origin, withGoal } from '../project/open.ts';
import { UNWATCHED } from '../project/progress.ts';
import { planJson, propose } from '../usecases/approve/approval.ts';
import { check } from '../usecases/check/check.ts';
import { claim } from '../usecases/outside/claim.ts';
import { submit } from '../usecases/outside/submit.ts';
import { nextPacket } from '../usecases/status/next.ts';
import { resume } from '../usecases/status/resume.ts';
import { statusOf } from '../usecases/status/status.ts';

const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
const WORKS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: false,
  openWorldHint: false,
};

const goal = z.string().optional().describe('The goal. It may be left out where there is only one.');
const task = z.string().describe("The task's id.");
const agent = z
  .string()
  .min(1)
  .max(100)
  .optional()
  .describe('Your name, where several agents draw work from one goal.');

/** Each tool answers with the JSON of the command of the same name. */
const ANSWERS = {
  status,
  next: OUTPUTS.next,
  plan_show: OUTPUTS['plan-show'],
  resume: OUTPUTS.resume,
  claim: claimOutput,
  submit: OUTPUTS.submit,
  check: OUTPUTS.check,
  drift: OUTPUTS.drift,
};

function resultOf(answer: object): CallToolResult {
  if (!(answer instanceof Stop)) {
    const text = JSON.stringify(answer);
    return { content: [{ type: 'text', text }], structuredContent: JSON.parse(text) };
  }
  const problems = answer.problems.map((problem) => `${placeOf(problem)}: ${problem.message} ${problem.fix}`);
  return {
    isError: true,
    content: [{ type: 'text', text: inert([answer.message, ...problems, answer.fix].join('\n')) }],
  };
}

type Tool = <Name extends keyof typeof ANSWERS, Shape extends z.ZodRawShape>(
  name: Name,
  description: string,
  annotations: ToolAnnotations,
  shape: Shape,
  call: (input: z.infer<z.ZodObject<Shape>>) => Promise<z.infer<(typeof ANSWERS)[Name]> | Stop>,
) => void;

/** A host that gives up on a long call cancels it. The gates go on unwatched, so that the next call finds their verdict. */
function addGoalTools(tool: Tool, origin: Origin): void {
  // A lease is known by its worktree, so each call about a task that was claimed here is made from there.
  const worktrees = new Map<string, string>();
  const askerFor = (input: { task?: string; agent?: string }): Asker => {
    const worktree =
      input.agent === undefined ? worktrees.get(input.task ?? [...worktrees.keys()].at(-1) ?? '') : undefined;
    return { agent: input.agent, dirs: [worktree ?? origin.dir, process.cwd()] };
  };

  tool('status', 'Where a goal and each of its tasks stand.', READS, { goal }, (input) =>
    withGoal(origin, input.goal, statusOf),
  );
  tool('next', 'The one next thing to do for a goal.', READS, { goal, agent }, (input) =>
    withGoal(origin, input.goal, (project, named) => nextPacket(project, named, askerFor(input))),
  );
  tool(
    'plan_show',
    'The plan on disk, how it differs from the approved one, and the code with which a person approves it.',
    READS,
    { goal },
    async (input) => {
      const proposal = await withGoal(origin, input.goal, propose);
      return proposal instanceof Stop ? proposal : planJson(proposal);
    },
  );
  tool('resume', 'The prompt that continues a goal after an interruption.', READS, { goal, agent }, (input) =>
    withGoal(origin, input.goal, (project, named) => resume(project, named, askerFor(input))),
  );
  tool(
    'claim',
    'Take a task. Returns its worktree and instructions. Claiming again renews the lease.',
    WORKS,
    { goal, task, agent },
    async (input) => {
      const claimed = await withGoal(origin, input.goal, (project, named) =>
        claim(project, named, input.task, askerFor(input), undefined, UNWATCHED),
      );
      if (!(claimed instanceof Stop)) worktrees.set(input.task, claimed.worktree);
      return claimed;
    },
  );
  const patch = z
    .string()
    .max(16 << 20)
    .optional()
    .describe('A unified diff, in place of a claimed worktree.');
  tool(
    'submit',
    'Hand a claimed task to the gates. It lands if they pass; otherwise the findings say what to mend.',
    WORKS,
    { goal, task, agent, patch },
    async (input) => {
      const diff = input.patch === undefined ? undefined : Buffer.from(input.patch);
      const submitted = await withGoal(origin, input.goal, (project, named) =>
        submit(project, named, input.task, askerFor(input), diff, UNWATCHED),
      );
      if (!(submitted instanceof Stop) && submitted.landed) worktrees.delete(input.task);
      return submitted;
    },
  );
}

function addRepositoryTools(tool: Tool, { dir, env }: Origin): void {
  const checking = {
    base: z.string().optional().describe('What to compare with.'),
    run: z.boolean().default(true).describe("Whether to run the project's tests."),
    strict: z.boolean().optional(),
  };
  tool(
    'check',
    "Put the checkout's change through the gates, with no plan.",
    { ...WORKS, idempotentHint: true },
    checking,
    async (input) => {
      const repository = findRepository(dir, env);
      const checked = repository instanceof Stop ? repository : await check(repository, env, input, UNWATCHED);
      if (checked instanceof Stop) return checked;
      const { facts: _, ...output } = checked;
      return output;
    },
  );
  tool(
    'drift',
    "Which of the repository's promises its code keeps.",
    READS,
    { since: z.string().optional().describe('Only what the branch adds since this ref.') },
    (input) => driftIn(dir, env, [], input),
  );
}

/** Serves the commands that an agent may use, until its input ends. None of them approves. */
export async function serve({ dir, env }: Origin): Promise<void> {
  const server = new McpServer(
    { name: 'pawl', version },
    {
      instructions:
        'pawl lands only what it has measured, inside a plan that a person approved. Ask `next`, `claim` that task, work in its worktree, and `submit`. Only a person can approve.',
    },
  );
  const tool: Tool = (name, description, annotations, shape, call) => {
    const inputSchema = z.strictObject(shape);
    server.registerTool<z.ZodType, z.ZodType>(
      name,
      { description, annotations, inputSchema, outputSchema: ANSWERS[name].loose() },
      async (input) => resultOf(await call(inputSchema.parse(input))),
    );
  };
  // The server outlives a chat, so the one that started it says nothing of who calls.
  const origin = { dir, env: { ...env, CLAUDE_CODE_SESSION_ID: undefined, CODEX_THREAD_ID: undefined } };
  addGoalTools(tool, origin);
  addRepositoryTools(tool, origin);
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.once('close', resolve).once('end', resolve));
}
