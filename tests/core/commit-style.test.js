import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitStyleOf, inStyle } from '../../src/core/commit-style.ts';

test.each([
  [['feat: a', 'fix(api)!: b', 'chore: c', 'Start'], [], 'conventional'],
  [['Start'], ['commitlint.config.js'], 'conventional'],
  [['add a', 'mend b', 'drop c'], [], 'lower-case'],
  [['fix: a'], [], 'plain'],
  [['Add a', 'fix: b', 'Drop c'], [], 'plain'],
])('the subjects %j, with the files %j, are %s', (subjects, files, style) => {
  expect(commitStyleOf(subjects, files)).toBe(style);
});

test.each([
  ['feature', 'Add tax.', ['a.js'], 'feat: add tax'],
  ['feature', 'Fix the URL parser', ['a.js'], 'fix: the URL parser'],
  ['feature', 'fix(api): keep this', ['a.js'], 'fix(api): keep this'],
  ['refactor', 'Rename a', ['a.js'], 'refactor: rename a'],
  ['chore', 'Describe tax', ['README.md'], 'docs: describe tax'],
])('a %s called "%s" that changes %j lands as "%s"', (kind, title, paths, subject) => {
  expect(inStyle('conventional', { kind, title, prose: '' }, paths).subject).toBe(subject);
});

test("no line of a conventional message is past commitlint's limit, and no word is lost", () => {
  const words = fc
    .array(fc.stringMatching(/^[g-z]{1,20}$/), { minLength: 1, maxLength: 40, size: 'max' })
    .map((some) => some.join(' '));
  const holds = fc.property(words, words, (title, prose) => {
    const { subject, body } = inStyle('conventional', { kind: 'feature', title, prose }, []);
    const message = `${subject}\n${body}`;
    expect(message).not.toMatch(/.{101}/);
    for (const text of [title, prose]) expect(message.replace(/\s+/g, ' ')).toContain(text);
  });
  fc.assert(holds, { seed: 1 });
});
