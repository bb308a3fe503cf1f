// The sandbox of macOS. In a profile, the last rule that matches decides.

import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { isInside } from '../files.ts';
import type { ClosedNetwork, Confinement, NoSandbox, Sandbox } from './sandbox.ts';
import { realPaths, tempVariables, withJavaOption } from './sandbox.ts';

const PROGRAM = '/usr/bin/sandbox-exec';

/** Compilers and system libraries write the user's own temp and cache folders here, whatever TMPDIR says. */
const SYSTEM_TEMP = '/private/var/folders';

/** Each of these has launchd, Launch Services or another application act for the command, outside the sandbox. */
const LAUNCHERS = ['job-creation', 'lsopen', 'appleevent-send'];

/** Java connects to 127.0.0.1 as ::ffff:127.0.0.1, which "localhost" in a profile doesn't match. */
const JAVA_USES_IPV4 = '-Djava.net.preferIPv4Stack=true';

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
    // A rule follows a path, so a protected file would lose it if a folder above it were renamed.
    ...rule('deny file-write-unlink', 'literal', realPaths([...hidden, ...readOnly]).flatMap(parentsOf)),
    // To connect to a socket file is neither to read nor to write it.
    ...rule('deny network-outbound', 'subpath', hidden),
    ...(network ? networkRules(network, own) : rule('allow network-outbound', 'subpath', own)),
    ...rule('allow network-outbound', 'literal', readable),
    `(deny ${LAUNCHERS.join(' ')} file-mount file-unmount)`,
  ].join('\n');
}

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
    hasOwnTmp: false,
    hasNetworkNamespace: false,
    networkTrouble: () => undefined,
    wrap: (argv, env, confinement) => ({
      argv: [PROGRAM, '-p', seatbeltProfile(confinement), ...argv],
      env: { ...(confinement.network ? withJavaOption(env, JAVA_USES_IPV4) : env), ...tempVariables(confinement.temp) },
    }),
  };
}
