import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withScope } from '../../src/core/plan/edit.ts';
import { parseIntake } from '../../src/core/plan/intake.ts';
import { withEdit } from '../../src/core/plan/saved-file.ts';
import { decode, inert } from '../../src/core/text.ts';

const SAVED_AS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  (text) => Buffer.from(text.replaceAll('€', '\x80'), 'latin1'),
];

test('an addition leaves every other byte of a file as it was, however that was saved', () => {
  const text = fc
    .array(fc.constantFrom('word', ' ', '€', 'é', '\n', '\r\n', '\r', '\f', '\t'))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.constantFrom(...SAVED_AS), text, text, (save, before, after) => {
      const saved = save(`${before}X${after}`);
      expect(withEdit(saved, inert(decode(saved)).replace('X', 'XYZ'))).toEqual(save(`${before}XYZ${after}`));
    }),
    { seed: 1 },
  );
});

test.each([
  ['scope: [ src/**,*.md ]   # narrow', 'scope: [ src/**,*.md, b.txt ]   # narrow'],
  ["Scope:\n    - 'src/**' # code\n    - *.md  ", "Scope:\n    - 'src/**' # code\n    - *.md  \n    - b.txt"],
  ['scope:\n\t- src/**', 'scope:\n\t- src/**\n\t- b.txt'],
  ['scope:   src/**, docs # all', 'scope:   src/**, docs, b.txt # all'],
  ['scope: "src/**"', 'scope: "src/**, b.txt"'],
  ['scope: *.md', 'scope: ["*.md", b.txt]'],
  ['scope: []', 'scope: [b.txt]'],
])('a scope that is written %j gains a path, and no other setting is touched', (written, wanted) => {
  const intake = (scope) => `---\n${scope}\nbudget:   {  attempts: 1 }\n---\n# Goal\n`;
  const { scope } = parseIntake('intake.md', intake(written)).value;
  expect(withScope(intake(written), scope, ['b.txt'])).toBe(intake(wanted));
  expect(parseIntake('intake.md', intake(wanted)).value.scope).toEqual([...scope, 'b.txt']);
});
