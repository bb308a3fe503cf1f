import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Location } from '../git/locate.ts';
import { isRunLive, readClaimFiles } from '../project/claim-files.ts';
import { intentOf } from '../prose/prompt/intent.ts';
import { context, type HookReply, type Payload } from './payload.ts';
import { sourceOf } from './transcript.ts';

const STEPS = `1. Run \`pawl plan new <short-name> "<their request, in their words>"\`.
2. Show them the plan. Only they can approve it, as its output says. Never try to approve it yourself.
3. Once \`pawl status <short-name>\` shows it approved, run \`pawl run <short-name>\`, and report what pawl says.`;

const CONTEXT = {
  yes: `This repository uses pawl, and the user has asked for a change to its code. Take it through pawl, and don't edit their checkout.
${STEPS}
If they asked for no change to the code, or asked you not to use pawl, ignore this.`,
  unsure: `This repository uses pawl. Decide for yourself whether the user's message wants its code changed: a complaint about the software, or a need, often does. If it doesn't, or they asked you not to use pawl, answer as usual and say nothing of this. If it does, don't edit their checkout:
${STEPS}`,
};

export const APPROVAL = /^approve (\S+) ([0-9a-f]{12})$/i;

// Read as text, since loading the YAML parser would take longer than the hook may.
const SWITCHED_OFF = /^[^#\n]*\bauto[_-]trigger["']?\s*:\s*["']?(false|off|no)\b/im;

/** Context for a request, or for what may be one, and for anything else nothing. It writes no file. */
export function onPrompt(payload: Payload, { root, commonDir }: Location, env: NodeJS.ProcessEnv): HookReply {
  const stateDir = join(commonDir, 'pawl');
  if (/^(off|0|false|no)$/i.test(env.PAWL_AUTO_TRIGGER ?? '') || payload.nested) return undefined;
  const config = readFileSync(join(root, '.pawl/config.yaml'), 'utf8').replaceAll('\0', '');
  const intent =
    config.toLowerCase().includes('trigger') && SWITCHED_OFF.test(config) ? 'no' : intentOf(payload.prompt);
  if (intent === 'no') return undefined;
  // While work is under way, a prompt is feedback on it.
  if (isRunLive(stateDir) || readClaimFiles(stateDir, Date.now()).some(({ chat }) => chat === payload.chat))
    return undefined;
  return sourceOf(payload) === 'host' ? undefined : context(payload, CONTEXT[intent]);
}
