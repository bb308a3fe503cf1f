// Landlock restricts a process without any privilege, so it also works where namespaces are denied, as in most containers.
// Node can't make a system call, so Perl makes them: git needs Perl, so it is mostly there.

import { spawnSync } from 'node:child_process';
import type { Env } from '../env.ts';
import { which } from '../env.ts';
import type { NoSandbox, Sandbox } from './sandbox.ts';
import { realPaths, tempVariables, withJavaOption } from './sandbox.ts';

/** Calls 444 to 446 make a set of rules, add a rule, and enforce the set. They have these numbers on every processor. */
const ENFORCE_AND_RUN = `
  syscall(446, $rules, 0) == 0 or exit 126;
  exec { $ARGV[0] } @ARGV;
  exit 127;`;

/** Landlock can only list the ports that stay open. */
const CLOSE_PORTS = `
  my %closed = map { $_ => 1 } split /,/, shift;
  my $connect = 2;
  my $handled = pack 'QQ', 0, $connect;
  my $rules = syscall 444, $handled, 16, 0;
  exit 126 if $rules < 0;
  for (1 .. 65535) { my $rule = pack 'QQ', $connect, $_; $closed{$_} or syscall(445, $rules, 2, $rule, 0) == 0 or exit 126 }
  ${ENFORCE_AND_RUN}`;

/** Its arguments are the number of the `prctl` call, the paths that may be written, `--` and the command. */
const CONFINE_WRITES = `
  my ($write_file, $every_write, $signals_and_abstract_sockets, $o_path, $no_new_privileges) = (0x4002, 0x7ff2, 3, 010000000, 38);
  my $handled = pack 'QQQ', $every_write, 0, syscall(444, 0, 0, 1) >= 6 ? $signals_and_abstract_sockets : 0;
  my $rules = syscall 444, $handled, 24, 0;
  $rules >= 0 and syscall(0 + shift, $no_new_privileges, 1, 0, 0, 0) == 0 or exit 126;
  while ((my $path = shift) ne '--') {
    sysopen my $opened, $path, $o_path or exit 126;
    my $rule = pack 'Ql', -d $path ? $every_write : $write_file, fileno $opened;
    syscall(445, $rules, 1, $rule, 0) == 0 or exit 126;
  }
  ${ENFORCE_AND_RUN}`;

/** The first version of Landlock that covers each. Before version 3, any file could still be cut short. */
const VERSION_FOR = { writes: 3, ports: 4 };
const PRCTL: Partial<Record<NodeJS.Architecture, number>> = { x64: 157, arm64: 167 };
const HARMLESS_DEVICES = ['/dev/null', '/dev/zero', '/dev/full', '/dev/ptmx'];

function perlWithLandlock(env: Env, version: number): string | undefined {
  const perl = process.platform === 'linux' ? which('perl', env) : undefined;
  const trial = `exit(syscall(444, 0, 0, 1) < ${version})`;
  return perl && spawnSync(perl, ['-e', trial], { env }).status === 0 ? perl : undefined;
}

/** What to put before a sandboxed command so that it can't connect to `ports`. It is empty where the kernel can't do that. */
export function portCloser(env: Env, ports: readonly number[]): string[] {
  const perl = perlWithLandlock(env, VERSION_FOR.ports);
  return perl ? [perl, '-e', CLOSE_PORTS, ports.join()] : [];
}

/** A sandbox that confines writes, and neither hides a file nor closes the network. */
export function landlock(inherited: Env): Sandbox | NoSandbox {
  const [perl, prctl] = [perlWithLandlock(inherited, VERSION_FOR.writes), PRCTL[process.arch]];
  const lacking = { cause: 'Landlock takes Linux 6.2 and Perl.', fix: 'Install bubblewrap or Perl.' };
  if (!perl || !prctl) return lacking;
  return {
    name: 'landlock',
    shadowsHome: false,
    hasOwnTmp: false,
    hasNetworkNamespace: false,
    networkTrouble: () => lacking,
    wrap: (argv, env, { temp, writable }) => ({
      argv: [
        perl,
        '-e',
        CONFINE_WRITES,
        `${prctl}`,
        ...realPaths([temp, ...writable, ...HARMLESS_DEVICES]),
        '--',
        ...argv,
      ],
      env: { ...withJavaOption(env, `-Djava.io.tmpdir=${temp}`), ...tempVariables(temp) },
    }),
  };
}
