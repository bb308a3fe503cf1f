// A task lands on proof that its story is met, and not on its tests alone.
import { describe, expect, test } from 'vitest';
import { BASE, blockers, CHORES, chore, nodeTest, ONCE, quickWorld, UNSANDBOXED, until } from '../support/world.js';

const story = (prose, files = 'src/tax.js') =>
  `## a: Add tax\n- files: ${files}\n- tests: test/tax.test.js\n\n${prose}\n\n`;
const tests = (...cases) => ({ 'test/tax.test.js': nodeTest("import { withTax } from '../src/tax.js';", ...cases) });
const ADDS = ['adds a percentage', 'assert.equal(withTax(999, 7), 1069)'];
const THROWS = ['refuses a bad rate', 'assert.throws(() => withTax(1, -1), RangeError)'];
const CODE = {
  'src/tax.js':
    "export function withTax(cents, rate) {\n  if (rate < 0) throw new RangeError('rate');\n  if (cents > 1e9) {\n    return Infinity;\n  }\n  return Math.round(cents * (1 + rate / 100));\n}\n",
};
const PROSE =
  '1. Adds `rate` percent: `withTax(999, 7)` is `1069`.\n2. Throws a `RangeError` for a negative rate.\n3. The code is tidy.';

test('with no reviewer, a dropped error goes back to the tester, only a sample is proven, and one warning says what is not', async () => {
  const claims = { 'PAWL_PROOF.json': '{"1": ["adds a percentage"], "2": ["refuses a bad rate"]}' };
  const w = quickWorld({
    story: story(PROSE),
    script: {
      'tester a 1': { write: tests(ADDS) },
      tester: { write: { ...tests(ADDS, THROWS), ...claims } },
      builder: { write: CODE },
    },
  });
  expect((await w.pawl('plan', 'show')).out).toMatch(/1\. Adds.*\n\s+2\. Throws[\s\S]*each of those 3 criteria/);
  expect((await w.status()).tasks[0].criteria.map(({ status }) => status)).toEqual(['pending', 'pending', 'pending']);
  const { code, json } = await w.approveAndRun();
  expect([code, w.calls().map(({ role }) => role)]).toEqual([0, ['tester', 'tester', 'builder']]);
  expect(w.calls('tester')[1].prompt).toMatch(
    /PAWL_PROOF\.json[\s\S]*No test expects a `RangeError`, as criterion 2 asks/,
  );

  const [{ criteria, warnings }] = json.tasks;
  expect(criteria.map(({ status, basis, tests: names }) => [status, basis, names])).toEqual([
    ['proven', 'sample', ['adds a percentage']],
    ['unproven', undefined, ['refuses a bad rate']],
    ['unproven', undefined, []],
  ]);
  expect(warnings.map(({ gate, line, message }) => [gate, line, message])).toEqual([
    ['coverage', 4, 'No new or changed test reaches line 4.'],
    ['coverage', 1, 'Only tests call `withTax`.'],
    ['criteria', undefined, 'Criteria 2, 3 are unproven.'],
  ]);
  expect(warnings[2].fix).toContain('agents.reviewer');
  expect(JSON.parse(w.git('notes', '--ref', 'pawl', 'show', 'pawl/g')).predicate.criteria).toEqual(criteria);
  expect((await w.pawl('status')).out).toMatch(
    /1\. proven +Adds.*\n +Basis: sample\n +Tests: adds a percentage\n +2\. unproven/,
  );
  expect((await w.pawl('report', '-o', '-')).out).toMatch(/<table.*refuses a bad rate.*unproven/s);
  expect([w.git('diff', '--name-only', 'main', 'pawl/g'), (await w.pawl('verify')).code]).toEqual([
    'src/tax.js\ntest/tax.test.js',
    0,
  ]);
});

test("a test that is handed an earlier experiment's leftovers has not noticed the next", async () => {
  const inScratch = (body) => `fs.mkdirSync('scratch'); ${body}; fs.rmdirSync('scratch')`;
  const write = {
    'test/tax.test.js': nodeTest(
      "import fs from 'node:fs';\nimport { rate, total } from '../src/tax.js';",
      ['rate', inScratch('assert.equal(rate(), 7)')],
      ['total', inScratch("assert.equal(typeof total([1, 2]), 'number')")],
    ),
  };
  const script = {
    tester: { write },
    builder: { write: { 'src/tax.js': 'export const rate = () => 7;\nexport const total = (xs) => xs.length;\n' } },
  };
  const { json } = await quickWorld({
    story: story('1. `rate` is seven.\n2. `total` adds the prices.'),
    intake: ONCE,
    script,
  }).approveAndRun();
  expect(json.tasks[0].findings.at(-1).message).toContain('`total` always returns one number');
});

describe('tests that prove nothing cost the tester an attempt, and the builder none:', () => {
  const readsSource = {
    'test/tax.test.js': nodeTest("import fs from 'node:fs';", [
      'rounds',
      "assert.match(fs.existsSync('src/tax.js') ? fs.readFileSync('src/tax.js', 'utf8') : '', /Math\\.round/)",
    ]),
  };
  test.each([
    [
      'one of the type alone',
      tests(['exists', "assert.equal(typeof withTax, 'function')"]),
      'run none of the change',
      2,
    ],
    ['one that reads the source', readsSource, 'run none of the change', 2],
    [
      'one whose set-up does the work',
      tests(['adds', 'withTax(1, 2);\n  assert.equal([9].map((n) => n + 1)[0], 10)']),
      'does nothing',
      2,
    ],
    ['one that can never pass', tests(['adds', "assert.fail('to be written')"]), 'can never pass', 1],
  ])('%s', async (_what, first, told, builds) => {
    const script = { 'tester a 1': { write: first }, tester: { write: tests(ADDS) }, builder: { write: CODE } };
    const w = quickWorld({ story: story('Tax is a percentage.'), intake: 'budget: { attempts: 2 }', script });
    expect([(await w.approveAndRun()).code, w.calls('builder').length]).toEqual([0, builds]);
    expect([w.calls('tester')[1].prompt.includes(told), w.calls('builder').at(-1).prompt.includes(told)]).toEqual([
      true,
      false,
    ]);
  });
});

test('a run that is stopped while the code is gutted lands nothing', async () => {
  const waitsIfGutted =
    "if (withTax(1, 2) === undefined) {\n    fs.writeFileSync(process.env.HOME + '/gutted', '');\n    for (;;);\n  }\n  assert.ok(withTax)";
  const write = {
    'test/tax.test.js': nodeTest("import fs from 'node:fs';\nimport { withTax } from '../src/tax.js';", [
      'adds',
      waitsIfGutted,
    ]),
  };
  const w = quickWorld({
    story: story('Adds tax.'),
    config: UNSANDBOXED,
    env: { PAWL_DISPOSABLE: '1' },
    script: { tester: { write }, builder: { write: CODE } },
  });
  await w.approve();
  const run = w.pawl('run');
  await until(() => w.exists('../home/gutted'));
  run.child.kill('SIGINT');
  expect([(await run).code, w.landed()]).toEqual([130, []]);
});

test('a reviewer that denies one criterion refuses the work, though it approves', async () => {
  const verdict = { approve: true, criteria: { 1: { met: false, why: 'It rounds the wrong way.' } } };
  const script = {
    tester: { write: tests(ADDS) },
    builder: { write: CODE },
    reviewer: { print: JSON.stringify(verdict) },
  };
  const { json } = await quickWorld({
    story: story('Adds tax.'),
    intake: ONCE,
    config: { reviewer: true },
    script,
  }).approveAndRun();
  expect([blockers(json), json.tasks[0].criteria[0].status]).toEqual([['review'], 'unmet']);
});

describe('an example', () => {
  const SHOP =
    "import { withTax } from '../src/tax.js';\ntry {\n  console.log(withTax(...process.argv.slice(2).map(Number)));\n} catch (error) {\n  console.error(error.message);\n  process.exit(2);\n}\n";
  const EXAMPLE =
    'It prints the price with tax.\n\n```example\n$ node bin/shop.js 1000 20\n1200\n$ node bin/shop.js 1000 -1\n[2]\n```';

  test('is listed at the approval, must pass to land, and must still pass at every close', async () => {
    const w = quickWorld({
      files: { ...BASE, 'bin/shop.js': '' },
      story: story(EXAMPLE, 'src/tax.js, bin/shop.js') + chore('b', '- after: a').replace('b.txt', 'bin/shop.js'),
      script: {
        tester: { write: tests(ADDS) },
        'builder a 1': { write: CODE },
        'builder a': { write: { ...CODE, 'bin/shop.js': SHOP } },
        'builder b': { write: { 'bin/shop.js': SHOP.replace('exit(2)', 'exit(3)') } },
      },
    });
    expect((await w.pawl('plan', 'show')).out).toMatch(/example +node bin\/shop\.js 1000 20, node/);
    const { code, json } = await w.approveAndRun();
    expect(w.calls('builder')[1].prompt).toMatch(
      /\[example\][\s\S]*should print\s+1200\s+and it printed\s+\(nothing\)/,
    );
    expect(json.tasks[0].criteria.map(({ status }) => status)).toEqual(['unproven', 'proven']);
    expect([code, json.findings]).toMatchObject([
      1,
      [{ gate: 'example', message: expect.stringMatching(/2 of a.*exited 3/) }],
    ]);
  });

  test('is matched from its first line, however much it prints', async () => {
    const w = quickWorld({
      story: `${chore('a')}\`\`\`example\n$ seq 1 10000\n1\n...\n10000\n\`\`\`\n`,
      script: CHORES,
      config: { test: 'true' },
    });
    expect((await w.approveAndRun()).json.tasks[0].criteria).toMatchObject([{ status: 'proven', basis: 'example' }]);
  });

  test('that was imported never runs, and the acceptance list comes along', async () => {
    const w = quickWorld({ story: null, script: CHORES });
    const task = {
      id: 'a',
      title: 'Write a.txt',
      description: '```example\n$ false\n```',
      acceptanceCriteria: ['One', 'Two'],
    };
    w.write({ 'prd.json': JSON.stringify({ userStories: [task] }) });
    await w.pawl('plan', 'import', 'g', 'prd.json');
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks[0].criteria.map(({ text }) => text)]).toEqual([0, ['One', 'Two']]);
  });
});

describe('check --story', () => {
  const ISSUE = `\ufeff# Add tax\r\n\r\n## Acceptance criteria\r\n${PROSE.replaceAll('\n', '\r\n')}\r\n\r\n\`\`\`example\r\n$ echo ran\r\nnot that\r\n\`\`\`\r\n`;
  function changed(files, issue = ISSUE) {
    const w = quickWorld({ story: null });
    w.commit();
    w.write({ ...files, '../issue.md': issue });
    return (...flags) => w.pawl('check', ...flags);
  }
  const statuses = ({ json }) => json.criteria.map(({ status }) => status);

  test('gives the table for any change, and runs its examples only when asked', async () => {
    const check = changed({ ...CODE, ...tests(ADDS, THROWS) });
    const plain = await check('--story', '../issue.md', '--json');
    expect([plain.code, statuses(plain)]).toEqual([0, ['proven', 'unproven', 'unproven', 'unproven']]);
    const asked = await check('--story', '../issue.md', '--run-examples', '--format', 'markdown');
    expect([asked.code, asked.stdout]).toEqual([1, expect.stringMatching(/\| 4 \|.*\| unmet \|/)]);
    expect(await check('--story', '../none.md')).toMatchObject({
      code: 2,
      out: expect.stringContaining("none.md can't be read"),
    });
  });

  test('refuses a change that drops a criterion', async () => {
    const result = await changed({ ...CODE, ...tests(ADDS) }, PROSE)('--story', '../issue.md', '--json');
    expect([result.code, statuses(result).slice(0, 2)]).toEqual([1, ['proven', 'unmet']]);
  });

  test('left out, new tests that pass on the base or on gutted code are still reported', async () => {
    const old = nodeTest("import { double } from '../src/old.js';", ['doubles three', 'assert.equal(double(3), 6)']);
    const check = changed({
      ...CODE,
      ...tests(['is not null', 'assert.notEqual(withTax(1, 2), null)']),
      'test/more.test.js': old,
    });
    const { code, json } = await check('--json');
    expect([code, json.findings.filter(({ gate }) => gate === 'criteria').map(({ message }) => message)]).toEqual([
      0,
      [
        expect.stringContaining('`withTax` does nothing'),
        expect.stringContaining('"doubles three" passes without the change'),
      ],
    ]);
  });
});
