import { isAbsolute, posix, relative } from 'node:path';
import type { TestResult } from '../core/results.ts';
import { withoutSecrets } from '../core/secrets.ts';
import { head, inert } from '../core/text.ts';
import type { Env } from '../process/env.ts';
import type { Exit } from '../process/execute.ts';
import { emptyDir } from '../process/files.ts';
import { RUNNERS } from './registry.ts';
import { writeRequest } from './reports.ts';
import { type LinesRun, type Reported, type RunRequest, Unreadable } from './runner.ts';

export interface Observed {
  exit: Exit;
  runners: string[];
  tests: TestResult[];
  selectable?: boolean;
  linesRun?: LinesRun;
  /** Why the results can't be trusted to be whole. */
  unreadable?: string;
}

/** A text as it is stored: with no secret, and without the worktree's own path, so that it reads the same from any worktree. */
export const portable = (text: string, root: string, secrets: readonly string[] = []): string =>
  withoutSecrets(inert(text), secrets)
    .replaceAll(`file://${encodeURI(root)}/`, '')
    .replaceAll(`${root}/`, '')
    .replaceAll(root, '.');

function identify(reported: readonly Reported[], { root, secrets = [] }: RunRequest): TestResult[] {
  const seen = new Map<string, number>();
  return reported.map(({ titles, file: told, message, ...rest }) => {
    const file = told && posix.normalize(isAbsolute(told) ? relative(root, told) : told);
    const base = portable([file, ...titles].filter(Boolean).join(' › '), root, secrets);
    const nth = (seen.get(base) ?? 0) + 1;
    seen.set(base, nth);
    const id = nth === 1 ? base : `${base} #${nth}`;
    return {
      ...rest,
      id,
      name: withoutSecrets(titles.at(-1) ?? id, secrets),
      file,
      message: message && head(portable(message, root, secrets), 20_000),
    };
  });
}

/** Runs a test command through `start`, and gathers a result per test from whichever runners it turns out to use. */
export async function observe(request: RunRequest, env: Env, start: (env: Env) => Promise<Exit>): Promise<Observed> {
  const run = (clashed: string) => {
    emptyDir(request.reports);
    writeRequest(request);
    const add = (sofar: Env, { prepare, clashes }: (typeof RUNNERS)[number]) =>
      Object.assign({}, sofar, prepare?.(request, sofar, clashes?.(clashed) ?? false));
    return start(RUNNERS.reduce(add, env));
  };
  let exit = await run('');
  if (RUNNERS.some(({ clashes }) => clashes?.(exit.output))) exit = await run(exit.output);

  const output = inert(exit.output);
  const runners: string[] = [];
  let reported: Reported[] = [];
  try {
    for (const runner of RUNNERS) {
      // A config that names JUnit files is taken at its word.
      const wanted = request.junit.length > 0 ? runner.id === 'junit' : !runner.fallback || runners.length === 0;
      const tests = wanted ? runner.read(request, output) : undefined;
      if (tests) runners.push(runner.id);
      reported = reported.concat(tests ?? []);
    }
    if (runners.length === 0 && request.junit.length > 0)
      throw new Unreadable(`it left no report at ${request.junit.join(', ')}`);
    if (exit.truncated && runners.some((id) => ['go', 'cargo', 'nextest', 'tap'].includes(id))) {
      throw new Unreadable('it printed too much to be read');
    }
  } catch (error) {
    if (error instanceof Unreadable) return { exit, runners, tests: [], unreadable: error.message };
    throw error;
  }
  const selectable =
    runners.length > 0 && RUNNERS.every(({ id, selects }) => !runners.includes(id) || selects?.(request));
  const linesRun = request.measured && Object.assign({}, ...RUNNERS.map((runner) => runner.linesRun?.(request)));
  // Some runners call a test skipped that was only not chosen.
  const { titles } = request.selection ?? {};
  const tests = identify(reported, request).filter(
    ({ name, status }) =>
      status !== 'skipped' || !titles || titles.includes(name.replace(/\[.*/s, '')) || titles.includes(name),
  );
  return { exit, runners, tests, selectable, linesRun };
}
