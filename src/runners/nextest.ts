import type { Reported, Runner } from './runner.ts';
import { dropping, type Subcommand, shimRan } from './shim.ts';

/** A test's result, such as `PASS [   0.008s] (1/2) shop t::adds`. `TRY 2` goes before that of a retry. */
const RESULT = /^ *(?:TRY \d+ )?([A-Z][A-Z+-]+) \[[^\]]*\] (?:\([^)]*\) )?(\S+) (\S+)$/gm;

/** These lines say that a test is still running. */
const PROGRESS = /^(START|SLOW|RETRY|TERMINATING|DELAY|SETUP)$/;
const STATUS: Record<string, Reported['status']> = { PASS: 'passed', LEAK: 'passed', SKIP: 'skipped' };

const OPTIONS = '--no-fail-fast --status-level all --final-status-level none --failure-output immediate';
/** nextest refuses an option that is given twice. */
const OVERRIDDEN = '--no-fail-fast|--nff|--fail-fast|--ff|--no-capture|--nocapture';
const OVERRIDDEN_WITH_VALUE = [
  '--status-level',
  '--final-status-level',
  '--failure-output',
  '--no-tests',
  '--max-fail',
];

function readResults(output: string): Reported[] {
  const rows = [...output.matchAll(RESULT)].filter(([, word = '']) => !PROGRESS.test(word));
  const tests = new Map<string, Reported>();
  for (const [at, { 1: word = '', 2: binary = '', 3: name = '', index }] of rows.entries()) {
    const [crate = '', target] = binary.split('::');
    const status = STATUS[word] ?? 'failed';
    tests.set(`${binary} ${name}`, {
      titles: [target ?? crate, ...name.split('::')],
      file: target && !target.includes('/') ? `tests/${target}.rs` : undefined,
      status,
      message: status === 'failed' ? output.slice(index, rows[at + 1]?.index) : undefined,
    });
  }
  return [...tests.values()];
}

/** `cargo nextest run`. Cargo looks for a subcommand in its own folder before the PATH, so the shim for `cargo` takes it. */
export const nextest: Runner = {
  id: 'nextest',
  oneTest: { program: 'cargo nextest run', args: 'NAME' },
  // It calls a test skipped that was only not chosen.
  read: (request, output) =>
    shimRan(request, 'cargo', 'nextest run')
      ? readResults(output).filter(({ status }) => !request.selection || status !== 'skipped')
      : undefined,
  selects: () => true,
};

export const nextestSubcommand = (filtering: string): Subcommand => ({
  words: 'nextest run',
  options: `${OPTIONS} --no-tests=pass`,
  edit: `${dropping(OVERRIDDEN, OVERRIDDEN_WITH_VALUE)}; ${filtering}`,
});
