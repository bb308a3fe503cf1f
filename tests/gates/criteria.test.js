// What the criteria gate makes of a story beside its tests, before any code is written.
import { describe, expect, test } from 'vitest';
import { criteria } from '../../src/gates/criteria.ts';
import { assignment, factsOf, measured, suite } from '../support/facts.js';

const FILE = 'test/a.test.js';
const spec = (tests) =>
  Object.entries(tests)
    .map(([title, body]) => `test('${title}', () => {\n  ${body};\n});\n`)
    .join('');

async function objections(prose, tests, { proofFile, awaitsExam, old = {} } = {}) {
  const text = typeof tests === 'string' ? tests : spec({ ...old, ...tests });
  const facts = await factsOf(
    { [FILE]: spec(old) },
    { [FILE]: text },
    { assignment: assignment('tester'), story: { prose, proofFile, awaitsExam } },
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
    '`f(-500, 10)` is `-550`.',
    'expect(f(-500, 10)).toBe(-550);\n  expect(f(500, 10)).toBe(550)',
    'expect(f(-500, 10)).toBe(550)',
  ],
  ['Throws a `RangeError` for a bad rate.', 'expect(() => f(900)).toThrow(/rate/)', 'expect(f(900)).toBe(4)'],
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
  'It redirects with a 302.',
  'At the moment `f(3)` is `5`.',
  '`f(price)` is `price`.',
])('%s asks nothing in particular of the tests', async (prose) => {
  expect(await objections(prose, { works: 'expect(f(3)).toBe(4)' })).toBe('');
});

test("a title, a comment or a skipped test is no use of a criterion's values", async () => {
  const tests = `${spec({ 'throws a RangeError': '// assert.throws\n  expect(f(3)).toBe(4)' })}test.skip('x', () => assert.throws(f));`;
  expect(await objections('Throws a `RangeError` for a bad rate.', tests)).toContain('No test expects a `RangeError`');
});

test('where a reviewer is to set an exam, the wording rules are silent', async () => {
  const asked = (awaitsExam) => objections('`f(999, 7)` is `1069`.', { works: 'expect(f(1)).toBe(2)' }, { awaitsExam });
  expect([await asked(false), await asked(true)]).toEqual([expect.stringContaining('No test checks that'), '']);
});

test("a test's own helper may be called fail", async () => {
  const tests = `const fail = (order) => order.close();\n${spec({ works: 'fail(order);\n  expect(f(order)).toBe(2)' })}`;
  expect(await objections('Adds.', tests)).toBe('');
});

describe('PAWL_PROOF.json', () => {
  const tests = { one: 'expect(f(1)).toBe(2)', two: 'expect(f(2)).toBe(3)' };
  const claiming = (proofFile, given = tests) =>
    objections('1. Adds.\n2. Adds more.', given, { proofFile, old: { older: 'expect(g(1)).toBe(1)' } });

  test.each([
    ['{"1": ["one"], "2": ["test/a.test.js > two"]}', ''],
    ['{"1": "one"}', ''],
    ['{"1": ["one", "two"], "2": ["one"]}', ''],
    ['{"1": ["one"], "2": ["one"]}', ''],
    ['{"1": ["older"]}', ''],
    ['{"1": ["one/a subtest"]}', ''],
    ['{"1": ["three"]}', 'no such test'],
    ['{"3": ["one"]}', 'the task has 1 to 2'],
    ['["one"]', 'is not a JSON object'],
    ['{"1": ', 'is not a JSON object'],
  ])('%s', async (proofFile, told) =>
    expect(await claiming(proofFile)).toEqual(told ? expect.stringContaining(told) : ''),
  );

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
