import type { TestResult } from '../core/results.ts';
import type { Source } from '../syntax/parse.ts';
import { isImport } from '../syntax/shapes.ts';
import { type CodeChange, onlyLoses } from './code.ts';
import type { Facts } from './facts.ts';
import { livesIn } from './retired.ts';
import { routineFor, testsIn, writtenTests } from './task-tests.ts';

/** The code of a test file that its tests share: tables, helpers and hooks. */
function sharedPartOf(source: Source | undefined): string[] {
  const tests = new Set(
    testsIn(source).map(({ node }) => (node.parent?.type === 'decorated_definition' ? node.parent : node)),
  );
  const tokens: string[] = [];
  source?.root.walk((node) => {
    if (tests.has(node) || isImport(node) || node.isComment) return false;
    if (node.children.length === 0 && node.type !== ';') tokens.push(node.text);
    return true;
  });
  return tokens;
}

export function onlyAddsToSharedPart({ before, after }: CodeChange): boolean {
  const [old, now] = [sharedPartOf(before), sharedPartOf(after)];
  return `${old}` === `${now}` || onlyLoses(now, old);
}

/** Whether a change to the tests could be why an old test gives another result. */
export function bearsOn({ changes, code }: Facts, result: TestResult): boolean {
  const withTests = code.filter(({ before, after }) => testsIn(before).length + testsIn(after).length > 0);
  // A helper, a fixture or a snapshot may serve any test.
  if (withTests.length < changes.length) return true;
  const homes = withTests.filter(({ change }) => result.file === undefined || livesIn(result, change.path));
  if (homes.length === 0) return false;
  const routine = routineFor(
    result,
    homes.flatMap(({ after }) => testsIn(after)),
  );
  const isSharedPartChanged = homes.some(
    ({ before, after }) => before && `${sharedPartOf(before)}` !== `${sharedPartOf(after)}`,
  );
  return isSharedPartChanged || (routine !== undefined && writtenTests(code).includes(routine));
}
