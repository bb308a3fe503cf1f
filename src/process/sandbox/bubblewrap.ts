import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { delimiter } from 'node:path';
import { asset } from '../../assets.ts';
import { head, inert, shellQuote } from '../../core/text.ts';
import { type Env, which } from '../env.ts';
import { isInside } from '../files.ts';
import { listeningSocketFiles } from './listeners.ts';
import type { ClosedNetwork, Confinement, NoSandbox, Sandbox } from './sandbox.ts';
import { PROXY_SOCKET, realPaths } from './sandbox.ts';

const ISOLATED = [
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
  ...['--unshare-pid', '--unshare-ipc', '--die-with-parent'],
  // Root keeps its capabilities unless they are dropped, and could then unmount what hides the state.
  ...['--cap-drop', 'ALL'],
];

export const CONTAINER_SOCKETS = ['/run/docker.sock', '/run/podman'];
/** Sockets through which a command could have something else act for it. */
const SERVICE_SOCKETS = [...CONTAINER_SOCKETS, '/run/user', '/run/dbus', '/run/systemd/private'];

/** The folders in /tmp where tmux, the SSH agent and the X server listen. */
export const DESKTOP_SOCKETS = /^\/tmp\/(tmux-|ssh-|\.X11)/;

const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
/** What bubblewrap says when AppArmor lets it make a namespace, and then denies it every right in there. */
const APPARMOR_SYMPTOM = /setting up uid map: Permission denied|RTM_NEWADDR: Operation not permitted/;

function explain(program: string, complaint: string): NoSandbox {
  const isRestricted = existsSync(APPARMOR_SWITCH) && readFileSync(APPARMOR_SWITCH, 'utf8').trim() === '1';
  if (isRestricted || APPARMOR_SYMPTOM.test(complaint)) {
    const profile = `abi <abi/4.0>, profile bwrap ${program} flags=(unconfined) { userns, }`;
    return {
      cause: `AppArmor denies bubblewrap its user namespace (${complaint}).`,
      fix: `Allow it: echo '${profile}' | sudo tee /etc/apparmor.d/bwrap && sudo systemctl reload apparmor`,
    };
  }
  return {
    cause: `bubblewrap is installed, and fails (${complaint}).`,
    fix: 'Allow user namespaces. In a container, that takes a seccomp profile that permits them.',
  };
}

/** Why bubblewrap can't run a command with these options, if it can't. */
function troubleWith(program: string, options: readonly string[]): NoSandbox | undefined {
  const { status, stderr } = spawnSync(program, [...ISOLATED, ...options, 'true'], {
    encoding: 'utf8',
    timeout: 10_000,
  });
  return status === 0 ? undefined : explain(program, head(inert(stderr ?? '').trim(), 300) || `exit ${status}`);
}

const bind = (flag: string, paths: readonly string[]): string[] =>
  realPaths(paths).flatMap((path) => [flag, path, path]);

/** The outermost of the paths, each behind an empty folder or an unreadable file. */
function cover(paths: readonly string[]): string[] {
  return realPaths(paths)
    .filter((path, _at, all) => !all.some((other) => other !== path && isInside(other, path)))
    .flatMap((path) => (statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path]));
}

function mountsFor({ temp, needs, hidden, readable, writable, readOnly, network }: Confinement, homeOverlay: string[]) {
  const inTmp = needs
    .flatMap((path) => /^\/tmp\/[^/]+/.exec(path)?.[0] ?? [])
    .filter((path) => !DESKTOP_SOCKETS.test(path));
  const isInWritable = (path: string) => writable.some((dir) => isInside(dir, path));
  // A network namespace doesn't keep a command from a socket that is a file. Most of /tmp is out of its sight anyway.
  const inSight = realPaths([...inTmp, ...readOnly, ...readable, ...writable, ...homeOverlay.slice(-1)]);
  const listed = realPaths(readable);
  const sockets = realPaths(network ? listeningSocketFiles() : []).filter(
    (path) => !listed.includes(path) && (!isInside('/tmp', path) || inSight.some((dir) => isInside(dir, path))),
  );
  return [
    ...['--bind', temp, '/tmp'],
    ...bind('--ro-bind-try', inTmp),
    ...homeOverlay,
    ...bind(
      '--ro-bind',
      readOnly.filter((path) => !isInWritable(path)),
    ),
    ...cover([...hidden, ...SERVICE_SOCKETS]),
    ...bind('--ro-bind-try', readable),
    ...bind('--bind', writable),
    ...bind('--ro-bind', readOnly.filter(isInWritable)),
    ...cover(sockets),
  ];
}

/** Shell that starts the relay in the command's namespace, and waits until it listens. */
function startRelay({ proxyPort, allowedServices }: ClosedNetwork): string {
  const relay = [
    process.execPath,
    asset('relay.cjs'),
    `/tmp/${PROXY_SOCKET}`,
    `${proxyPort}`,
    JSON.stringify(allowedServices),
  ];
  return `{ env -i ${relay.map(shellQuote).join(' ')} </dev/null 2>/dev/null & } | read _;`;
}

/** fnm puts Node on the PATH through a link under /run/user, which is hidden. */
const withoutHiddenLinks = (path: string): string =>
  path
    .split(delimiter)
    .map((entry) => (isInside('/run/user', entry) ? (realPaths([entry])[0] ?? entry) : entry))
    .join(delimiter);

export function bubblewrap(inherited: Env): Sandbox | NoSandbox {
  const program = which('bwrap', inherited);
  if (!program) return { cause: 'bubblewrap is not installed.', fix: 'Install it: sudo apt install bubblewrap' };
  const [home] = realPaths([inherited.HOME ?? '']).filter((path) => path !== '/' && path !== '/tmp');
  // This takes bubblewrap 0.11, and fails if anything is mounted under the home folder.
  const overlay = home ? ['--overlay-src', home, '--tmp-overlay', home] : [];
  const shadowsHome = home !== undefined && !troubleWith(program, overlay);
  const trouble = shadowsHome ? undefined : troubleWith(program, []);
  if (trouble) return trouble;
  return {
    name: 'bubblewrap',
    shadowsHome,
    hasOwnTmp: true,
    hasNetworkNamespace: true,
    networkTrouble: () => troubleWith(program, ['--unshare-net']),
    wrap(argv, env, confinement) {
      const { network } = confinement;
      const options = [
        ...ISOLATED,
        ...(network ? ['--unshare-net'] : []),
        ...mountsFor(confinement, shadowsHome ? overlay : []),
      ];
      const script = `${network ? startRelay(network) : ''} exec "$@"`;
      return {
        argv: [program, ...options, '--', '/bin/sh', '-c', script, 'pawl', ...argv],
        env: { ...env, TMPDIR: '/tmp', PATH: env.PATH && withoutHiddenLinks(env.PATH) },
      };
    },
  };
}
