import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { version } from '../../package.json';
import { check } from '../cli/commands/check.ts';
import { claim, handIn } from '../cli/commands/claim.ts';
import { drift } from '../cli/commands/drift.ts';
import { next } from '../cli/commands/next.ts';
import { show } from '../cli/commands/plan.ts';
import { resume, status } from '../cli/commands/status.ts';
import type { Answer, CliContext } from '../cli/context.ts';
import { renderStop } from '../cli/render/findings.ts';
import { unmarked } from '../cli/render/style.ts';
import { Stop } from '../core/stop.ts';
import { ANSWERS } from './answers.ts';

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

function resultOf(answer: Answer | Stop): CallToolResult {
  if (answer instanceof Stop) return { isError: true, content: [{ type: 'text', text: unmarked(renderStop(answer)) }] };
  const text = JSON.stringify(answer.json);
  return { content: [{ type: 'text', text }], structuredContent: JSON.parse(text) };
}

/** Serves the commands that an agent may use, until its input ends. None of them approves. */
export async function serve(outer: CliContext): Promise<void> {
  // The server outlives a chat, so the one that started it says nothing of who calls.
  const context = {
    ...outer,
    json: true,
    env: { ...outer.env, CLAUDE_CODE_SESSION_ID: undefined, CODEX_THREAD_ID: undefined },
  };
  const server = new McpServer(
    { name: 'pawl', version },
    {
      instructions:
        'pawl lands only what it has measured, inside a plan that a person approved. Ask `next`, `claim` that task, work in its worktree, and `submit`. Only a person can approve.',
    },
  );
  const tool = <Shape extends z.ZodRawShape>(
    name: keyof typeof ANSWERS,
    description: string,
    annotations: ToolAnnotations,
    shape: Shape,
    call: (input: z.infer<z.ZodObject<Shape>>) => Promise<Answer | Stop>,
  ) => {
    const inputSchema = z.strictObject(shape);
    server.registerTool<z.ZodType, z.ZodType>(
      name,
      { description, annotations, inputSchema, outputSchema: ANSWERS[name] },
      async (input) => resultOf(await call(inputSchema.parse(input))),
    );
  };
  // A lease is known by its worktree, so each call about a task that was claimed here is made from there.
  const worktrees = new Map<string, string>();
  const at = (key = [...worktrees.keys()].at(-1) ?? '', named?: string): CliContext => ({
    ...context,
    dir: (named === undefined && worktrees.get(key)) || context.dir,
  });
  const pair = (named: string | undefined, id: string): [string, string | undefined] =>
    named === undefined ? [id, undefined] : [named, id];

  tool('status', 'Where a goal and each of its tasks stand.', READS, { goal }, (input) => status(context, input.goal));
  tool('next', 'The one next thing to do for a goal.', READS, { goal, agent }, (input) =>
    next(at(undefined, input.agent), input.goal, input),
  );
  tool(
    'plan_show',
    'The plan on disk, how it differs from the approved one, and the code with which a person approves it.',
    READS,
    { goal },
    (input) => show(context, input.goal),
  );
  tool('resume', 'The prompt that continues a goal after an interruption.', READS, { goal, agent }, (input) =>
    resume(at(undefined, input.agent), input.goal, input),
  );
  tool(
    'claim',
    'Take a task. Returns its worktree and instructions. Claiming again renews the lease.',
    WORKS,
    { goal, task, agent },
    async (input) => {
      const answer = await claim(at(input.task, input.agent), ...pair(input.goal, input.task), input);
      const worktree = answer instanceof Stop ? undefined : ANSWERS.claim.parse(answer.json).worktree;
      if (worktree) worktrees.set(input.task, worktree);
      return answer;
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
      const answer = await handIn(
        at(input.task, input.agent),
        ...pair(input.goal, input.task),
        input.agent,
        input.patch === undefined ? undefined : Buffer.from(input.patch),
      );
      if (!(answer instanceof Stop) && ANSWERS.submit.parse(answer.json).landed) worktrees.delete(input.task);
      return answer;
    },
  );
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
    (input) => check(context, { ...input, format: 'terminal' }),
  );
  tool(
    'drift',
    "Which of the repository's promises its code keeps.",
    READS,
    { since: z.string().optional().describe('Only what the branch adds since this ref.') },
    (input) => drift(context, undefined, { ...input, format: 'terminal' }),
  );

  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.once('close', resolve).once('end', resolve));
}
