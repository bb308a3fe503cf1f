import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { messageOf } from '../core/stop.ts';
import { head, parseJson } from '../core/text.ts';

const TRIES = 3;
const MAX_WAIT_MS = 60_000;
const MAX_REPLY_BYTES = 16 << 20;

export interface Endpoint {
  /** The base that `/chat/completions` follows. */
  url: string;
  model?: string;
  key?: string;
  /** For one request. */
  timeoutMs: number;
}

export type Completion =
  | { text: string; cut: boolean; inputTokens: number; outputTokens: number; usd?: number }
  | { failure: string; passing: boolean };

const tokens = z.number().min(0).catch(0);
const reply = z.object({
  choices: z
    .array(z.object({ message: z.object({ content: z.string().nullish() }), finish_reason: z.string().nullish() }))
    .min(1),
  usage: z
    .object({ prompt_tokens: tokens, completion_tokens: tokens, cost: z.number().min(0).optional().catch(undefined) })
    .nullish(),
});

function waitAsked(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const ms =
    Number.parseFloat(headers.get('retry-after-ms') ?? '') ||
    (/^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now());
  return ms >= 0 ? ms : undefined;
}

async function bodyOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) break;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

async function ask(
  { url, model, key, timeoutMs }: Endpoint,
  prompt: string,
  signal: AbortSignal,
): Promise<Completion & { waitMs?: number }> {
  const timeout = AbortSignal.timeout(Math.ceil(timeoutMs));
  try {
    const response = await fetch(`${url.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key ? { authorization: `Bearer ${key}` } : {}) },
      body: JSON.stringify({ model, messages: [{ role: 'user', content: prompt }] }),
      signal: AbortSignal.any([signal, timeout]),
      redirect: 'error',
    });
    const text = await bodyOf(response);
    if (!response.ok) {
      // A spent account also answers 429, and no wait mends that.
      const passing =
        ([408, 409, 429].includes(response.status) || response.status >= 500) && !text.includes('insufficient_quota');
      return {
        failure: `answered ${response.status}: ${head(key ? text.replaceAll(key, '…') : text, 300)}`,
        passing,
        waitMs: waitAsked(response.headers),
      };
    }
    const { data } = reply.safeParse(parseJson(text));
    if (!data) return { failure: `gave no chat completion: ${head(text, 200)}`, passing: false };
    const [{ message, finish_reason } = { message: {} }] = data.choices;
    const { prompt_tokens: inputTokens = 0, completion_tokens: outputTokens = 0, cost: usd } = data.usage ?? {};
    return { text: message.content ?? '', cut: finish_reason === 'length', inputTokens, outputTokens, usd };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    return {
      failure: timeout.aborted ? `timed out after ${timeoutMs / 1000} s` : `could not be reached: ${messageOf(cause)}`,
      passing: true,
    };
  }
}

/** One turn with an OpenAI-compatible endpoint. Time-outs, 408, 409, 429 and 5xx are tried again, after `Retry-After`. */
export async function complete(endpoint: Endpoint, prompt: string, signal: AbortSignal): Promise<Completion> {
  for (let tried = 1; ; tried++) {
    const answer = await ask(endpoint, prompt, signal);
    const waitMs = answer.waitMs ?? 500 * 2 ** (tried - 1) * (1 - Math.random() / 4);
    if (!('failure' in answer) || !answer.passing || tried >= TRIES || waitMs > MAX_WAIT_MS || signal.aborted)
      return answer;
    await sleep(waitMs, undefined, { signal }).catch(() => {});
  }
}
