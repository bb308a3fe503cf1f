import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellQuote } from '../core/text.ts';
import { type Env, joinPaths, which } from '../process/env.ts';
import type { RunRequest } from './runner.ts';

export interface Subcommand {
  /** Such as `test`. */
  words: string;
  /** What to add to it. */
  options?: string;
  /** Shell that may rewrite the words after it. A subcommand with none only runs scripts, which are to meet the shim too. */
  edit?: string;
}

const shimDir = ({ reports }: RunRequest, program: string): string => join(reports, `${program}-shim`);
const markerOf = (request: RunRequest, program: string, words: string): string =>
  join(shimDir(request, program), `ran ${words}`);

/** Shell that takes a folder off the PATH, so that what the program itself starts is left alone. */
const steppingAside = (dir: string): string =>
  `case $PATH in *${shellQuote(dir)}:*) PATH=\${PATH%%${shellQuote(dir)}:*}\${PATH#*${shellQuote(dir)}:};; esac`;

export function writeScript(file: string, body: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/** Puts a script in front of each of `programs` on the PATH, which runs some shell first. */
export function wrapPrograms(request: RunRequest, env: Env, programs: readonly string[], first: string): Env {
  const dir = shimDir(request, programs.join('-'));
  for (const program of programs.filter((one) => which(one, env)))
    writeScript(join(dir, program), `${steppingAside(dir)}\n${first}\nexec ${program} "$@"`);
  return existsSync(dir) ? { PATH: joinPaths(dir, env.PATH) } : {};
}

/** Puts a script in front of `program` on the PATH that gives some of its subcommands more options. */
export function shim(request: RunRequest, env: Env, program: string, ...subcommands: Subcommand[]): Env {
  const real = which(program, env);
  if (real === undefined) return {};
  const dir = shimDir(request, program);
  const cases = subcommands.map(({ words, options, edit }) =>
    edit === undefined
      ? `"${words} "*) PATH=$whole_path;;`
      : `"${words} "*)
  shift ${words.split(' ').length}; : > ${shellQuote(markerOf(request, program, words))}
  ${edit}
  exec ${shellQuote(real)} $toolchain ${words} ${options} "$@" 2>&1;;`,
  );
  writeScript(
    join(dir, program),
    `whole_path=$PATH
${steppingAside(dir)}
toolchain=; case $1 in +*) toolchain=$1; shift;; -C) cd "$2" && shift 2;; esac
case "$* " in
${cases.join('\n')}
esac
exec ${shellQuote(real)} $toolchain "$@"`,
  );
  return { PATH: joinPaths(dir, env.PATH) };
}

export const shimRan = (request: RunRequest, program: string, words = 'test'): boolean =>
  existsSync(markerOf(request, program, words));

/** Shell that drops the words which match a `case` pattern. The options in `withValue` go with their values. */
export function dropping(pattern: string, withValue: readonly string[] = []): string {
  const joined = [pattern, ...withValue.map((option) => `${option}=*`)].join('|');
  const apart = withValue.length > 0 ? `${withValue.join('|')}) is_value=1;; ` : '';
  return `is_value=; for word; do shift; if [ "$is_value" ]; then is_value=; else case $word in ${joined}) ;; ${apart}*) set -- "$@" "$word";; esac; fi; done`;
}
