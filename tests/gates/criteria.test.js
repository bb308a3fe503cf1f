// What the criteria gate makes of a story beside its tests, before any code is written.
import { describe, expect, test } from 'vitest';
import { criteria } from '../../src/gates/criteria.ts';
import { assignment, factsOf, measured, suite } from '../support/facts.js';

const FILE = 'test/a.test.js';
const spec = (tests) =>
  Object.entries(tests)
    .map(([title, body]) => `test('${title}', () => {\n  ${body};\n});\n`)
    .join('');

async function objections(prose, tests, { claims, old = {} } = {}) {
  const text = typeof tests === 'string' ? tests : spec({ ...old, ...tests });
  const facts = await factsOf(
    { [FILE]: spec(old) },
    { [FILE]: text },
    { assignment: assignment('tester'), story: { prose, claims } },
  );
  const unloaded = { ...suite({}), tests: [{ id: FILE, name: FILE, file: FILE, status: 'unloaded' }] };
  const findings = [...criteria.judgeText(facts), ...criteria.judgeRuns(facts, measured(suite({}), unloaded))];
  return findings.map(({ message }) => message).join('\n');
}

/** A criterion, a test that shows it, and one that does not. */
test.each([
  ['`f(999, 7)` is `1069`.', 'const got = f(999, 7);\n  expect(got).toBe(1_069)', 'expect(f(1000, 7)).toBe(1070)'],
  ['`f("a b") → "a-b"`', "expect(f('a b')).toBe(`a-b`)", "expect(f('a b')).toBe('a_b')"],
  [
    '`f([3, 1])` returns `[1, 3]`, and `f(-2)` gives true.',
    'expect(f([3, 1])).toEqual([1, 3]);\n  assert.ok(f(-2))',
    'expect(f([3, 1])).toEqual([1, 3]);\n  assert.equal(f(-2), false)',
  ],
  [
    'Throws a `RangeError` for a bad rate.',
    'expect(() => f(900)).toThrow(/rate/)',
    'expect(() => f(900)).toThrow(TypeError)',
  ],
  ['It rejects with an error when the shop is shut.', 'await assert.rejects(f(3))', 'expect(f(3)).toBe(4)'],
  [
    '`f(cents, rate)` uses a rate of 20 when none is given.',
    'expect(f(1000)).toBe(1200)',
    'expect(f(1000, 20)).toBe(1200)',
  ],
  ['A negative price counts as 5.', 'expect(f(1, -3)).toBe(5)', 'expect(f(8 - 3)).toBe(5)'],
  ['An empty basket is free.', 'expect(f(new Basket())).toBe(0)', 'expect(f([3])).toBe(3)'],
  ['Returns `null` when nothing was sold.', 'expect(f([])).toBeNull()', 'expect(f([3])).toBe(3)'],
  ['Raises `OutOfStock` if there are too few.', 'assert.throws(() => f(3), OutOfStock)', 'expect(f(3)).toBe(4)'],
  ['Scenario: a bad code\nGiven a code\nThen it returns an error', 'assert.throws(() => f(3))', 'expect(f(3)).toBe(4)'],
  ['Trims the name.', "expect(f('Bo\\t')).toBe('Bo')", "expect(f('Bo Ek')).toBe('Bo Ek')"],
  ['Removes duplicates.', 'expect(f([3, 4, 3])).toEqual([3, 4])', 'expect(f([3, 4])).toEqual([3, 4])'],
  [
    "Doesn't mutate its input.",
    'const xs = [2, 1];\n  f(xs);\n  expect(xs).toEqual([2, 1])',
    'expect(f([2, 1])).toEqual([1, 2])',
  ],
])('%s', async (prose, shows, fallsShort) => {
  expect(await objections(prose, { works: shows })).toBe('');
  expect(await objections(prose, { works: fallsShort })).toMatch(/criterion 1/i);
});

test.each([
  'Never throws, whatever the text is.',
  'Gives the old price instead of throwing.',
  'Previously a negative price would have thrown.',
  'Each `key=value` line becomes an entry.',
  '`add(name)` raises `total()` by the price.',
  'The result is never negative.',
  'Negative prices still work as before.',
  'The README documents `f`, and empty carts.',
  'fix crash on empty input (#123)',
  '`f(a, b=2)` takes two numbers.',
])('%s asks nothing in particular of the tests', async (prose) => {
  expect(await objections(prose, { works: 'expect(f(3)).toBe(4)' })).toBe('');
});

test("a title, a comment or a skipped test is no use of a criterion's values", async () => {
  const tests = `${spec({ 'throws a RangeError': '// assert.throws\n  expect(f(3)).toBe(4)' })}test.skip('x', () => assert.throws(f));`;
  expect(await objections('Throws for a bad rate.', tests)).toContain('No test expects an error');
});

test('a table at the top of the file is part of the test that uses it', async () => {
  const table = (last) =>
    `const ROWS = [[999, 7, ${last}], [1, 0, 1069]];\nfor (const [a, b, c] of ROWS) test(\`\${a}\`, () => expect(f(a, b)).toBe(c));`;
  expect(await objections('`f(999, 7)` is `1069`.', table(1069))).toBe('');
  expect(await objections('`f(999, 7)` is `1069`.', table(1068))).toContain('No test checks that');
});

describe('PAWL_PROOF.json', () => {
  const tests = { one: 'expect(f(1)).toBe(2)', two: 'expect(f(2)).toBe(3)' };
  const claiming = (claims, given = tests) =>
    objections('1. Adds.\n2. Adds more.', given, { claims, old: { older: 'expect(g(1)).toBe(1)' } });

  test.each([
    ['{"1": ["one"], "2": ["test/a.test.js > two"]}', ''],
    ['{"1": "one"}', ''],
    ['{"1": ["one", "two"], "2": ["one"]}', ''],
    ['{"1": ["one"], "2": ["one"]}', 'only tests that other criteria need'],
    ['{"1": ["older"]}', 'an old test'],
    ['{"1": ["three"]}', 'no such test'],
    ['{"3": ["one"]}', 'the task has 1 to 2'],
    ['["one"]', 'is not a JSON object'],
    ['{"1": ', 'is not a JSON object'],
  ])('%s', async (claims, told) => expect(await claiming(claims)).toEqual(told ? expect.stringContaining(told) : ''));

  test('may not name a skipped test, and may give two criteria one table', async () => {
    expect(await claiming('{"2": ["two"]}', spec(tests).replace("test('two", "test.skip('two"))).toContain(
      'is skipped',
    );
    const table = "test('rows', () => {\n  for (const [a, b] of [[1, 2], [2, 3]]) expect(f(a)).toBe(b);\n});";
    expect(await claiming('{"1": ["rows"], "2": ["rows"]}', table)).toBe('');
  });
});

test.each([
  ["throw new Error('todo')", true],
  ['f(1);\n  expect(1).toBe(2)', true],
  ['assert.ok(false)', true],
  ['try { f(1); } catch { return; }\n  assert.fail()', false],
  ['if (f(1) !== 2) assert.fail()', false],
  ['expect(1).not.toBe(2)', false],
])('%j can never pass: %s', async (body, never) => {
  expect((await objections('Adds.', { works: body })).includes('can never pass')).toBe(never);
});
