import { spawnSync } from 'node:child_process';
import { join, sep } from 'node:path';
import type { Env } from '../process/env.ts';
import { claudeHome } from './claude.ts';

export interface HookCall {
  chat: string;
  promptId: string;
  transcript: string;
  nested: boolean;
}

function processOf(pid: number): { parent: number; args: string } {
  const [, parent, args = ''] =
    /^\s*(\d+) (.*)/s.exec(
      spawnSync('ps', ['-ww', '-o', 'ppid=,args=', '-p', `${pid}`], { encoding: 'utf8' }).stdout ?? '',
    ) ?? [];
  return { parent: Number(parent), args: args.trim() };
}

/** Why the parent of this process is not a hook that Claude Code itself ran, in a chat that a person attends. */
export function doubtOf({ chat, promptId, transcript, nested }: HookCall, env: Env): string | undefined {
  if (env.PAWL_ROLE || nested || Object.keys(env).some((name) => name.startsWith('PAWL_MARK_')))
    return 'that line came from an agent';
  // The host runs a hook through one plain shell. An agent's commands go through one that first loads the user's profile.
  const starter = processOf(process.ppid).parent;
  const { parent, args } = processOf(starter);
  const host = /^\S*sh -c [^;&|<>\n]* hook claude$/.test(args) ? parent : starter;
  const own =
    `${host}` === env.CLAUDE_PID && /claude/i.test(processOf(host).args) && env.AI_AGENT?.endsWith('_harness');
  const kept =
    transcript.startsWith(join(claudeHome(env), 'projects') + sep) &&
    transcript.endsWith(`${sep}${chat}.jsonl`) &&
    !transcript.includes('..');
  if (!own || !kept || chat !== env.CLAUDE_CODE_SESSION_ID || promptId === '')
    return "that line did not come from Claude Code's own prompt hook";
  return env.CLAUDE_CODE_SESSION_ATTENDED === '0' ? 'no person attends this chat' : undefined;
}
