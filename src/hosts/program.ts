import type { Agent } from '../core/plan/config.ts';
import { type Env, throughShell, which } from '../process/env.ts';
import type { Assignment, Trouble } from './host.ts';

// What the hosts that are programs of their own have in common.

/** Longer than the ten minutes for which a host lets one shell command run in silence. */
export const IDLE_MS = 12 * 60_000;

export const argvOf = ({ run }: Agent, program: string, args: readonly string[]): string[] =>
  run ? [...throughShell(`${run} "$@"`), program, ...args] : [program, ...args];

export function absence(
  { run }: Agent,
  env: Env,
  host: { program: string; title: string; npm: string },
): Trouble | undefined {
  if (run !== undefined || which(host.program, env)) return undefined;
  return {
    message: `${host.title} (${host.program}) is not on the PATH.`,
    fix: `Install it with \`npm install -g ${host.npm}\`, or name another agent in .pawl/config.yaml.`,
  };
}

/** The simple commands that an agent needs in order to check its own work. */
export const stepsOf = ({ commands }: Assignment): string[] =>
  commands
    .flatMap((command) => command.split(/&&|\|\||[;|]/))
    .map((step) => step.trim())
    .filter((step) => /^[^()]+$/.test(step));
