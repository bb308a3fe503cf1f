import { type IncomingHttpHeaders, type IncomingMessage, request as requestHttp } from 'node:http';
import { request as requestHttps } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import * as z from 'zod';
import { isLoopback } from '../core/plan/network.ts';
import { messageOf } from '../core/stop.ts';
import { head, parseJson } from '../core/text.ts';
import type { Outage } from './outage.ts';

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
  | { failure: string; outage?: Outage };

const tokens = z.number().min(0).catch(0);
const reply = z.object({
  choices: z
    .array(z.object({ message: z.object({ content: z.string().nullish() }), finish_reason: z.string().nullish() }))
    .min(1),
  usage: z
    .object({ prompt_tokens: tokens, completion_tokens: tokens, cost: z.number().min(0).optional().catch(undefined) })
    .nullish(),
});

function waitAsked(headers: IncomingHttpHeaders): number | undefined {
  const after = headers['retry-after'] ?? '';
  const ms =
    Number.parseFloat(`${headers['retry-after-ms']}`) ||
    (/^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now());
  return ms >= 0 ? ms : undefined;
}

async function bodyOf(response: IncomingMessage): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) break;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Not `fetch`, which gives up after five minutes without headers. A slow model sends none until it has finished. */
function post({ url, model, key }: Endpoint, prompt: string, signal: AbortSignal): Promise<IncomingMessage> {
  const address = new URL(url);
  address.pathname = `${address.pathname.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`;
  const headers = { 'content-type': 'application/json', ...(key ? { authorization: `Bearer ${key}` } : {}) };
  const [request, Proxied] =
    address.protocol === 'https:' ? [requestHttps, HttpsProxyAgent] : [requestHttp, HttpProxyAgent];
  const proxy = isLoopback(address.hostname) ? '' : getProxyForUrl(address.href);
  const agent = proxy ? new Proxied(proxy) : false;
  return new Promise((resolve, reject) =>
    request(address, { method: 'POST', headers, signal, agent }, resolve)
      .on('error', reject)
      .end(JSON.stringify({ model, messages: [{ role: 'user', content: prompt }] })),
  );
}

function outageOf(status: number, text: string, waitMs: number | undefined): Outage | undefined {
  // A spent account also answers 429, and no wait mends that.
  if (!([408, 409, 429].includes(status) || status >= 500) || text.includes('insufficient_quota')) return undefined;
  return status === 429 && waitMs ? { limited: true, resetsAt: Date.now() + waitMs } : {};
}

async function ask(endpoint: Endpoint, prompt: string, signal: AbortSignal): Promise<Completion & { waitMs?: number }> {
  const { key, timeoutMs } = endpoint;
  const timeout = AbortSignal.timeout(Math.ceil(timeoutMs));
  try {
    const response = await post(endpoint, prompt, AbortSignal.any([signal, timeout]));
    const [status, text] = [response.statusCode ?? 0, await bodyOf(response)];
    if (status >= 300) {
      const waitMs = waitAsked(response.headers);
      const failure = `answered ${status}: ${head(key ? text.replaceAll(key, '…') : text, 300)}`;
      return { failure, outage: outageOf(status, text, waitMs), waitMs };
    }
    const { data } = reply.safeParse(parseJson(text));
    if (!data) return { failure: `gave no chat completion: ${head(text, 200)}` };
    const [{ message, finish_reason } = { message: {} }] = data.choices;
    const { prompt_tokens: inputTokens = 0, completion_tokens: outputTokens = 0, cost: usd } = data.usage ?? {};
    return { text: message.content ?? '', cut: finish_reason === 'length', inputTokens, outputTokens, usd };
  } catch (error) {
    return {
      failure: timeout.aborted ? `timed out after ${timeoutMs / 1000} s` : `could not be reached: ${messageOf(error)}`,
      outage: {},
    };
  }
}

/** One turn with an OpenAI-compatible endpoint. Time-outs, 408, 409, 429 and 5xx are tried again, after `Retry-After`. */
export async function complete(endpoint: Endpoint, prompt: string, signal: AbortSignal): Promise<Completion> {
  for (let tried = 1; ; tried++) {
    const answer = await ask(endpoint, prompt, signal);
    const waitMs = answer.waitMs ?? 500 * 2 ** (tried - 1) * (1 - Math.random() / 4);
    if (!('failure' in answer) || !answer.outage || tried >= TRIES || waitMs > MAX_WAIT_MS || signal.aborted)
      return answer;
    await sleep(waitMs, undefined, { signal }).catch(() => {});
  }
}
