import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { head, parseJson } from '../core/text.ts';
import { configHome, type Env } from '../process/env.ts';
import { mishap } from '../process/execute.ts';
import type { Assignment, Host } from './host.ts';
import { isPassing } from './outage.ts';
import { absence, argvOf, IDLE_MS, stepsOf } from './program.ts';

const amount = z.number().min(0).catch(0);
const opencodeEvent = z.object({
  type: z.string(),
  part: z
    .object({
      text: z.string().optional(),
      tool: z.string().optional(),
      reason: z.string().optional(),
      cost: amount,
      tokens: z
        .object({
          input: amount,
          output: amount,
          reasoning: amount,
          cache: z.object({ read: amount, write: amount }).optional(),
        })
        .optional(),
    })
    .optional(),
  error: z
    .object({
      name: z.string(),
      data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).optional(),
    })
    .optional(),
});

const dataDir = (env: Env): string => join(env.XDG_DATA_HOME ?? join(env.HOME ?? '', '.local/share'), 'opencode');

/** OpenCode allows all by default, and a headless run ends at the first question. So what isn't needed is denied. */
function permissions(assignment: Assignment): object {
  const { agent, role, sandboxed } = assignment;
  if (agent.permissions === 'bypass') return { '*': 'allow' };
  const needed = Object.fromEntries(stepsOf(assignment).map((step) => [`${step}*`, 'allow']));
  const own =
    role === 'reviewer'
      ? { edit: 'deny', bash: 'deny' }
      : { edit: 'allow', bash: sandboxed ? 'allow' : { '*': 'deny', ...needed } };
  return { ...own, external_directory: 'deny', doom_loop: 'deny', question: 'deny' };
}

export const opencode: Host = {
  async run(assignment) {
    const { agent, prompt } = assignment;
    // With a title of its own, it spends no request on making one up.
    const args = [
      'run',
      '--format',
      'json',
      '--title',
      'pawl',
      ...(agent.model ? ['--model', agent.model] : []),
      ...agent.args,
    ];
    const usage = { usd: 0, inputTokens: 0, outputTokens: 0 };
    let [reply, error, finished] = ['', '', false];
    const exit = await assignment.start({
      argv: argvOf(agent, 'opencode', args),
      env: { OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_PERMISSION: JSON.stringify(permissions(assignment)) },
      input: prompt,
      idleMs: agent.idle ?? IDLE_MS,
      onLine(line) {
        const { type, part, error: thrown } = opencodeEvent.safeParse(parseJson(line)).data ?? {};
        if (part?.tool) assignment.progress(part.tool);
        if (type === 'text') reply = part?.text ?? '';
        if (thrown) error = [thrown.name, thrown.data?.statusCode, thrown.data?.message].filter(Boolean).join(' ');
        if (type !== 'step_finish' || !part?.tokens) return false;
        const { input, output, reasoning, cache } = part.tokens;
        usage.usd += part.cost;
        usage.inputTokens += input + (cache?.read ?? 0) + (cache?.write ?? 0);
        usage.outputTokens += output + reasoning;
        // It may go on after a step that says "stop", as when it compacts, so only its exit ends the run.
        finished = part.reason !== 'tool-calls';
        return false;
      },
    });
    const failure = error
      ? `reported an error: ${head(error, 500)}`
      : finished
        ? undefined
        : (mishap(exit) ?? `exited ${exit.code} with no result`);
    return {
      exit,
      reply,
      usage: error || usage.inputTokens > 0 ? usage : undefined,
      failure,
      passing: isPassing(error),
    };
  },

  diagnose: (agent, env) => absence(agent, env, { program: 'opencode', title: 'OpenCode', npm: 'opencode-ai' }),

  login(env) {
    const configured = ['opencode.json', 'opencode.jsonc'].some((name) =>
      existsSync(join(configHome(env), 'opencode', name)),
    );
    const known =
      configured ||
      existsSync(join(dataDir(env), 'auth.json')) ||
      Object.keys(env).some((name) => /_API_KEY$|^OPENCODE_CONFIG/.test(name));
    return known ? undefined : 'Run `opencode auth login`.';
  },

  state(env) {
    const under = (dir: string | undefined, usual: string) => join(dir ?? join(env.HOME ?? '', usual), 'opencode');
    return {
      writable: [dataDir(env), under(env.XDG_STATE_HOME, '.local/state'), under(env.XDG_CACHE_HOME, '.cache')],
      readOnly: [],
    };
  },
};
