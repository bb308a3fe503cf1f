import { detectAgent } from 'agent-cli-detector';
import type { Env } from '../process/env.ts';

/** The sign that an environment is an agent's, if there is one. */
export function agentSign(env: Env): string | undefined {
  if (env.PAWL_ROLE) return 'PAWL_ROLE is set';
  if (Object.keys(env).some((name) => name.startsWith('PAWL_MARK_'))) return 'pawl itself started this process';
  const found = detectAgent({ env: { ...env } });
  if (found.agent) return `${found.agent.name} has marked it`;
  const other = ['CODEX_SANDBOX', 'CLAUDE_CODE_ENTRYPOINT', 'AI_AGENT'].find((name) => env[name]);
  return other && `${other} is set`;
}
