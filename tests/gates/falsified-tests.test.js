import { expect, test } from 'vitest';
import { falsification } from '../../src/analysis/falsified-tests.ts';
import { testsIn } from '../../src/analysis/task-tests.ts';
import { spliced } from '../../src/syntax/gutting.ts';
import { parse } from '../../src/syntax/parse.ts';

const WRAPPERS = {
  'a.test.js': (body) => `test('a', () => {\n${body}\n});`,
  'test_a.py': (body) => `def test_a():\n    ${body}\n`,
  'a_test.go': (body) => `package a\nfunc TestA(t *testing.T) {\n${body}\n}`,
};

test.each([
  ['a.test.js', 'assert.equal(f(5), 5)', 'assert.equal(f(5), 6)'],
  ['a.test.js', 'assert.equal(5, f(5))', 'assert.equal(6, f(5))'],
  ['a.test.js', "expect(f()).toEqual({ name: 'Bo' })", "expect(f()).toEqual({ name: 'Boq' })"],
  ['a.test.js', 'if (x) assert.equal(f(), 5)', undefined],
  ['a.test.js', 'expect(f()).not.toBe(5)', undefined],
  ['test_a.py', 'assert f() == pytest.approx(5, abs=2)', undefined],
  [
    'a_test.go',
    'if got := F(); got != "" { t.Errorf("want %q", "") }',
    'if got := F(); got != "q" { t.Errorf("want %q", "") }',
  ],
])('in %s, %s is made to expect something else only where it then must fail', async (path, body, falsified) => {
  const source = await parse(path, WRAPPERS[path](body));
  const splice = falsification(source, testsIn(source)[0]);
  expect(splice && spliced(source.text, [splice])).toBe(falsified && WRAPPERS[path](falsified));
});
