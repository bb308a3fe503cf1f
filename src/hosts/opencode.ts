import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { head, parseJson } from '../core/text.ts';
import { configHome, type Env } from '../process/env.ts';
import { mishap } from '../process/execute.ts';
import type { Host, HostOrder } from './host.ts';
import { outageIn } from './outage.ts';
import { absence, argvOf, hostsIn, IDLE_MS, linesIn, stepsOf, versionCheck, versionIn } from './program.ts';

const amount = z.number().min(0).catch(0);
const opencodeEvent = z.object({
  type: z.string(),
  sessionID: z.string().optional(),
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
  // Version 1 gives a name and data, and version 2 the other fields.
  error: z
    .object({
      name: z.string().optional(),
      data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).optional(),
      type: z.string().optional(),
      status: z.number().optional(),
      message: z.string().optional(),
    })
    .transform(({ name, data, type, status = data?.statusCode, message = data?.message }) =>
      [name ?? type, status && `(${status})`, message].filter(Boolean).join(' '),
    )
    .optional(),
});

const VERSION = versionCheck('opencode', '1.4.0', 'opencode-ai');
const SETTINGS_FILES = ['opencode.json', 'opencode.jsonc'];

/** It works with many providers, and which the user has is known only to its login. */
const USUAL_HOSTS = [
  'opencode.ai',
  'models.opencode.ai',
  'models.dev',
  'api.githubcopilot.com',
  'api.anthropic.com',
  'api.openai.com',
  'openrouter.ai',
  'registry.npmjs.org',
];

const USUAL_PROVIDERS = ['ANTHROPIC', 'OPENAI', 'OPENROUTER'];
const OTHER_KEY_PREFIX: Record<string, string> = {
  AMAZON: 'AWS',
  GOOGLE: 'GEMINI',
  HUGGINGFACE: 'HF',
  TOGETHERAI: 'TOGETHER',
};

export const isOpenCode2 = (versionOutput: string): boolean =>
  Number.parseInt(versionIn(versionOutput) ?? '1', 10) >= 2;

/** Both versions have the same command, and take other flags. */
const versions = new Map<string | undefined, string>();

async function isVersion2({ agent, start }: HostOrder): Promise<boolean> {
  const output = versions.get(agent.run) ?? (await start({ argv: VERSION.argv(agent), idleMs: 60_000 })).stdout;
  if (versionIn(output)) versions.set(agent.run, output);
  return isOpenCode2(output);
}

/** Version 2 has no variable for permissions alone. Settings that the user passes in this one are kept. */
function permissionVariables(assignment: HostOrder, version2: boolean): Env {
  const permission = permissions(assignment);
  if (!version2) return { OPENCODE_PERMISSION: JSON.stringify(permission) };
  const given = z.looseObject({}).safeParse(parseJson(assignment.env.OPENCODE_CONFIG_CONTENT ?? '')).data;
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...given, permission }) };
}

const dataDir = (env: Env): string => join(env.XDG_DATA_HOME ?? join(env.HOME ?? '', '.local/share'), 'opencode');

/** OpenCode allows all by default, and a headless run ends at the first question. So what isn't needed is denied. */
function permissions(assignment: HostOrder): object {
  const { agent, role, sandboxed } = assignment;
  if (agent.permissions === 'bypass') return { '*': 'allow' };
  const needed = Object.fromEntries(stepsOf(assignment).map((step) => [`${step}*`, 'allow']));
  const own =
    role === 'reviewer' && !sandboxed
      ? { edit: 'deny', bash: 'deny' }
      : { edit: 'allow', bash: sandboxed ? 'allow' : { '*': 'deny', ...needed } };
  return { ...own, external_directory: 'deny', doom_loop: 'deny', question: 'deny' };
}

export const opencode: Host = {
  async run(assignment) {
    const { agent, prompt, resume, keepsConversation } = assignment;
    const version2 = await isVersion2(assignment);
    // With a title of its own, it spends no request on making one up.
    const args = [
      'run',
      // Otherwise a server that all chats share runs its tools, outside the sandbox.
      ...(version2 ? ['--standalone'] : []),
      '--format',
      'json',
      '--title',
      'pawl',
      ...(agent.model ? ['--model', agent.model] : []),
      ...(resume ? ['--session', resume.id] : []),
      ...agent.args,
    ];
    const usage = { usd: 0, inputTokens: 0, outputTokens: 0 };
    let [reply, error, finished, id] = ['', '', false, ''];
    const exit = await assignment.start({
      argv: argvOf(agent, 'opencode', args),
      env: { OPENCODE_DISABLE_AUTOUPDATE: '1', ...permissionVariables(assignment, version2) },
      input: prompt,
      idleMs: agent.idle ?? IDLE_MS,
      onLine(line) {
        const { type, part, error: thrown, sessionID } = opencodeEvent.safeParse(parseJson(line)).data ?? {};
        id ||= sessionID ?? '';
        if (part?.tool) assignment.progress(part.tool);
        if (type === 'text') reply = part?.text ?? '';
        if (thrown) error = thrown;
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
      conversation: keepsConversation && id ? { id } : undefined,
      failure,
      outage: await outageIn(error),
    };
  },

  diagnose: (agent, env) => absence(agent, env, { program: 'opencode', title: 'OpenCode', npm: 'opencode-ai' }),

  login(env) {
    const configured = SETTINGS_FILES.some((name) => existsSync(join(configHome(env), 'opencode', name)));
    const known =
      configured ||
      ['auth.json', 'opencode.db'].some((name) => existsSync(join(dataDir(env), name))) ||
      Object.keys(env).some((name) => /_API_KEY$|^OPENCODE_CONFIG/.test(name));
    return known ? undefined : 'Run `opencode auth login`.';
  },

  state(env) {
    const under = (dir: string | undefined, usual: string) => join(dir ?? join(env.HOME ?? '', usual), 'opencode');
    return {
      writable: [dataDir(env), under(env.XDG_STATE_HOME, '.local/state'), under(env.XDG_CACHE_HOME, '.cache')],
      readOnly: [],
      // Version 2 keeps its login in a database there, and the settings may hold keys too.
      logins: [dataDir(env), ...SETTINGS_FILES.map((name) => join(configHome(env), 'opencode', name))],
    };
  },

  // A model is written as provider/name, and a provider's key is named after it. Its settings may name any other.
  isOwnKey(name, { model }, env) {
    const files = [env.OPENCODE_CONFIG ?? [], ...SETTINGS_FILES.map((file) => join(configHome(env), 'opencode', file))];
    const settings = [env.OPENCODE_CONFIG_CONTENT, ...files.flat().map((file) => linesIn(file, /.+/g))].join(' ');
    const provider = (model ?? /"model"\s*:\s*"([^"]+)"/.exec(settings)?.[1])?.split('/')[0];
    const providers = provider ? [provider.toUpperCase().replace(/-.*/, '')] : USUAL_PROVIDERS;
    const prefixes = ['OPENCODE', ...providers.flatMap((one) => [one, OTHER_KEY_PREFIX[one] ?? []].flat())];
    return settings.includes(`{env:${name}}`) || prefixes.some((prefix) => name.startsWith(`${prefix}_`));
  },

  reaches: (env) => [
    ...USUAL_HOSTS,
    ...SETTINGS_FILES.flatMap((name) =>
      hostsIn(linesIn(join(configHome(env), 'opencode', name), /"baseURL"\s*:\s*"[^"]*"/g)),
    ),
  ],

  version: VERSION,
};
