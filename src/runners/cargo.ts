import { shellQuote } from '../core/text.ts';
import { nextestSubcommand } from './nextest.ts';
import type { Reported, Runner, RunRequest } from './runner.ts';
import { dropping, shim, shimRan } from './shim.ts';

const STATUS: Record<string, Reported['status']> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

function readTarget(section: string): Reported[] {
  const [, source, binary, docs] =
    /^\s*(?:Running (?:unittests )?(.+?) \(.*?([^/]+)-\w+\)|Doc-tests (\S+))/.exec(section) ?? [];
  const [results = '', ...failures] = section.split(/^---- (?=.+ stdout ----$)/m);
  const tests = [...results.matchAll(/^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/gm)].map(
    ([, name = '', word = '']): Reported => ({
      // A doc test is named by its line, which moves, and by its type's parameters, which change.
      titles: [binary ?? docs ?? '', ...(docs ? [name.replace(/ ?\(line \d+\)|<.*>/g, '')] : name.split('::'))],
      file: docs ? /^(.+?) - /.exec(name)?.[1] : source?.startsWith('tests/') ? source : undefined,
      status: STATUS[word] ?? 'failed',
      message: failures.find((failure) => failure.startsWith(`${name} stdout`))?.split(/^failures:$/m)[0],
    }),
  );
  const cutShort = /^running \d+ tests?$/m.test(section) && !/^test result: /m.test(section);
  return cutShort ? [...tests, { titles: [binary ?? ''], file: source, status: 'unloaded', message: section }] : tests;
}

/** Shell that hands the test binaries the names to look for. They take those after a `--`. */
function filtering({ selection }: RunRequest): string {
  if (!selection) return ':';
  const names = selection.functions.length > 0 ? selection.functions : ['no test is chosen'];
  return `case " $* " in *" -- "*) ;; *) set -- "$@" --;; esac; set -- "$@" ${names.map(shellQuote).join(' ')}`;
}

export const cargo: Runner = {
  id: 'cargo',
  oneTest: { program: 'cargo test', args: 'NAME' },

  // With -q there are no names, and with --nocapture a test's own output breaks up the line that has its result.
  prepare: (request, env) => ({
    ...shim(
      request,
      env,
      'cargo',
      {
        words: 'test',
        options: '--no-fail-fast',
        edit: `${dropping('-q|--quiet|--no-fail-fast|--nocapture|--no-capture')}; ${filtering(request)}`,
      },
      nextestSubcommand(filtering(request)),
    ),
    CARGO_TERM_COLOR: 'never',
  }),

  selects: () => true,

  read: (request, output) =>
    shimRan(request, 'cargo') ? output.split(/^(?= +(?:Running|Doc-tests) )/m).flatMap(readTarget) : undefined,
};
