// A forge is reached through its own command-line client, which has the person's login.

import type * as z from 'zod';
import { Fault } from '../core/stop.ts';
import { head, inert, parseJson, tail } from '../core/text.ts';
import type { Fork } from '../git/remote.ts';
import type { Env } from '../process/env.ts';
import { execute, mishap } from '../process/execute.ts';

export interface PullRequest {
  number: number;
  url: string;
  body: string;
  state: 'open' | 'merged' | 'closed';
}

/** A branch in `origin`, which may be a fork. */
export interface SourceBranch {
  branch: string;
  fork?: Fork;
}

/** A review comment that nobody has resolved, or a check that failed. */
export interface Remark {
  kind: 'comment' | 'check';
  /** A file and line, or a check's name. */
  about: string;
  text: string;
}

/** Runs the client, and reads what it prints. A failure is thrown as a `Fault`. */
export interface Client {
  text(args: string[], input?: string): Promise<string>;
  json<T>(schema: z.ZodType<T>, args: string[], input?: object): Promise<T>;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
}

export interface Forge {
  program: string;
  issue(client: Client, number: number): Promise<Issue>;
  /** The pull requests of a branch, the newest first. */
  find(client: Client, source: SourceBranch): Promise<PullRequest[]>;
  /** Returns its address. */
  open(client: Client, request: SourceBranch & { base?: string; title: string; body: string }): Promise<string>;
  setBody(client: Client, request: PullRequest & SourceBranch, body: string): Promise<void>;
  remarks(client: Client, request: PullRequest & SourceBranch): Promise<Remark[]>;
}

const TIMEOUT_MS = 120_000;
const QUIET = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GLAB_CHECK_UPDATE: 'false',
  GLAB_NO_PROMPT: '1',
  NO_COLOR: '1',
};

/** `done` says what has been done already, for when the client fails. */
export function clientOf({ program }: Forge, cwd: string, env: Env, signal: AbortSignal, done = ''): Client {
  const fix = `${done}Check the login with \`${program} auth status\`, and try again.`;
  const text: Client['text'] = async (args, input) => {
    const exit = await execute({
      argv: [program, ...args],
      cwd,
      env: { ...env, ...QUIET },
      input,
      signal,
      timeoutMs: TIMEOUT_MS,
    });
    if (exit.code === 0) return exit.stdout;
    throw new Fault(`${program} ${args[0]} ${mishap(exit) ?? 'failed'}: ${tail(inert(exit.output).trim(), 600)}`, fix);
  };
  return {
    text,
    async json(schema, args, input) {
      const printed = await text(args, input && JSON.stringify(input));
      const { success, data } = schema.safeParse(parseJson(printed));
      if (success) return data;
      throw new Fault(
        `${program} ${args[0]} gave an answer that pawl can't read: ${head(inert(printed), 200)}`,
        `Update ${program}.`,
      );
    },
  };
}
