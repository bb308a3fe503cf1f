import { ASK_FILE } from '../core/plan/paths.ts';
import { some } from '../core/text.ts';
import { complete } from './chat.ts';
import type { AgentRun, Host } from './host.ts';
import { wholeFilesIn } from './whole-files.ts';

const REQUEST_MS = 10 * 60_000;

const DIFF_RULES = `# How to answer

You can't run anything. Answer with one unified diff against the files above, as \`git diff\` prints it, in a \`\`\`diff fence.
Its context and line counts must be exact. To write ${ASK_FILE}, add it in the diff.`;

const fileRules = (writable: readonly string[]): string => `# How to answer

You can't run anything. For each file that you write, give its path on a line of its own, and then all of its new text in a code fence.
Write nothing else.${writable.length > 0 ? ` Now write ${some(writable, 20)}.` : ''}`;

const DIFF_HEADER = /^(diff --git |--- .*\n\+\+\+ )/m;

/** The outermost diff fence, since a diff of Markdown may hold fences of its own, or else the whole reply. */
const diffIn = (reply: string): string =>
  /^(`{3,})(?:diff|patch)?[ \t]*\n(?=diff |--- )([\s\S]*?)^\1[ \t]*$/m.exec(reply)?.[2] ?? reply;

function workIn(reply: string, writable: readonly string[]): Pick<AgentRun, 'diff' | 'written'> {
  const written = DIFF_HEADER.test(reply) ? [] : wholeFilesIn(reply, writable);
  return written.length > 0 ? { written } : { diff: diffIn(reply) };
}

/** A model with no tools, behind an OpenAI-compatible endpoint. It is shown the task's files, and answers with a diff or with whole files. */
export const api: Host = {
  async run({ agent, role, prompt, env, signal, timeoutMs, files, writable, progress }) {
    const started = performance.now();
    const shown =
      role === 'reviewer' ? [] : [await files(), agent.answer === 'files' ? fileRules(writable) : DIFF_RULES];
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
      ...(role === 'reviewer' ? {} : workIn(text, writable)),
    };
  },

  diagnose({ url }, env) {
    if (url ?? env.OPENAI_BASE_URL) return undefined;
    return { message: 'The api host has no endpoint.', fix: 'Set "url" for it in the config, or OPENAI_BASE_URL.' };
  },

  state: () => ({ writable: [], readOnly: [] }),
};
