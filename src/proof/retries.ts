// A failure is charged to a change only if it is neither chance, nor another job's doing, nor there without the change.

import { excerpt } from '../analysis/excerpt.ts';
import { bearsOn } from '../analysis/touched-tests.ts';
import { type Broken, broken, isBroken } from '../core/outcome.ts';
import { byId, fails, failsBesideTests, type SuiteRun, type TestResult } from '../core/results.ts';
import { some } from '../prose/phrases.ts';
import { runSuite } from './run-commands.ts';
import type { RunnableChange } from './runnable-change.ts';
import { homesOf } from './selection.ts';

interface Retried {
  after: SuiteRun;
  unsteady: TestResult[];
}

/** The failures that are none in `run`. A file that did not load has no result of its own once it does. */
export function recoveredIn(run: SuiteRun | Broken, failures: readonly TestResult[]): TestResult[] {
  if (isBroken(run)) return [];
  const results = byId(run);
  const passesNow = ({ id, file, status }: TestResult) =>
    status === 'unloaded'
      ? !results.has(id) && run.tests.some((test) => test.file === file && test.status === 'passed')
      : results.get(id)?.status === 'passed';
  return failures.filter(passesNow);
}

/** Old tests that fail with the change are run without it once more, since the world may have changed, and not the code. */
async function failWithoutTheChange(
  { workspace, config, base, before }: RunnableChange,
  tests: TestResult[],
): Promise<Broken | undefined> {
  if (!base) return undefined;
  const target = { ...base, changes: [], alone: true };
  const failingIn = (run: SuiteRun | Broken) =>
    isBroken(run) ? [] : run.tests.filter((one) => fails(one) && tests.some(({ id }) => id === one.id));
  const selection = homesOf(tests);
  if (selection && failingIn(await runSuite(workspace, config, { ...target, selection }, before)).length < tests.length)
    return undefined;
  const failing = failingIn(await runSuite(workspace, config, target, before));
  if (failing.length < tests.length) return undefined;
  const names = some(failing.map(({ id }) => id));
  return broken(
    `${names} passed before, and now fails without this change too. Something outside it has changed.\n${excerpt(failing[0]?.message)}`,
  );
}

/** The whole suite again, in a fresh workspace, so that nothing which the first run wrote can turn the second green. */
async function runAgain(change: RunnableChange, first: SuiteRun, suspects: TestResult[]): Promise<Retried> {
  const { workspace, config, target, before } = change;
  const second = await runSuite(workspace, config, { ...target, alone: true }, before);
  if (isBroken(second)) return { after: first, unsteady: [] };
  const recovered = recoveredIn(second, suspects);
  if (recovered.length === 0 && !(suspects.length === 0 && second.record.exitCode === 0))
    return { after: first, unsteady: [] };
  // What passes only when no other job runs shares a port or a file with it.
  if (first.crowded) workspace.settings.turns.oneAtATime = true;

  const once = byId(first);
  const turned = second.tests.filter(({ id, status }) => status === 'failed' && once.get(id)?.status === 'passed');
  const tests = second.tests.map((test) => (turned.includes(test) ? { ...test, status: 'passed' as const } : test));
  const record = turned.length > 0 && !tests.some(fails) ? { ...second.record, exitCode: 0 } : second.record;
  return { after: { ...second, tests, record }, unsteady: [...(first.crowded ? [] : recovered), ...turned] };
}

/** Gives what newly fails another run. Tests that then pass are unsteady, and count as passed. */
export async function retryFailures(change: RunnableChange, first: SuiteRun): Promise<Retried | Broken> {
  const { workspace, config, target, before, facts } = change;
  const old = byId(before);
  const isTester = facts.assignment?.role === 'tester';
  // A tester's own tests are meant to fail.
  const isMeant = (test: TestResult) => isTester && (!old.has(test.id) || bearsOn(facts, test));
  const suspects = first.tests.filter(
    (test) =>
      (first.crowded ? fails(test) : test.status === 'failed') &&
      old.get(test.id)?.status !== test.status &&
      !isMeant(test),
  );
  const mayBeClash = first.crowded && !isTester && failsBesideTests(first) && !failsBesideTests(before);
  if (suspects.length === 0 && !mayBeClash) return { after: first, unsteady: [] };

  target.progress?.('what failed, once more');
  // Most failures are real, and the failing tests alone show that quickly.
  const selection = first.selectable ? homesOf(suspects) : undefined;
  const owed = facts.assignment?.frozenTests?.failing.map(({ id }) => id) ?? [];
  const isRegression = ({ id }: TestResult) => old.get(id)?.status === 'passed' && !owed.includes(id);
  let failing = suspects;
  for (let tries = suspects.every(isRegression) ? 2 : 1; selection && tries > 0 && failing.length > 0; tries--) {
    const recovered = recoveredIn(
      await runSuite(workspace, config, { ...target, selection, alone: true }, before),
      failing,
    );
    failing = failing.filter((test) => !recovered.includes(test));
  }
  const isConfirmed = selection !== undefined && failing.length === suspects.length;
  let retried = isConfirmed ? { after: first, unsteady: [] } : await runAgain(change, first, suspects);
  // A test that passes alone, and has failed twice among the others, may still have done so by chance.
  if (selection && !isConfirmed && retried.after === first) retried = await runAgain(change, first, suspects);
  const mended = recoveredIn(retried.after, suspects);
  const left = suspects.filter((test) => !mended.includes(test));
  const mayBeTheWorld = !isTester && left.length > 0 && left.every(isRegression);
  return (mayBeTheWorld ? await failWithoutTheChange(change, left) : undefined) ?? retried;
}
