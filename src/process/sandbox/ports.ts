// Closes TCP ports to a command with Landlock (Linux 6.7), which takes no privilege. It can only list the ports that stay
// open, and Node can't make a system call, so Perl makes one for each: git needs Perl, so it is mostly there.

import { spawnSync } from 'node:child_process';
import type { Env } from '../env.ts';
import { which } from '../env.ts';

const PROGRAM = `
  my %closed = map { $_ => 1 } split /,/, shift;
  my $connect = 2;
  my $handled = pack 'QQ', 0, $connect;
  my $rules = syscall 444, $handled, 16, 0;
  exit 126 if $rules < 0;
  for (1 .. 65535) { my $rule = pack 'QQ', $connect, $_; $closed{$_} or syscall(445, $rules, 2, $rule, 0) == 0 or exit 126 }
  syscall(446, $rules, 0) == 0 or exit 126;
  exec { $ARGV[0] } @ARGV;
  exit 127;`;

/** What to put before a command so that it can't connect to `ports`. It works only where no new privileges can be gained. */
export const closing = (perl: string, ports: readonly number[]): string[] => [perl, '-e', PROGRAM, ports.join()];

/** The Perl that can close ports here, if the kernel can. */
export function portCloser(env: Env): string | undefined {
  const perl = process.platform === 'linux' ? which('perl', env) : undefined;
  return perl && spawnSync(perl, ['-e', 'exit(syscall(444, 0, 0, 1) < 4)'], { env }).status === 0 ? perl : undefined;
}
