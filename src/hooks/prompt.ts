import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Location } from '../git/locate.ts';
import { isRunLive, readClaimFiles } from '../project/claim-files.ts';
import { isRequest } from './intent.ts';
import { context, type Payload, type Reply } from './payload.ts';
import { sourceOf } from './transcript.ts';

const THROUGH_PAWL = `This repository uses pawl, and the user has asked for a change to its code. Take it through pawl, and don't edit their checkout.
1. Run \`pawl plan new <short-name> "<their request, in their words>"\`.
2. Show them the plan. Only they can approve it, as its output says. Never try to approve it yourself.
3. Once \`pawl status <short-name>\` shows it approved, run \`pawl run <short-name>\`, and report what pawl says.
If they asked for no change to the code, or asked you not to use pawl, ignore this.`;

export const APPROVAL = /^approve (\S+) ([0-9a-f]{12})$/i;

// Read as text, since loading the YAML parser would take longer than the hook may.
const SWITCHED_OFF = /^[^#\n]*\bauto[_-]trigger["']?\s*:\s*["']?(false|off|no)\b/im;

/** Context for a plain request, and for anything else nothing. It writes no file. */
export function onPrompt(payload: Payload, { root, commonDir }: Location, env: NodeJS.ProcessEnv): Reply {
  const stateDir = join(commonDir, 'pawl');
  if (/^(off|0|false|no)$/i.test(env.PAWL_AUTO_TRIGGER ?? '') || payload.nested) return undefined;
  const config = readFileSync(join(root, '.pawl/config.yaml'), 'latin1').replaceAll('\0', '');
  if ((config.toLowerCase().includes('trigger') && SWITCHED_OFF.test(config)) || !isRequest(payload.prompt))
    return undefined;
  // While work is under way, a prompt is feedback on it.
  if (isRunLive(stateDir) || readClaimFiles(stateDir, Date.now()).some(({ chat }) => chat === payload.chat))
    return undefined;
  return sourceOf(payload) === 'host' ? undefined : context(payload, THROUGH_PAWL);
}
