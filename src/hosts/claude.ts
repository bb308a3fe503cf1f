import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { head, parseJson } from '../core/text.ts';
import { configHome, type Env } from '../process/env.ts';
import { mishap } from '../process/execute.ts';
import type { Host, HostOrder } from './host.ts';
import { type Outage, outageIn } from './outage.ts';
import { absence, argvOf, hostsIn, IDLE_MS, linesIn, sinceEarlier, stepsOf, versionCheck } from './program.ts';

export const claudeHome = (env: Env): string => env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? '', '.claude');

/** Where it finds its login when the model is a cloud's, by the variable that says so. */
const CLOUD_LOGINS: Record<string, { keyPrefix: string; hosts: string[]; stores(env: Env): string[] }> = {
  CLAUDE_CODE_USE_BEDROCK: {
    keyPrefix: 'AWS_',
    hosts: ['*.amazonaws.com', '*.api.aws'],
    stores: (env) => [join(env.HOME ?? '', '.aws')],
  },
  CLAUDE_CODE_USE_VERTEX: {
    keyPrefix: 'GOOGLE_',
    hosts: ['*.googleapis.com'],
    stores: (env) => [join(configHome(env), 'gcloud'), env.GOOGLE_APPLICATION_CREDENTIALS ?? []].flat(),
  },
  CLAUDE_CODE_USE_FOUNDRY: {
    keyPrefix: 'AZURE_',
    hosts: ['*.services.ai.azure.com'],
    stores: (env) => [join(env.HOME ?? '', '.azure')],
  },
};

/** A cloud is chosen by a variable, which Claude Code's settings may set too. */
const cloudsOf = (env: Env) =>
  Object.entries(CLOUD_LOGINS).flatMap(([name, cloud]) =>
    /^(1|true|yes|on)$/i.test(env[name] ?? '') ||
    linesIn(join(claudeHome(env), 'settings.json'), new RegExp(`"${name}"\\s*:\\s*"?(1|true)`, 'g'))
      ? cloud
      : [],
  );

const tokens = z.number().min(0).catch(0);
const resultEvent = z.object({
  type: z.literal('result'),
  subtype: z.string().optional(),
  is_error: z.boolean().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).optional(),
  api_error_status: z.number().nullish(),
  session_id: z.string().optional(),
  total_cost_usd: tokens,
  modelUsage: z.record(z.string(), z.object({ outputTokens: tokens })).catch({}),
  usage: z
    .object({
      input_tokens: tokens,
      output_tokens: tokens,
      cache_creation_input_tokens: tokens,
      cache_read_input_tokens: tokens,
    })
    .optional(),
});
const limitEvent = z.object({
  type: z.literal('rate_limit_event'),
  rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
});
const toolUse = z.object({ type: z.literal('tool_use'), name: z.string(), input: z.record(z.string(), z.unknown()) });
const assistantEvent = z.object({ type: z.literal('assistant'), message: z.object({ content: z.array(z.unknown()) }) });

/** The least that lets each role work with nobody to ask. The host denies the rest, and pawl never turns that off unbidden. */
function permissions(assignment: HostOrder): string[] {
  const { agent, role, sandboxed } = assignment;
  if (agent.permissions === 'bypass') return ['--permission-mode', 'bypassPermissions'];
  if (role === 'reviewer' && !sandboxed) return ['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob'];
  const shell = sandboxed ? ['Bash'] : stepsOf(assignment).map((step) => `Bash(${step}:*)`);
  return ['--permission-mode', 'acceptEdits', ...(shell.length > 0 ? ['--allowedTools', ...shell] : [])];
}

function activity(event: unknown): string | undefined {
  const uses = assistantEvent
    .safeParse(event)
    .data?.message.content.flatMap((block) => toolUse.safeParse(block).data ?? []);
  const { name, input } = uses?.at(-1) ?? {};
  return name && `${name} ${input?.command ?? String(input?.file_path ?? '').replace(/.*\//, '')}`;
}

/** Its own fields come first. The words of its error are for older versions, and for failures that have no field. */
async function outageOf(
  { api_error_status: status }: z.infer<typeof resultEvent>,
  limit: z.infer<typeof limitEvent>['rate_limit_info'] | undefined,
  words: string,
): Promise<Outage | undefined> {
  if (limit?.status === 'rejected' && limit.resetsAt) return { limited: true, resetsAt: limit.resetsAt * 1000 };
  return (await outageIn(words)) ?? (status === 429 || (status ?? 0) >= 500 ? {} : undefined);
}

export const claude: Host = {
  async run(assignment) {
    const { agent, prompt, usd, sandboxed, resume, keepsConversation } = assignment;
    const args = [
      ...['-p', '--output-format', 'stream-json', '--verbose'],
      ...(resume ? ['--resume', resume.id] : keepsConversation ? [] : ['--no-session-persistence']),
      ...(agent.model ? ['--model', agent.model] : []),
      ...(usd === undefined ? [] : ['--max-budget-usd', Math.max(usd, 0.0001).toFixed(4)]),
      // Its own sandbox can't start inside pawl's, which then does that job.
      ...(sandboxed ? ['--settings', '{"sandbox":{"enabled":false}}'] : []),
      ...agent.args,
      ...permissions(assignment),
    ];
    const results: z.infer<typeof resultEvent>[] = [];
    let limit: z.infer<typeof limitEvent>['rate_limit_info'] | undefined;
    const exit = await assignment.start({
      argv: argvOf(agent, 'claude', args),
      // The host won't start inside what looks like another of its own chats, and must not update itself in mid-run.
      env: {
        CLAUDECODE: undefined,
        CLAUDE_CODE_SESSION_ID: undefined,
        DISABLE_AUTOUPDATER: '1',
        // As root it refuses to bypass its permission checks, unless it is told of a sandbox.
        ...(sandboxed ? { IS_SANDBOX: '1' } : {}),
      },
      input: prompt,
      idleMs: agent.idle ?? IDLE_MS,
      onLine(line) {
        const event = parseJson(line);
        const doing = activity(event);
        if (doing) assignment.progress(doing);
        limit = limitEvent.safeParse(event).data?.rate_limit_info ?? limit;
        const { data } = resultEvent.safeParse(event);
        if (data) results.push(data);
        return data !== undefined;
      },
    });

    // A rate limit exits 0 with subtype "success". Only the result event's is_error tells.
    const result = results.at(-1) ?? resultEvent.safeParse(parseJson(exit.stdout.trim().split('\n').at(-1) ?? '')).data;
    if (!result) return { exit, reply: '', failure: mishap(exit) ?? `exited ${exit.code} with no result` };
    const { usage, session_id: id } = result;
    const total = {
      usd: result.total_cost_usd,
      inputTokens: 0,
      outputTokens: Object.values(result.modelUsage).reduce((sum, one) => sum + one.outputTokens, 0),
    };
    // Newer versions carry the cost of a resumed conversation on, which shows in their count of tokens for each model.
    const carriesOn = total.outputTokens >= (resume?.total?.outputTokens ?? 0) + (usage?.output_tokens ?? 0);
    const reply = result.result ?? result.errors?.join(' ') ?? '';
    return {
      exit,
      reply,
      usage: {
        usd: sinceEarlier(total.usd, carriesOn ? resume?.total?.usd : 0),
        inputTokens: usage ? usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens : 0,
        outputTokens: usage?.output_tokens ?? 0,
      },
      conversation: keepsConversation && id ? { id, total } : undefined,
      failure: result.is_error ? `reported an error: ${head(reply || `${result.subtype}`, 500)}` : undefined,
      outage: result.is_error ? await outageOf(result, limit, reply) : undefined,
      capped: result.subtype === 'error_max_budget_usd' && result.total_cost_usd > 0,
    };
  },

  diagnose: (agent, env) =>
    absence(agent, env, { program: 'claude', title: 'Claude Code', npm: '@anthropic-ai/claude-code' }),

  login(env) {
    const keyed = Object.keys(env).some((name) =>
      /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+))$/.test(name),
    );
    // On macOS the login is in the keychain.
    const known = keyed || process.platform === 'darwin' || existsSync(join(claudeHome(env), '.credentials.json'));
    return known ? undefined : 'Run `claude` and log in, or set ANTHROPIC_API_KEY.';
  },

  state(env) {
    const dir = claudeHome(env);
    // These would run, or instruct, in the user's own next chat.
    const readOnly = ['settings.json', 'CLAUDE.md', 'hooks', 'plugins', 'skills', 'agents', 'commands', 'local'];
    // On macOS the login is in the keychain, and a refreshed token that can't be saved there logs the user out.
    const keychain = [join(env.HOME ?? '', 'Library/Keychains')].filter((path) => existsSync(path));
    const cloud = cloudsOf(env).flatMap(({ stores }) => stores(env));
    return {
      writable: [dir, ...keychain],
      readOnly: readOnly.map((name) => join(dir, name)),
      logins: [join(dir, '.credentials.json'), join(env.CLAUDE_CONFIG_DIR ?? env.HOME ?? '', '.claude.json'), ...cloud],
    };
  },

  isOwnKey: (name, _agent, env) =>
    /^(ANTHROPIC|CLAUDE_CODE)_/.test(name) || cloudsOf(env).some(({ keyPrefix }) => name.startsWith(keyPrefix)),

  reaches: (env) => [
    ...['api.anthropic.com', 'platform.claude.com', 'claude.ai'],
    ...hostsIn(
      `${env.ANTHROPIC_BASE_URL} ${linesIn(join(claudeHome(env), 'settings.json'), /"ANTHROPIC_BASE_URL".*/g)}`,
    ),
    ...cloudsOf(env).flatMap(({ hosts }) => hosts),
  ],

  version: versionCheck('claude', '2.1.0', '@anthropic-ai/claude-code'),
};
