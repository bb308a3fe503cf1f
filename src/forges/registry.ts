import type { Env } from '../process/env.ts';
import { which } from '../process/env.ts';
import type { Forge } from './forge.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';

/** The forge whose client is installed. An address that names one forge is never handed to the other's client. */
export function forgeFor(remoteUrl: string, env: Env): Forge | undefined {
  const host = /^(?:\w+:\/\/)?(?:[^@/]+@)?([^/:]+)/.exec(remoteUrl)?.[1] ?? '';
  const candidates = /gitlab/i.test(host) ? [gitlab] : /github/i.test(host) ? [github] : [github, gitlab];
  return candidates.find(({ program }) => which(program, env));
}
