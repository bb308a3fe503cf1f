import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { type Env, which } from './env.ts';
import { isInside } from './files.ts';

/** What a confined command may touch. All else is readable and not writable. Later lists win over earlier ones. */
export interface Confinement {
  /** Stands in for /tmp. */
  temp: string;
  /** Paths that it must be able to read, even in /tmp. */
  needs: readonly string[];
  hidden: readonly string[];
  writable: readonly string[];
  readOnly: readonly string[];
}

export interface Sandbox {
  name: 'bubblewrap' | 'seatbelt';
  /** Whether writes to the home folder succeed and are thrown away, which lets tools use their caches. */
  shadowsHome: boolean;
  wrap(argv: readonly string[], confinement: Confinement): { argv: string[]; env: Env };
}

const real = (paths: readonly string[]): string[] => [
  ...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path))),
];

const works = (program: string, args: readonly string[]): boolean =>
  spawnSync(program, args, { stdio: 'ignore', timeout: 10_000 }).status === 0;

// Root keeps its capabilities unless they are dropped, and could then unmount what hides the state.
const ISOLATED = [
  '--ro-bind',
  '/',
  '/',
  '--dev',
  '/dev',
  '--proc',
  '/proc',
  '--unshare-pid',
  '--unshare-ipc',
  '--cap-drop',
  'ALL',
  '--die-with-parent',
];

/** Sockets through which a command could have something else act for it. */
const DEPUTIES = ['/run/user', '/run/docker.sock', '/run/podman', '/run/dbus', '/run/systemd/private'];

function bubblewrap(env: Env): Sandbox | undefined {
  const program = which('bwrap', env);
  if (!program) return undefined;
  const [home] = real([env.HOME ?? '']).filter((path) => path !== '/' && path !== '/tmp');
  const shadow = home ? ['--overlay-src', home, '--tmp-overlay', home] : [];
  const shadowsHome = home !== undefined && works(program, [...ISOLATED, ...shadow, 'true']);
  if (!shadowsHome && !works(program, [...ISOLATED, 'true'])) return undefined;
  const bind = (flag: string, paths: readonly string[]) => real(paths).flatMap((path) => [flag, path, path]);
  return {
    name: 'bubblewrap',
    shadowsHome,
    wrap(argv, { temp, needs, hidden, writable, readOnly }) {
      const inTmp = needs
        .flatMap((path) => /^\/tmp\/[^/]+/.exec(path)?.[0] ?? [])
        .filter((path) => !/^\/tmp\/(tmux-|ssh-|\.X11)/.test(path));
      const covers = real([...hidden, ...DEPUTIES]).filter(
        (path, _at, all) => !all.some((other) => other !== path && isInside(other, path)),
      );
      const mounts = [
        ...['--bind', temp, '/tmp'],
        ...bind('--ro-bind', inTmp),
        ...(shadowsHome ? shadow : []),
        ...bind(
          '--ro-bind',
          readOnly.filter((path) => !writable.some((dir) => isInside(dir, path))),
        ),
        ...covers.flatMap((path) =>
          statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
        ),
        ...bind('--bind', writable),
        ...bind(
          '--ro-bind',
          readOnly.filter((path) => writable.some((dir) => isInside(dir, path))),
        ),
      ];
      return {
        argv: [program, ...ISOLATED, ...mounts, '--', '/bin/sh', '-c', 'exec "$@"', 'pawl', ...argv],
        env: { TMPDIR: '/tmp' },
      };
    },
  };
}

function seatbelt(): Sandbox | undefined {
  const program = '/usr/bin/sandbox-exec';
  if (!works(program, ['-p', '(version 1)(allow default)', '/usr/bin/true'])) return undefined;
  const rule = (verdict: string, paths: readonly string[]) =>
    real(paths).map((path) => `(${verdict} (subpath ${JSON.stringify(path)}))`);
  return {
    name: 'seatbelt',
    shadowsHome: false,
    wrap(argv, { temp, hidden, writable, readOnly }) {
      const profile = [
        '(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev"))',
        ...rule('deny file-read-data', hidden),
        ...rule('allow file-read-data file-write*', [temp, ...writable]),
        ...rule(
          'deny file-write*',
          readOnly.filter((path) => writable.some((dir) => isInside(dir, path))),
        ),
      ];
      return { argv: [program, '-p', profile.join('\n'), ...argv], env: { TMPDIR: temp } };
    },
  };
}

/** The sandbox that works on this machine, if one does. */
export const findSandbox = (env: Env): Sandbox | undefined =>
  process.platform === 'darwin' ? seatbelt() : bubblewrap(env);
