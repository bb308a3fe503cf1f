import type { Config } from '../core/plan/config.ts';
import { addressOf } from '../git/remote.ts';
import type { Env } from '../process/env.ts';
import { which } from '../process/env.ts';
import type { Forge } from './forge.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';

const FORGES = { github, gitlab };

/** The forge whose client is installed. An address that names one forge is never handed to the other's client. */
export function forgeFor(remoteUrl: string | undefined, named: Config['forge'], env: Env): Forge | undefined {
  const { host } = addressOf(remoteUrl);
  const isGitLab = /gitlab/i.test(host) || (host !== '' && env.GITLAB_HOST?.includes(host));
  const id = named ?? (isGitLab ? 'gitlab' : /github/i.test(host) ? 'github' : undefined);
  return (id ? [FORGES[id]] : [github, gitlab]).find(({ program }) => which(program, env));
}
