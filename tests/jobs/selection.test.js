import { expect, test } from 'vitest';
import { changedTests, completed } from '../../src/proof/selection.ts';
import { factsOf, suite } from '../support/facts.js';

const FILE = 'test/a.test.js';
const one = (title, body = 'f(1)') => `test('${title}', () => ${body});\n`;
const OLD = { [FILE]: `const RATE = 7;\n${one('old')}`, 'test/helper.js': 'export const x = 1;\n' };

test.each([
  ['a new test is that test', { [FILE]: OLD[FILE] + one('new', 'f(2)') }, { files: [FILE], titles: ['new'] }],
  ['a renamed test is its file', { [FILE]: OLD[FILE].replace('old', 'older') }, { files: [FILE] }],
  ['a changed constant is its file', { [FILE]: OLD[FILE].replace('7', '8') + one('new', 'f(2)') }, { files: [FILE] }],
  ['a computed title is its file', { [FILE]: `${OLD[FILE]}test(name, () => f(2));` }, { files: [FILE] }],
  ['a changed helper is everything', { [FILE]: OLD[FILE] + one('new', 'f(2)'), 'test/helper.js': '' }, {}],
])('what RED runs for %s', async (_what, edits, expected) => {
  const { code, changes } = await factsOf(OLD, edits);
  const { files, titles } = changedTests(code, changes) ?? {};
  expect({ files, titles }).toEqual(expected);
});

test('a run of some tests keeps the old result of those that were not chosen, and of no other', () => {
  const before = suite({ kept: 'passed', removed: 'passed', changed: 'passed' });
  const selection = { files: [FILE], functions: [], titles: ['removed', 'changed'] };
  const { tests } = completed(suite({ changed: 'failed' }), selection, before);
  expect(tests.map(({ name, status }) => `${name} ${status}`)).toEqual(['changed failed', 'kept passed']);
});
