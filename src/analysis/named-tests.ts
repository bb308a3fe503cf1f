// PAWL_PROOF.json: the tester's word on which tests are for which criterion. It proves nothing, and must name real tests.

import type { SuiteRun } from '../core/results.ts';
import { parseJson } from '../core/text.ts';
import { table } from '../manifests/loose.ts';
import type { ToProve } from './facts.ts';
import { type TaskTest, testsIn } from './task-tests.ts';

export interface NamedTests {
  /** The names of each criterion's tests. One that the file leaves out is absent. */
  tests: Map<string, string[]>;
  /** Each completes "PAWL_PROOF.json …". */
  faults: string[];
}

/** Runners join titles in their own ways, and Go turns the spaces of a subtest's name into underscores. */
const plain = (name: string): string => ` ${name.replace(/::|[›>/#_\s]+/g, ' ').trim()}`;

/** The tester must give a whole title, and not only its last words. */
const answersTo = (given: string, name: string): boolean =>
  plain(name).endsWith(plain(given)) && plain(given).length >= plain(name.split(' › ').at(-1) ?? '').length;

/** Why a name is no test's that runs, if it is not. It may be an old test's, and several criteria may share it. */
function whyAbsent(given: string, tests: readonly TaskTest[], toProve: ToProve, after: SuiteRun): string | undefined {
  const results = after.tests.filter(({ id }) => answersTo(given, id));
  const routines = [...toProve.whole.code.map((one) => one.after), ...toProve.relatedTests]
    .flatMap(testsIn)
    .filter(({ file, path }) => answersTo(given, `${file} › ${path}`));
  const runs =
    results.length > 0
      ? results.some(({ status }) => status !== 'skipped')
      : routines.some(({ marks }) => !marks.includes('skipped'));
  if (runs) return undefined;
  if (results.length + routines.length > 0) return 'which is skipped';
  // The rows and subtests of a file that doesn't load yet have no names.
  const mayHoldIt = ({ results: own, routine, rows, name }: TaskTest) =>
    own.length === 0 && (!routine || rows.length > 0 || /[%$]/.test(name) || plain(given).includes(plain(name)));
  return tests.some(mayHoldIt) || after.runners.length === 0 ? undefined : 'and there is no such test';
}

export function namedTestsIn(toProve: ToProve, tests: readonly TaskTest[], after: SuiteRun): NamedTests {
  const named: NamedTests = { tests: new Map(), faults: [] };
  if (toProve.proofFile === undefined) return named;
  const [json, criteria] = [parseJson(toProve.proofFile), toProve.criteria?.list ?? []];
  const entries = Object.entries(table(json)).map(([id, names]) => [id.trim(), [names].flat()] as const);
  const isTable = typeof json === 'object' && json !== null && !Array.isArray(json);
  if (!isTable || entries.some(([, names]) => names.some((name) => typeof name !== 'string')))
    return { ...named, faults: [`is not a JSON object such as {"1": ["a test's name"]}`] };

  for (const [id, names] of entries) {
    const criterion = criteria.find((one) => one.id === id);
    if (!criterion) named.faults.push(`has a criterion "${id}", and the task has 1 to ${criteria.length}`);
    if (!criterion || criterion.steps) continue;
    for (const name of names.map(String)) {
      const why = whyAbsent(name, tests, toProve, after);
      if (why) named.faults.push(`names "${name}" for criterion ${id}, ${why}`);
      else named.tests.set(id, [...(named.tests.get(id) ?? []), name]);
    }
  }
  return named;
}
