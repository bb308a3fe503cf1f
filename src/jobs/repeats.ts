import type { Finding } from '../core/finding.ts';
import type { Broken } from '../core/outcome.ts';
import { isBroken } from '../core/outcome.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import type { Task } from '../core/plan/story.ts';
import { byId, type SuiteRun, type TestResult } from '../core/results.ts';
import { runChecks, runSuite } from './run-commands.ts';
import type { Subject } from './subject.ts';

/** Runs the suite once more if tests newly fail. Those that then pass are unsteady, and count as passed. */
export async function retryFailures(
  subject: Subject,
  first: SuiteRun,
): Promise<{ after: SuiteRun; unsteady: TestResult[] }> {
  const { workspace, config, target, before, facts } = subject;
  const old = byId(before);
  // A tester's own tests are meant to fail. What needs a second look there is an old test in a file that it left alone.
  const meant = ({ id, file }: TestResult) =>
    facts.assignment?.role === 'tester' && (!old.has(id) || facts.changes.some(({ path }) => path === file));
  const suspects = first.tests.filter(
    (test) => test.status === 'failed' && old.get(test.id)?.status !== 'failed' && !meant(test),
  );
  // The workspace is made afresh, so that nothing the first run wrote can turn the second green.
  const second = suspects.length > 0 ? await runSuite(workspace, config, target, before) : undefined;
  if (!second || isBroken(second)) return { after: first, unsteady: [] };

  const [once, again] = [byId(first), byId(second)];
  const unsteady = suspects.filter(({ id }) => again.get(id)?.status === 'passed');
  if (unsteady.length === 0) return { after: first, unsteady };
  const turned = second.tests.filter(({ id, status }) => status === 'failed' && once.get(id)?.status === 'passed');
  const tests = second.tests.map((test) => (turned.includes(test) ? { ...test, status: 'passed' as const } : test));
  const record = turned.length > 0 ? { ...second.record, exitCode: 0 } : second.record;
  return { after: { ...second, tests, record }, unsteady: [...unsteady, ...turned] };
}

/** The new tests that fail on a repeat, as far as the time allowed for repeats goes. */
export async function repeatNewTests(
  { workspace, config, target, before }: Subject,
  after: SuiteRun,
): Promise<TestResult[]> {
  const old = byId(before);
  const fresh = after.tests.filter(({ id, status }) => status === 'passed' && !old.has(id));
  const affordable = Math.floor(config.flaky.budget / Math.max(after.record.durationMs, 1));
  for (let left = fresh.length > 0 ? Math.min(config.flaky.repeats, affordable) : 0; left > 0; left--) {
    // Left as the last run left it, so that a test which can only pass once shows.
    const run = await runSuite(workspace, config, { ...target, reuse: true }, before);
    const again = isBroken(run) ? undefined : byId(run);
    const unsteady = fresh.filter(({ id }) => again?.get(id)?.status === 'failed');
    if (unsteady.length > 0) return unsteady;
  }
  return [];
}

/** Runs the suite and the checks as often as the task asks, each time afresh and with no retry. All must pass as they did. */
export async function repeatAll(task: Task, subject: Subject, after: SuiteRun): Promise<Finding[] | Broken> {
  const { workspace, config, target, before, checks } = subject;
  const times = repeatsOf(task);
  for (let nth = 1; nth <= times; nth++) {
    const suite = await runSuite(workspace, config, target, before);
    if (isBroken(suite)) return suite;
    const ran = await runChecks(workspace, checks, target);
    if (isBroken(ran)) return ran;
    const again = byId(suite);
    const lost = after.tests.find(({ id, status }) => status === 'passed' && again.get(id)?.status !== 'passed');
    const failed = [...(after.record.exitCode === 0 ? [suite] : []), ...ran].find(
      ({ record }) => record.exitCode !== 0,
    );
    if (!lost && !failed) continue;
    const message = `${lost?.name ?? `\`${failed?.record.command}\``} passed once, and failed on repeat ${nth} of ${times}.`;
    return [
      {
        gate: 'flaky',
        severity: 'block',
        file: lost?.file,
        message,
        fix: 'Remove what the change leaves to chance: time, order, randomness or shared state.',
      },
    ];
  }
  return [];
}
