import { ASK_FILE } from '../core/plan/paths.ts';
import { complete } from './chat.ts';
import type { Host } from './host.ts';

const REQUEST_MS = 10 * 60_000;

const RULES = `# How to answer

You can't run anything. Answer with one unified diff against the files above, as \`git diff\` prints it, in a \`\`\`diff fence.
Its context and line counts must be exact. To write ${ASK_FILE}, add it in the diff.`;

/** The outermost diff fence, since a diff of Markdown may hold fences of its own, or else the whole reply. */
const diffIn = (reply: string): string =>
  /^(`{3,})(?:diff|patch)?[ \t]*\n(?=diff |--- )([\s\S]*?)^\1[ \t]*$/m.exec(reply)?.[2] ?? reply;

/** A model with no tools, behind an OpenAI-compatible endpoint. It is shown the task's files, and answers with a diff. */
export const api: Host = {
  async run({ agent, role, prompt, env, signal, timeoutMs, files, progress }) {
    const started = performance.now();
    const shown = role === 'reviewer' ? [] : [await files(), RULES];
    const endpoint = {
      url: agent.url ?? env.OPENAI_BASE_URL ?? '',
      model: agent.model,
      key: env[agent.key_env ?? 'OPENAI_API_KEY'],
      timeoutMs: Math.min(timeoutMs, agent.idle ?? REQUEST_MS),
    };
    progress(`asking ${agent.model ?? endpoint.url}`);
    const answer = await complete(
      endpoint,
      [prompt, ...shown].join('\n\n'),
      AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(timeoutMs))]),
    );
    const durationMs = Math.round(performance.now() - started);
    if ('failure' in answer) return { exit: { ended: 'exit', code: 1, durationMs, output: '' }, reply: '', ...answer };
    const { text, cut, inputTokens, outputTokens, usd = 0 } = answer;
    return {
      exit: { ended: 'exit', code: 0, durationMs, output: text },
      reply: text,
      usage: { usd, inputTokens, outputTokens },
      failure: cut ? 'was cut off at its limit of tokens' : undefined,
      diff: role === 'reviewer' ? undefined : diffIn(text),
    };
  },

  diagnose({ url }, env) {
    if (url ?? env.OPENAI_BASE_URL) return undefined;
    return { message: 'The api host has no endpoint.', fix: 'Set "url" for it in the config, or OPENAI_BASE_URL.' };
  },

  state: () => ({ writable: [], readOnly: [] }),
};
