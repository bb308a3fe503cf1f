import type { Role } from '../core/plan/config.ts';
import { ASK_FILE } from '../core/plan/paths.ts';
import { some } from '../prose/phrases.ts';
import { complete } from './chat.ts';
import type { AgentRun, Host } from './host.ts';
import { wholeFilesIn } from './whole-files.ts';

const REQUEST_MS = 10 * 60_000;

const DIFF_RULES = `# How to answer

You can't run anything. Answer with one unified diff against the files above, as \`git diff\` prints it, in a \`\`\`diff fence.
Its context and line counts must be exact. To write ${ASK_FILE}, add it in the diff.`;

/** A small model follows what it read last, so this ends on the order itself. */
function fileRules(role: Role, writable: readonly string[]): string {
  const what =
    role === 'tester' ? 'an import of the code, and one short test function for each criterion' : 'the whole file';
  return `# How to answer

You can't run anything. For each file that you write, give its path on a line of its own, and then all of its new text in a code fence.
Explain nothing.${writable.length > 0 ? ` Now write ${some(writable, 20)}, with ${what}.` : ''}`;
}

const DIFF_HEADER = /^(diff --git |--- .*\n\+\+\+ )/m;

/** The outermost diff fence, since a diff of Markdown may hold fences of its own, or else the whole reply. */
const diffIn = (reply: string): string =>
  /^(`{3,})(?:diff|patch)?[ \t]*\n(?=diff |--- )([\s\S]*?)^\1[ \t]*$/m.exec(reply)?.[2] ?? reply;

function workIn(reply: string, writable: readonly string[], wantsFiles: boolean): Pick<AgentRun, 'diff' | 'written'> {
  if (DIFF_HEADER.test(reply)) return { diff: diffIn(reply) };
  const written = wholeFilesIn(reply, writable);
  return written.length > 0 || wantsFiles ? { written } : { diff: diffIn(reply) };
}

/** A model with no tools, behind an OpenAI-compatible endpoint. It is shown the task's files, and answers with a diff or with whole files. */
export const api: Host = {
  async run({ agent, role, prompt, env, signal, timeoutMs, files, writable, progress }) {
    const started = performance.now();
    const shown =
      role === 'reviewer'
        ? [await files()]
        : [await files(), agent.answer === 'files' ? fileRules(role, writable) : DIFF_RULES];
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
    const work: Pick<AgentRun, 'diff' | 'written'> =
      role === 'reviewer' ? {} : workIn(text, writable, agent.answer === 'files');
    return {
      exit: { ended: 'exit', code: 0, durationMs, output: text },
      reply: text,
      usage: { usd, inputTokens, outputTokens },
      // A small model rambles on. The files that it finished are judged, and to have finished none is its own fault.
      failure: cut && !(work.written && agent.answer === 'files') ? 'was cut off at its limit of tokens' : undefined,
      ...work,
    };
  },

  diagnose({ url }, env) {
    if (url ?? env.OPENAI_BASE_URL) return undefined;
    return { message: 'The api host has no endpoint.', fix: 'Set "url" for it in the config, or OPENAI_BASE_URL.' };
  },

  state: () => ({ writable: [], readOnly: [] }),
};
