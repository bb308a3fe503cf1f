import type { Finding } from '../core/finding.ts';
import { type Broken, isBroken } from '../core/outcome.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import type { Task } from '../core/plan/task.ts';
import { byId, fails, type SuiteRun, type TestResult } from '../core/results.ts';
import type { Selection } from '../runners/runner.ts';
import { runChecks, runSuite } from './run-commands.ts';
import type { RunnableChange } from './runnable-change.ts';
import { RUNS_EVERYTHING } from './selection.ts';

/** The narrowest run in which some tests pass, how long that takes, and those of them that failed when they were repeated. */
export interface Repeated {
  selection?: Selection;
  durationMs: number;
  unsteady: TestResult[];
  /** One of those runs that began from a clean tree, and so can be the experiments' control. */
  cleanRun?: SuiteRun;
}

/**
 * Repeats the watched tests, as far as the time allowed for repeats goes. The first repeat also settles how narrowly they can
 * be run: a test may need what another sets up.
 */
export async function repeatTests(
  { workspace, config, target, before }: RunnableChange,
  after: SuiteRun,
  watched: readonly TestResult[],
  selections: readonly (Selection | undefined)[],
): Promise<Repeated> {
  const old = byId(before);
  const found: Repeated = { durationMs: after.record.durationMs, unsteady: [] };
  const notPassedIn = (run: SuiteRun | Broken) => {
    const results = isBroken(run) ? undefined : byId(run);
    return watched.filter(({ id }) => results?.get(id)?.status !== 'passed');
  };
  let done = 0;
  // The first repeat finds the workspace as the last run left it, so that a test which can only pass once shows.
  const repeat = async (isClean: boolean) => {
    target.progress?.(`the new tests again, ${done + 1} of ${Math.max(config.flaky.repeats, 1)}`);
    const reuse = !isClean && workspace.commit === target.commit;
    const again = { ...target, selection: found.selection, reuse, log: undefined };
    let run = await runSuite(workspace, config, again, after);
    if (!isBroken(run) && run.crowded && notPassedIn(run).length > 0)
      run = await runSuite(workspace, config, { ...again, alone: true }, after);
    if (!isBroken(run)) found.durationMs = run.record.durationMs;
    found.cleanRun = !reuse && !isBroken(run) && !run.tests.some(fails) ? run : undefined;
    const results = isBroken(run) ? undefined : byId(run);
    return {
      failed: watched.filter(({ id }) => results?.get(id)?.status === 'failed'),
      passed: notPassedIn(run).length === 0,
    };
  };
  const reported = (failed: TestResult[]) => ({
    ...found,
    unsteady: config.flaky.repeats > 0 ? failed.filter(({ id }) => !old.has(id)) : [],
  });
  if (watched.length === 0) return found;

  for (const selection of selections) {
    Object.assign(found, { selection, durationMs: after.record.durationMs, cleanRun: undefined });
    if (!selection && selections.length > 1) workspace.settings.warn(RUNS_EVERYTHING);
    // A selection is run at least once, to see that it works.
    const isDue = () =>
      (selection && done === 0) ||
      done < Math.min(config.flaky.repeats, Math.floor(config.flaky.budget / Math.max(found.durationMs, 1)));
    let works = true;
    for (done = 0; works && isDue(); done++) {
      const isClean = config.flaky.repeats === 0 || (done > 0 && done === config.flaky.repeats - 1);
      const { failed, passed } = await repeat(isClean);
      const mayNeedOthers = selection !== undefined && (done === 0 || isClean);
      // To fail twice alike is no chance. Then a wider run is tried.
      if (failed.length > 0 && (!mayNeedOthers || (await repeat(isClean)).passed)) return reported(failed);
      works = passed || !mayNeedOthers;
    }
    if (works) break;
  }
  return found;
}

/** Runs the suite and the checks as often as the task asks, each time afresh and with no retry. All must pass as they did. */
export async function repeatAll(task: Task, change: RunnableChange, after: SuiteRun): Promise<Finding[] | Broken> {
  const { workspace, config, target, before, checks } = change;
  const times = repeatsOf(task);
  for (let nth = 1; nth <= times; nth++) {
    target.progress?.(`run ${nth} of ${times}`);
    const suite = await runSuite(workspace, config, { ...target, alone: true }, before);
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
