// The sandbox of macOS. In a profile, the last rule that matches decides.

import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import type { Env } from '../env.ts';
import { isInside } from '../files.ts';
import type { ClosedNetwork, Confinement, NoSandbox, Sandbox } from './sandbox.ts';
import { realPaths } from './sandbox.ts';

const PROGRAM = '/usr/bin/sandbox-exec';

/** Compilers and system libraries write the user's own temp and cache folders here, whatever TMPDIR says. */
const SYSTEM_TEMP = '/private/var/folders';

const rule = (verdict: string, filter: 'subpath' | 'literal', paths: readonly string[]): string[] =>
  realPaths(paths).map((path) => `(${verdict} (${filter} ${JSON.stringify(path)}))`);

const parentsOf = (path: string): string[] => (path === '/' ? [] : [dirname(path), ...parentsOf(dirname(path))]);

/** macOS has no network namespace, so loopback stays open but for the ports that the machine's own services hold. */
function networkRules({ blockedServices }: ClosedNetwork, writable: readonly string[]): string[] {
  return [
    '(deny network*)',
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...blockedServices.map(({ port }) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    ...rule('allow network*', 'subpath', writable),
  ];
}

export function seatbeltProfile({ temp, hidden, readable, writable, readOnly, network }: Confinement): string {
  const own = [temp, ...writable];
  const isInWritable = (path: string) => writable.some((dir) => isInside(dir, path));
  return [
    '(version 1)(allow default)(deny file-write*)',
    `(allow file-write* (subpath "/dev") (subpath "${SYSTEM_TEMP}"))`,
    // The checkout or the state may be in the system's temp folder, as the demo's is.
    ...rule(
      'deny file-write*',
      'subpath',
      readOnly.filter((path) => !isInWritable(path)),
    ),
    ...rule('deny file-read-data file-write*', 'subpath', hidden),
    ...rule('allow file-read-data', 'subpath', readable),
    // Bun, which Claude Code and OpenCode are built on, lists every folder above the one that it starts in.
    ...rule('allow file-read-data', 'literal', own.flatMap(parentsOf)),
    ...rule('allow file-read-data file-write*', 'subpath', own),
    ...rule('deny file-write*', 'subpath', readOnly.filter(isInWritable)),
    ...(network ? networkRules(network, own) : []),
  ].join('\n');
}

/** Claude Code's shell tool and zsh don't follow TMPDIR, and would write to /tmp. */
export const tempVariables = (temp: string): Env => ({
  TMPDIR: temp,
  CLAUDE_CODE_TMPDIR: temp,
  TMPPREFIX: join(temp, 'zsh'),
});

export function seatbelt(): Sandbox | NoSandbox {
  const trial = spawnSync(PROGRAM, ['-p', '(version 1)(allow default)', '/usr/bin/true'], { timeout: 10_000 });
  if (trial.status !== 0)
    return {
      cause: 'sandbox-exec fails, as it does inside another sandbox.',
      fix: 'Start pawl from a plain terminal.',
    };
  return {
    name: 'seatbelt',
    shadowsHome: false,
    hasNetworkNamespace: false,
    networkTrouble: () => undefined,
    wrap: (argv, env, confinement) => ({
      argv: [PROGRAM, '-p', seatbeltProfile(confinement), ...argv],
      env: { ...env, ...tempVariables(confinement.temp) },
    }),
  };
}
