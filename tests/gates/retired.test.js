import { expect, test } from 'vitest';
import { retiredTests } from '../../src/analysis/retired.ts';

const runOf = (...names) => ({ tests: names.map((name) => ({ id: `ATest › ${name}`, name, status: 'passed' })) });

test.each([
  ['void parsesStrictly() {}', ['parses']],
  ['void parses() {} void parsesStrictly() {}', []],
])('where the runner names no file, a test that no longer runs beside %j is retired: %j', (after, retired) => {
  const changes = [{ path: 'ATest.java', status: 'modified', before: 'void parses() {}', after }];
  const found = retiredTests({ changes }, { before: runOf('parses'), after: runOf('parsesStrictly') });
  expect(found.map(({ name }) => name)).toEqual(retired);
});
