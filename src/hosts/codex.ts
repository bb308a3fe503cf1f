import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { head, parseJson } from '../core/text.ts';
import type { Env } from '../process/env.ts';
import { mishap } from '../process/execute.ts';
import type { Host, HostOrder } from './host.ts';
import { outageIn } from './outage.ts';
import { absence, argvOf, hostsIn, IDLE_MS, linesIn, sinceEarlier, versionCheck } from './program.ts';

const tokens = z.number().min(0).catch(0);
const codexEvent = z.object({
  type: z.string(),
  thread_id: z.string().optional(),
  item: z.object({ type: z.string(), text: z.string().optional(), command: z.string().optional() }).optional(),
  usage: z.object({ input_tokens: tokens, output_tokens: tokens }).optional(),
  error: z.object({ message: z.string() }).optional(),
});

export const codexHome = (env: Env): string => env.CODEX_HOME ?? join(env.HOME ?? '', '.codex');

/** Its own sandbox can't start inside pawl's, which then does that job. */
function confinement({ agent, role, sandboxed }: HostOrder): string {
  if (agent.permissions === 'bypass' || sandboxed) return 'danger-full-access';
  return role === 'reviewer' ? 'read-only' : 'workspace-write';
}

export const codex: Host = {
  async run(assignment) {
    const { agent, prompt, resume, keepsConversation } = assignment;
    const args = [
      'exec',
      '--json',
      ...(keepsConversation ? [] : ['--ephemeral']),
      '--sandbox',
      confinement(assignment),
      ...(agent.model ? ['--model', agent.model] : []),
      ...agent.args,
      ...(resume ? ['resume', resume.id] : []),
      '-',
    ];
    let reply = '';
    let id: string | undefined;
    let end: z.infer<typeof codexEvent> | undefined;
    const exit = await assignment.start({
      argv: argvOf(agent, 'codex', args),
      input: prompt,
      idleMs: agent.idle ?? IDLE_MS,
      onLine(line) {
        const event = codexEvent.safeParse(parseJson(line)).data;
        id = event?.thread_id ?? id;
        if (event?.type === 'item.started') assignment.progress(event.item?.command ?? `${event.item?.type}`);
        if (event?.item?.type === 'agent_message') reply = event.item.text ?? '';
        if (event?.type === 'turn.completed' || event?.type === 'turn.failed') end = event;
        return event !== undefined && event === end;
      },
    });
    if (!end) return { exit, reply, failure: mishap(exit) ?? `exited ${exit.code} with no result` };
    const error = end.type === 'turn.failed' ? (end.error?.message ?? 'its turn failed') : undefined;
    const total = { usd: 0, inputTokens: end.usage?.input_tokens ?? 0, outputTokens: end.usage?.output_tokens ?? 0 };
    return {
      exit,
      reply,
      usage: {
        usd: 0,
        inputTokens: sinceEarlier(total.inputTokens, resume?.total?.inputTokens),
        outputTokens: sinceEarlier(total.outputTokens, resume?.total?.outputTokens),
      },
      conversation: keepsConversation && id ? { id, total: end.usage ? total : resume?.total } : undefined,
      failure: error && `reported an error: ${head(error, 500)}`,
      outage: await outageIn(error ?? ''),
    };
  },

  diagnose: (agent, env) => absence(agent, env, { program: 'codex', title: 'Codex', npm: '@openai/codex' }),

  login(env) {
    const config = join(codexHome(env), 'config.toml');
    const elsewhere =
      existsSync(config) && /^\s*(model_provider|cli_auth_credentials_store)\s*=/m.test(readFileSync(config, 'utf8'));
    const known = env.CODEX_API_KEY || elsewhere || existsSync(join(codexHome(env), 'auth.json'));
    return known ? undefined : 'Run `codex login`, or set CODEX_API_KEY.';
  },

  state(env) {
    // These would run, or instruct, in the user's own next chat.
    const readOnly = [
      'config.toml',
      'hooks.json',
      'AGENTS.md',
      'AGENTS.override.md',
      'rules',
      'prompts',
      'skills',
      'plugins',
      'agents',
    ];
    return {
      writable: [codexHome(env)],
      readOnly: readOnly.map((name) => join(codexHome(env), name)),
      madeFirst: [join(codexHome(env), 'skills')],
      logins: ['auth.json', '.credentials.json'].map((name) => join(codexHome(env), name)),
    };
  },

  // A provider in its settings, or in its arguments, names the variable of its key.
  isOwnKey: (name, { args }, env) =>
    /^(CODEX|OPENAI)_/.test(name) ||
    [...args, linesIn(join(codexHome(env), 'config.toml'), /.*\benv_(key|http_headers)\b.*/g)]
      .join(' ')
      .split(/\W/)
      .includes(name),

  reaches: (env) => [
    ...['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    ...hostsIn(`${env.OPENAI_BASE_URL} ${linesIn(join(codexHome(env), 'config.toml'), /^\s*\w*base_url.*/gm)}`),
  ],

  version: versionCheck('codex', '0.100.0', '@openai/codex'),
};
