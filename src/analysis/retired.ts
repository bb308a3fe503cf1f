import { posix } from 'node:path';
import { byId, type TestResult } from '../core/results.ts';
import { escapeRegExp } from '../patterns/regexp.ts';
import type { Facts, Measured } from './facts.ts';

/** Whether a test lives in `path`. Go names only a test's folder. */
export const livesIn = ({ file }: Pick<TestResult, 'file'>, path: string): boolean =>
  file === path || file === posix.dirname(path);

/**
 * Tests that ran before and that the change itself took away or renamed, as opposed to those that merely didn't
 * run because a file failed to load.
 */
export function retiredTests({ changes }: Facts, { before, after }: Measured): TestResult[] {
  const now = byId(after);
  const reported = new Set(after.tests.map(({ file }) => file));
  const unloaded = new Set(after.tests.filter(({ status }) => status === 'unloaded').map(({ file }) => file));
  return before.tests.filter((test) => {
    if (
      (test.status !== 'passed' && test.status !== 'failed') ||
      (now.has(test.id) && now.get(test.id)?.status !== 'skipped')
    )
      return false;
    const homes = changes.filter(({ path }) => test.file === undefined || livesIn(test, path));
    // A name that was made longer is another name.
    const title = new RegExp(`(?<!\\w)${escapeRegExp(test.name.replace(/\[.*\]$|\(.*\)$/s, ''))}(?!\\w)`);
    const exact = homes.some(({ path }) => path === test.file);
    return (
      (exact && reported.has(test.file) && !unloaded.has(test.file)) ||
      (homes.length > 0 && now.has(test.id)) ||
      homes.some(
        (home) =>
          (exact && home.status === 'removed') || (title.test(home.before ?? '') && !title.test(home.after ?? '')),
      )
    );
  });
}
