import { spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { onTestFinished } from 'vitest';
import { CLAUDE, CODEX, OPENCODE, OPENCODE_2 } from './tools.js';

const patchOf = (files) =>
  [
    '*** Begin Patch',
    ...Object.entries(files).flatMap(([path, text]) => [
      `*** Add File: ${path}`,
      ...text
        .trimEnd()
        .split('\n')
        .map((line) => `+${line}`),
    ]),
    '*** End Patch',
  ].join('\n');

/** How each real binary is pointed at a scripted model, how that model writes files with it, and how it runs one turn. */
export const HOSTS = {
  claude: {
    program: CLAUDE,
    setUp: (url) => ({
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: 'dummy',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_MAX_RETRIES: '0',
        DISABLE_AUTOUPDATER: '1',
      },
    }),
    writes: (files) =>
      Object.entries(files).map(([file_path, content]) => ({ name: 'Write', input: { file_path, content } })),
    turn: ['-p', '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash', 'Write', 'mcp__pawl'],
  },
  codex: {
    program: CODEX,
    setUp: (url) => ({
      env: { SCRIPTED_KEY: 'dummy' },
      files: {
        '.codex/config.toml': `model = "gpt-5.5"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n\n[analytics]\nenabled = false\n\n[features]\nplugins = false\napps = false\n\n[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}/v1"\nenv_key = "SCRIPTED_KEY"\nrequest_max_retries = 0\nstream_max_retries = 0\n`,
      },
    }),
    writes: (files) => [{ name: 'apply_patch', input: patchOf(files) }],
    // A person trusts hooks under /hooks. These are the test's own.
    turn: ['exec', '--sandbox', 'workspace-write', '--dangerously-bypass-hook-trust', '-'],
  },
  opencode: {
    program: OPENCODE,
    setUp: (url) => ({
      env: {
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        npm_config_registry: url,
      },
      files: {
        '.config/opencode/opencode.json': JSON.stringify({
          model: 'scripted/m',
          enabled_providers: ['scripted'],
          permission: { edit: 'ask' },
          provider: {
            scripted: {
              npm: '@ai-sdk/openai-compatible',
              options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
              models: {
                m: { cost: { input: 1, output: 2 } },
                other: { cost: { input: 1, output: 2 }, limit: { context: 200_000, output: 8000 } },
              },
            },
          },
        }),
      },
    }),
    writes: (files) =>
      Object.entries(files).map(([filePath, content]) => ({ name: 'write', input: { filePath, content } })),
    turn: ['run', '--title', 'chat', '--auto'],
  },
};

HOSTS['opencode 2'] = {
  ...HOSTS.opencode,
  program: OPENCODE_2,
  writes: (files) => Object.entries(files).map(([path, content]) => ({ name: 'write', input: { path, content } })),
  turn: [...HOSTS.opencode.turn, '--standalone'],
};

/** Points a world's empty home and cleared environment at the model. */
export function connect(w, host, { url }) {
  const { env, files = {} } = HOSTS[host].setUp(url);
  Object.assign(w.env, env, { PATH: `${dirname(HOSTS[host].program)}:${w.env.PATH}` });
  w.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`../home/${path}`, text])));
}

/** One turn of a host's own chat, in the world's checkout. */
export function chat(w, host, prompt, ...more) {
  const child = spawn(HOSTS[host].program, [...more, ...HOSTS[host].turn], {
    cwd: w.root,
    env: { ...w.env, PWD: w.root },
  });
  onTestFinished(() => child.kill());
  let out = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (out += text));
  child.stdin.end(prompt);
  return new Promise((resolve) => child.on('close', (code) => resolve({ code, out })));
}

/** Whether the model has had its turn with tools in this conversation. */
export const hasActed = (text) => /"tool_result"|_call_output"|"role":"tool"/.test(text);
