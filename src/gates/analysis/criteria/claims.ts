// PAWL_PROOF.json: the tester's word on which tests prove which criterion. Here it is checked against the tests that there are.
import type { Criterion } from '../../../core/plan/criteria.ts';
import type { SuiteRun } from '../../../core/results.ts';
import { parseJson } from '../../../core/text.ts';
import { table } from '../../../manifests/loose.ts';
import { type TaskTest, testsIn, type WholeChange } from './task-tests.ts';

export interface Claims {
  /** By criterion. One that the file leaves out, or gives no test, is absent. */
  tests: Map<string, TaskTest[]>;
  /** Each completes "PAWL_PROOF.json …". */
  faults: { criterion?: string; fault: string }[];
}

/** Runners join titles in their own ways, and Go turns the spaces of a subtest's name into underscores. */
const plain = (name: string): string => ` ${name.replace(/::|[›>/#_\s]+/g, ' ').trim()}`;

const answersTo = (claimed: string, ...names: (string | undefined)[]): boolean =>
  names.some((name) => name !== undefined && plain(name).endsWith(plain(claimed)) && isWhole(claimed, name));

/** A claim names a whole title, and not only its last words. */
const isWhole = (claimed: string, name: string): boolean =>
  plain(claimed).length >= plain(name.split(' › ').at(-1) ?? '').length;

/** The test that a claim names, narrowed to one row where it names a row. */
function named(claimed: string, tests: readonly TaskTest[]): TaskTest[] {
  const whole = tests.filter(({ file, routine, name }) => answersTo(claimed, `${file} › ${routine?.path ?? name}`));
  if (whole.length > 0) return whole;
  return tests.flatMap((test) => {
    const results = test.results.filter(({ id }) => answersTo(claimed, id));
    if (results.length > 0) return { ...test, name: claimed, results, rows: [] };
    // The rows of a file that doesn't load yet have no names.
    const mayBeRow = test.results.length === 0 && (test.rows.length > 0 || !test.routine || /[%$]/.test(test.name));
    return mayBeRow ? { ...test, name: claimed } : [];
  });
}

function whyAbsent(claimed: string, whole: WholeChange, before: SuiteRun, after: SuiteRun): string {
  const routines = whole.code.flatMap((one) => testsIn(one.after)).filter(({ path }) => answersTo(claimed, path));
  const isSkipped =
    routines.some(({ marks }) => marks.length > 0) ||
    after.tests.some(({ id, status }) => status === 'skipped' && answersTo(claimed, id));
  if (isSkipped) return 'which is skipped';
  const isOld = routines.length > 0 || before.tests.some(({ id }) => answersTo(claimed, id));
  return isOld ? 'which is an old test that this task has not changed' : 'and there is no such test';
}

/** Criteria that are left with no test of their own, once each test has gone to as many criteria as it has rows. */
function borrowers(claimed: ReadonlyMap<string, readonly TaskTest[]>): string[] {
  const seatsOf = ({ file, line, name, rows, results }: TaskTest) =>
    Array.from({ length: Math.max(1, rows.length, results.length - 1) }, (_, row) => `${file} ${line} ${name} ${row}`);
  const holders = new Map<string, string>();
  const seat = (id: string, tried: Set<string>): boolean =>
    (claimed.get(id) ?? []).flatMap(seatsOf).some((place) => {
      if (tried.has(place)) return false;
      const holder = holders.get(place);
      tried.add(place);
      return (holder === undefined || seat(holder, tried)) && holders.set(place, id);
    });
  return [...claimed.keys()].filter((id) => !seat(id, new Set()));
}

export function claimsIn(
  text: string | undefined,
  criteria: readonly Criterion[],
  tests: readonly TaskTest[],
  context: { whole: WholeChange; before: SuiteRun; after: SuiteRun },
): Claims {
  const claims: Claims = { tests: new Map(), faults: [] };
  if (text === undefined) return claims;
  const json = parseJson(text);
  const entries = Object.entries(table(json)).map(([id, names]) => [id.trim(), [names].flat()] as const);
  const isTable = typeof json === 'object' && json !== null && !Array.isArray(json);
  if (!isTable || entries.some(([, names]) => names.some((name) => typeof name !== 'string')))
    return { ...claims, faults: [{ fault: `is not a JSON object such as {"1": ["a test's name"]}` }] };

  for (const [id, names] of entries) {
    const criterion = criteria.find((one) => one.id === id);
    if (!criterion) claims.faults.push({ fault: `has a criterion "${id}", and the task has 1 to ${criteria.length}` });
    if (!criterion || criterion.steps) continue;
    for (const name of names.map(String)) {
      const found = named(name, tests);
      const why = found.length === 0 && whyAbsent(name, context.whole, context.before, context.after);
      if (why) claims.faults.push({ criterion: id, fault: `names "${name}" for criterion ${id}, ${why}` });
      else claims.tests.set(id, [...(claims.tests.get(id) ?? []), ...found]);
    }
  }
  for (const id of borrowers(claims.tests))
    claims.faults.push({ criterion: id, fault: `gives criterion ${id} only tests that other criteria need` });
  return claims;
}
