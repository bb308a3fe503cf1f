import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../core/text.ts';
import { type Env, joinPaths, which } from '../process/env.ts';
import type { RunSite } from './runner.ts';

export interface Subcommand {
  /** Such as `test`. */
  words: string;
  /** What to add to it. */
  options: string;
  /** Shell that may rewrite the words after it. */
  edit: string;
}

const shimDir = ({ reports }: RunSite, program: string): string => join(reports, `${program}-shim`);
const markerOf = (site: RunSite, program: string, words: string): string =>
  join(shimDir(site, program), `ran ${words}`);

/**
 * Puts a script in front of `program` on the PATH that gives some of its subcommands more options. The script steps
 * aside as it runs, so that nested calls are left alone.
 */
export function shim(site: RunSite, env: Env, program: string, ...subcommands: Subcommand[]): Env {
  const real = which(program, env);
  if (real === undefined) return {};
  const dir = shimDir(site, program);
  const cases = subcommands.map(
    ({ words, options, edit }) => `"${words} "*)
  shift ${words.split(' ').length}; : > ${shellQuote(markerOf(site, program, words))}
  ${edit}
  exec ${shellQuote(real)} $toolchain ${words} ${options} "$@" 2>&1;;`,
  );
  const script = `#!/bin/sh
case $PATH in *${shellQuote(dir)}:*) PATH=\${PATH%%${shellQuote(dir)}:*}\${PATH#*${shellQuote(dir)}:};; esac
toolchain=; case $1 in +*) toolchain=$1; shift;; esac
case "$* " in
${cases.join('\n')}
esac
exec ${shellQuote(real)} $toolchain "$@"
`;
  mkdirSync(dir);
  writeFileSync(join(dir, program), script, { mode: 0o755 });
  return { PATH: joinPaths(dir, env.PATH) };
}

export const shimRan = (site: RunSite, program: string, words = 'test'): boolean =>
  existsSync(markerOf(site, program, words));

/** Shell that drops the words which match a `case` pattern. */
export const dropping = (pattern: string): string =>
  `for word; do shift; case $word in ${pattern}) ;; *) set -- "$@" "$word";; esac; done`;
