import type { Conversation, Usage } from '../core/events.ts';
import type { Agent, Role } from '../core/plan/config.ts';
import type { Env } from '../process/env.ts';
import type { Command, Exit } from '../process/execute.ts';
import type { Outage } from './outage.ts';

export type KeptConversation = Omit<Conversation, 'place'>;

export interface HostOrder {
  agent: Agent;
  role: Role;
  prompt: string;
  /** The commands that the agent needs in order to check its own work. */
  commands: readonly string[];
  /** Whether a later attempt may want to go on in this conversation. */
  keepsConversation?: boolean;
  /** The conversation to go on in. */
  resume?: KeptConversation;
  cwd: string;
  sandboxed: boolean;
  /** Its share of the goal's cost budget. */
  usd?: number;
  /** For a host that runs in pawl's own process. `start` sees to these for the others. */
  env: Env;
  signal: AbortSignal;
  timeoutMs: number;
  /** The task's files, as part of a prompt. */
  files(): Promise<string>;
  /** The paths and globs that its role may write. */
  writable: readonly string[];
  /** Runs the host in the attempt's worktree. */
  start(command: Pick<Command, 'argv' | 'input' | 'idleMs' | 'onLine' | 'converse'> & { env?: Env }): Promise<Exit>;
  /** Says in a few words what the agent is doing. */
  progress(note: string): void;
}

export interface AgentRun {
  exit: Pick<Exit, 'ended' | 'code' | 'durationMs' | 'output' | 'obstacles'>;
  /** The agent's last words. Only a reviewer's are read. */
  reply: string;
  usage?: Usage;
  conversation?: KeptConversation;
  /** Why the host, as opposed to the work, failed. */
  failure?: string;
  /** Set where that failure is a limit or an outage, which waiting mends. */
  outage?: Outage;
  /** It stopped because it had spent `usd`. */
  capped?: boolean;
  /** Its work, where it can't write files. */
  diff?: string;
  /** The same, as whole files by their paths. */
  written?: [path: string, text: string][];
}

export interface Trouble {
  message: string;
  fix: string;
}

export interface Host {
  run(assignment: HostOrder): Promise<AgentRun>;
  /** What keeps this agent from running, if anything does. */
  diagnose(agent: Agent, env: Env): Trouble | undefined;
  /** How to log in, if no sign of a login is to be seen. It looks only at whether there is one. */
  login?(env: Env): string | undefined;
  /** The host's own state, which it may write in a sandbox, the parts of that which it may not, and where its login is. */
  state(env: Env): { writable: string[]; readOnly: string[]; madeFirst?: string[]; logins?: string[] };
  /** Whether a secret variable is one that it logs in with. */
  isOwnKey?(name: string, agent: Agent, env: Env): boolean;
  /** The hosts that it calls, for the config's `network`. */
  reaches?(env: Env): string[];
  /** The command that prints its version, and the oldest version that pawl can drive. */
  version?: { argv(agent: Agent): string[]; least: string; update: string };
}
