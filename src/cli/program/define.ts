import type { Command } from 'commander';
import type { Stop } from '../../core/stop.ts';
import type { Answer, CliContext } from '../context.ts';
import { nameOf, positive } from '../values.ts';

/** One that speaks a protocol of its own has no answer. */
export type Action = (context: CliContext) => Promise<Answer | Stop | undefined>;

/** How a group of commands adds itself to the program. */
export interface Definer {
  command(usage: string, description: string, example: string, parent?: Command): Command;
  /** Makes `call` the action to take, and loads its code only then. */
  lazily<Module>(load: () => Promise<Module>, call: (module: Module, context: CliContext) => ReturnType<Action>): void;
}

export const SIGN_KEY = ['--sign-key <key>', 'the SSH key to sign with'] as const;
export const SIGNER = ['--signer <name>', 'who signs, as an allowed-signers file names them'] as const;
export const SIGNERS = ['--allowed-signers <file>', 'refuse what none of these SSH keys has signed'] as const;
export const JOBS = ['-j, --jobs <n>', 'how many tasks to work on at once', positive] as const;
export const PULL_REQUEST = ['--pr', 'when the goal is done, push its branch and open its pull request'] as const;
export const AGENT = ['--agent <name>', 'the outside agent that is asking', nameOf] as const;
