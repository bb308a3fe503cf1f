// A host runs this before every prompt and edit, so it is a small bundle of its own and loads the rest of pawl only at need.
import { existsSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { homeOf } from '../git/locate.ts';
import { type HookReply, type Payload, payloadOf } from './payload.ts';
import { APPROVAL, onPrompt } from './prompt.ts';
import { afterTool, beforeTool } from './tool.ts';

type Slow = (slow: typeof import('./slow.ts')) => Promise<HookReply> | HookReply;

function replyTo(payload: Payload): HookReply | Slow {
  if (payload.event === 'PreToolUse') return beforeTool(payload);
  const home = homeOf(payload.cwd);
  // pawl's own attempts have their instructions already.
  if (!home || process.env.PAWL_ROLE) return undefined;
  const has = (name: string) => existsSync(join(home.commonDir, 'pawl', name));
  if (payload.event === 'PostToolUse') return afterTool(payload, home);
  if (payload.event === 'Stop' && has('holdings')) return ((slow) => slow.onStop(payload)) satisfies Slow;
  if (payload.event === 'SessionStart' && ['ledger.db', 'postgres.json'].some(has))
    return ((slow) => slow.onStart(payload)) satisfies Slow;
  if (payload.event !== 'UserPromptSubmit' || !existsSync(join(home.root, '.pawl/config.yaml'))) return undefined;
  return APPROVAL.test(payload.prompt.trim())
    ? (((slow) => slow.onApproval(payload)) satisfies Slow)
    : onPrompt(payload, home, process.env);
}

const print = (reply: HookReply): unknown => reply && writeSync(1, `${JSON.stringify(reply)}\n`);

/** Whatever the input and whatever goes wrong, it exits 0: a hook that fails would get in the way of the user's chat. */
export function hook(host: string, loadSlow: () => Promise<typeof import('./slow.ts')>): void {
  const complain = (error: unknown) =>
    process.env.PAWL_DEBUG && writeSync(2, `${error instanceof Error ? error.stack : error}\n`);
  try {
    const payload = payloadOf(host, readFileSync(0, 'utf8'));
    const reply = payload && replyTo(payload);
    if (typeof reply === 'function')
      loadSlow()
        .then((slow) => reply(slow))
        .then(print)
        .catch(complain);
    else print(reply);
  } catch (error) {
    complain(error);
  }
}
