import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../core/text.ts';
import { type Env, joinPaths, which } from '../process/env.ts';
import type { RunSite } from './runner.ts';

/**
 * Puts a script in front of `program` on the PATH that gives its `test` subcommand more options. `edit` is shell that
 * may rewrite the words after `test`. The script steps aside as it runs, so that nested calls are left alone.
 */
export function shim({ reports }: RunSite, env: Env, program: string, options: string, edit = ':'): Env {
  const real = which(program, env);
  if (real === undefined) return {};
  const dir = join(reports, `${program}-shim`);
  const script = `#!/bin/sh
case $PATH in *${shellQuote(dir)}:*) PATH=\${PATH%%${shellQuote(dir)}:*}\${PATH#*${shellQuote(dir)}:};; esac
toolchain=; case $1 in +*) toolchain=$1; shift;; esac
[ "$1" = test ] || exec ${shellQuote(real)} $toolchain "$@"
shift; : > ${shellQuote(join(dir, 'ran'))}
${edit}
exec ${shellQuote(real)} $toolchain test ${options} "$@" 2>&1
`;
  mkdirSync(dir);
  writeFileSync(join(dir, program), script, { mode: 0o755 });
  return { PATH: joinPaths(dir, env.PATH) };
}

export const shimRan = ({ reports }: RunSite, program: string): boolean =>
  existsSync(join(reports, `${program}-shim/ran`));

/** Shell that drops the words which match a `case` pattern. */
export const dropping = (pattern: string): string =>
  `for word; do shift; case $word in ${pattern}) ;; *) set -- "$@" "$word";; esac; done`;
