import { isBroken } from '../core/outcome.ts';
import { byId, fails, type SuiteRun } from '../core/results.ts';
import { recoveredIn } from '../proof/retries.ts';
import { runSuite, type Target } from '../proof/run-commands.ts';
import { homesOf } from '../proof/selection.ts';
import type { JobContext } from './job.ts';

const RETRIES = 2;

type Place = Pick<JobContext, 'workspace' | 'config'>;

/** Runs what failed again. A test that passes in any whole run is listed as passed, and so must go on passing. */
export async function withoutChanceFailures(
  { workspace, config }: Place,
  target: Target,
  first: SuiteRun,
): Promise<SuiteRun> {
  const alone = { ...target, alone: true };
  const failures = first.tests.filter(fails);
  const selection = first.selectable ? homesOf(failures) : undefined;
  // Most failures are real, and the failing tests alone show that quickly.
  let isInDoubt = failures.length > 0 && !selection;
  for (let retry = 0; selection && !isInDoubt && retry < RETRIES; retry++)
    isInDoubt = recoveredIn(await runSuite(workspace, config, { ...alone, selection }), failures).length > 0;

  let suite = first;
  for (let retry = 0; isInDoubt && retry < (selection ? RETRIES : 1) && suite.tests.some(fails); retry++) {
    const again = await runSuite(workspace, config, alone);
    const recovered = recoveredIn(again, suite.tests.filter(fails)).map(({ id }) => id);
    if (isBroken(again) || recovered.length === 0) continue;
    const earlier = byId(suite);
    const turned = again.tests.filter((test) => fails(test) && earlier.get(test.id)?.status === 'passed');
    const tests = again.tests.map((test) => (turned.includes(test) ? (earlier.get(test.id) ?? test) : test));
    const record = tests.some(fails) || turned.length === 0 ? again.record : { ...again.record, exitCode: 0 };
    const unsteady = [...(suite.unsteady ?? []), ...recovered, ...turned.map(({ id }) => id)];
    suite = { ...again, tests, record, unsteady, leftovers: first.leftovers };
  }
  return suite;
}
