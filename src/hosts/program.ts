import { existsSync, readFileSync } from 'node:fs';
import type { Agent } from '../core/plan/config.ts';
import { entryFor } from '../core/plan/network.ts';
import { shellSteps } from '../core/text.ts';
import { type Env, throughShell, which } from '../process/env.ts';
import type { Host, HostOrder, Trouble } from './host.ts';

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
export const stepsOf = ({ commands }: HostOrder): string[] =>
  [...new Set(commands.flatMap(shellSteps))].filter((step) => /^[^()]+$/.test(step));

export const versionCheck = (program: string, least: string, npm: string): NonNullable<Host['version']> => ({
  argv: (agent) => argvOf(agent, program, ['--version']),
  least,
  update: `Update it: npm install -g ${npm}@latest`,
});

export const versionIn = (output: string): string | undefined => /\d+\.\d+\.\d+/.exec(output)?.[0];

/** The `network` entries for the addresses in a text, such as a host's settings. */
export const hostsIn = (text: string): string[] =>
  (text.match(/\bhttps?:\/\/[^\s"',;)]+/g) ?? [])
    .filter((url) => URL.canParse(url))
    .map((url) => new URL(url))
    .map(({ hostname, port, protocol }) => entryFor(hostname, Number(port || (protocol === 'http:' ? 80 : 443))));

/** The lines of a settings file that match. None if it isn't there. */
export const linesIn = (file: string, pattern: RegExp): string =>
  existsSync(file) ? (readFileSync(file, 'utf8').match(pattern) ?? []).join('\n') : '';

/** This run's part of a conversation's running total. A total that has fallen was begun afresh, so all of it counts. */
export const sinceEarlier = (total: number, earlier = 0): number => (total >= earlier ? total - earlier : total);
