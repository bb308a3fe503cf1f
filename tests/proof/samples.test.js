// A sample proves a criterion only where a test asserts just that call and that result.
import { expect, test } from 'vitest';
import { asserts, literalSamples } from '../../src/analysis/samples.ts';
import { taskTestsOf } from '../../src/analysis/task-tests.ts';
import { samplesIn } from '../../src/prose/criterion.ts';
import { factsOf, suite } from '../support/facts.js';

const FILES = {
  js: (body) => ['test/a.test.js', `test('works', () => {\n  ${body};\n});\n`],
  py: (body) => ['tests/test_a.py', `def test_works():\n    ${body}\n`],
  pytest: (rows) => [
    'tests/test_a.py',
    `@pytest.mark.parametrize("a, b, want", ${rows})\ndef test_works(a, b, want):\n    assert f(a, b) == want\n`,
  ],
  go: (body) => ['a_test.go', `package a\n\nfunc TestWorks(t *testing.T) {\n\t${body}\n}\n`],
};
const TAX = '`f(999, 7)` is `1069`.';
const goTable = (want) =>
  `for _, c := range []struct{ name string; a, b, want int }{{"one", 999, 7, ${want}}, {"two", 1, 0, 1}} {\n\t\tif got := f(c.a, c.b); got != c.want {\n\t\t\tt.Errorf("got %d", got)\n\t\t}\n\t}`;

test.each([
  [true, TAX, 'js', 'expect(f(999, 7)).toBe(1_069)'],
  [true, TAX, 'js', 'const got = shop.f(999, 7);\n  assert.strictEqual(got, 1069)'],
  [true, TAX, 'js', 'for (const [a, b, want] of [[999, 7, 1069], [1, 0, 1]]) assert.equal(f(a, b), want)'],
  [true, '`f("a b", {up: true}) → ["A", "B"]`', 'js', "assert.deepEqual(f('a b', { up: true }), ['A', 'B'])"],
  [true, '`f(-2)` gives true.', 'py', 'assert f(-2) is True'],
  [true, TAX, 'pytest', '[(999, 7, 1069), (1, 0, 1)]'],
  [true, TAX, 'go', 'if got := f(999, 7); got != 1069 {\n\t\tt.Errorf("got %d", got)\n\t}'],
  [true, TAX, 'go', goTable(1069)],
  [false, TAX, 'go', goTable(1068)],
  [false, TAX, 'pytest', '[(999, 7, 1068), (1, 0, 1069)]'],
  [false, TAX, 'js', 'expect(f(999, 7)).not.toBe(1069)'],
  [false, TAX, 'js', 'assert.notEqual(f(999, 7), 1069)'],
  [false, TAX, 'js', 'expect(f(999, 7)).toBeLessThan(1069)'],
  [false, TAX, 'js', 'expect(f(999, 7)).toHaveLength(1069)'],
  [false, TAX, 'js', 'expect(f(-999, 7)).toBe(1069)'],
  [false, TAX, 'js', 'expect(f(7, 999)).toBe(1069)'],
  [false, TAX, 'js', 'expect(g(999, 7)).toBe(1069)'],
  [false, TAX, 'js', 'expect(Math.max(f(999, 7), 1069)).toBe(1069)'],
  [false, TAX, 'js', 'f(999, 7);\n  expect(1069).toBe(1069)'],
  [false, TAX, 'js', 'if (isOn) expect(f(999, 7)).toBe(1069)'],
  [false, TAX, 'js', 'try { expect(f(999, 7)).toBe(1069); } catch {}'],
  [false, TAX, 'js', 'let got = f(999, 7);\n  got = 1069;\n  expect(got).toBe(1069)'],
  [false, TAX, 'js', 'const later = () => expect(f(999, 7)).toBe(1069);\n  expect(f(1, 0)).toBe(1)'],
])('%s: %s in %s, by %j', async (wanted, criterion, language, body) => {
  const [path, text] = FILES[language](body);
  const [own] = taskTestsOf(await factsOf({}, { [path]: text }), suite(), suite());
  expect(asserts(own, samplesIn(criterion)[0])).toBe(wanted);
});

test('a Go table with a field named `in` is no empty loop', async () => {
  const [path, text] = FILES.go(
    'for _, c := range []struct{ in []int }{{nil}} {\n\t\tif f(c.in) != 0 {\n\t\t\tt.Fail()\n\t\t}\n\t}',
  );
  const [own] = taskTestsOf(await factsOf({}, { [path]: text }), suite(), suite());
  expect(own.routine.assertions.map(({ dead }) => dead)).toEqual([undefined]);
});

test.each([
  [1, 'Trims it and adds one, without rounding: `f(1)` is `2`.'],
  [2, '`f(1)` is `2`, and `f({a: 2})` is `3`.'],
  [2, '`f(1)` is `2`. `f(2)` is `3`.'],
  [0, '`f(1)` is `2`. It writes each call to a log.'],
  [0, '`f(1)` is `2`, and a negative amount is rejected.'],
  [0, 'A negative amount is rejected, but `f(1)` is `2`.'],
  [0, '`f(1)` is `2`. `f(limit)` is `0`.'],
  [0, 'Today: `f(1)` is `2`.'],
  [0, 'Fix the bug where `f(1)` returns `2`.'],
])('%i samples are all that is asked by: %s', (wanted, criterion) => {
  expect(literalSamples(criterion)).toHaveLength(wanted);
});
