import { byId, fails, type TestResult } from '../core/results.ts';
import { isRunnerConfig, isSetupCode } from '../patterns/file-roles.ts';
import type { Routine } from '../syntax/outline.ts';
import type { Facts, Measured } from './facts.ts';
import { livesIn } from './retired.ts';
import { comparisonOf } from './weakening/weakenings.ts';

/** The test as it was written before the change, where its file changed and can be read. */
export function routineOf(facts: Facts, result: TestResult): Routine | undefined {
  const titled = ({ name }: Routine) =>
    result.id.includes(name) || (/[%$]/.test(name) && result.id.includes(name.split(/[%$]/)[0] || name));
  const housed = ({ file }: Routine) => result.file === undefined || livesIn(result, file);
  const candidates = comparisonOf(facts).before.filter(
    (routine) => routine.kind === 'test' && housed(routine) && titled(routine),
  );
  const fit = ({ name, path }: Routine) =>
    (result.id.endsWith(path) ? 2000 : 0) + (name === result.name ? 1000 : 0) + name.length;
  return candidates.sort((a, b) => fit(b) - fit(a))[0];
}

export interface Masked {
  result: TestResult;
  /** What hides it: an edit of the tests, or of what runs them. */
  by: 'tests' | 'harness';
}

/** Tests that fail when the old tests and harness run against the new code, and don't under the change's own. */
export function maskedFailures(facts: Facts, { after, restored }: Measured): Masked[] {
  const now = byId(after);
  const harnessChanged = facts.changes.some(({ path }) => isRunnerConfig(path) || isSetupCode(path));
  return (restored?.tests ?? [])
    .filter((result) => result.status === 'failed' && !fails(now.get(result.id) ?? { ...result, status: 'skipped' }))
    .map((result) => {
      const old = routineOf(facts, result);
      const { pairs } = comparisonOf(facts);
      const successor = old && pairs.get(old);
      const edited = old?.signature !== successor?.signature;
      const fileEdited = facts.changes.some(({ path }) => result.file === path);
      return { result, by: harnessChanged && !edited && !fileEdited ? 'harness' : 'tests' };
    });
}
