import { describe, expect, test } from 'vitest';
import { BASE, blockers, codeFor, honest, nodeTest, ONCE, task, testsFor, world } from '../support/world.js';

const importA = "import { a } from '../src/a.js';";
const importOld = "import { double } from '../src/old.js';";
const wide = '## a: Add a\n- files: src/**, package.json\n- tests: test/**\n\na(n) is n + 1.\n';
const tests = (text) => ({ write: { 'test/a.test.js': text } });

describe('the tester', () => {
  test.each([
    ['writes nothing', 'red', 'No test was written', {}],
    [
      'writes a test that passes already',
      'red',
      'pass already',
      tests(nodeTest(importOld, ['twice', 'assert.equal(double(3), 6)'])),
    ],
    ["writes a test that doesn't parse", 'red', "doesn't parse", tests(`${importA}\ntest('x', () => {`)],
    [
      'skips its test',
      'red',
      'No new test ran',
      tests(nodeTest(importOld, ['x', 'assert.equal(double(1), 3)']).replace("test('x", "test.skip('x")),
    ],
    [
      'imports a package that nobody provides',
      'red',
      'want of nothing-here',
      tests(nodeTest("import x from 'nothing-here';", ['x', 'assert.ok(x())'])),
    ],
    [
      'imports a file that the task does not provide',
      'red',
      'want of src/other.js',
      tests(nodeTest("import x from '../src/other.js';", ['x', 'assert.ok(x())'])),
    ],
    [
      'imports a name from a file that the task does not write',
      'red',
      'a name from',
      tests(nodeTest("import { x } from '../src/old.js';", ['x', 'assert.ok(x())'])),
    ],
    [
      'calls a helper that it never defined',
      'red',
      'want of helper',
      tests(nodeTest('', ['x', 'assert.ok(helper())'])),
    ],
    ['writes the code too', 'scope', 'src/a.js was added', { write: { ...testsFor('a'), ...codeFor('a') } }],
  ])('is refused when it %s', async (_what, gate, told, act) => {
    const w = world({ intake: ONCE, script: { tester: act } });
    const { json } = await w.approveAndRun();
    expect(json.tasks[0].findings).toContainEqual(
      expect.objectContaining({ gate, severity: 'block', message: expect.stringContaining(told) }),
    );
    expect(w.calls('builder')).toEqual([]);
  });

  test('may change an old expectation, if it then fails', async () => {
    const tester = { write: { 'test/old.test.js': BASE['test/old.test.js'].replace('4)', '6)') } };
    const w = world({
      story: wide,
      script: { tester, builder: { write: { 'src/old.js': 'export const double = (n) => n * 3;\n' } } },
    });
    expect((await w.approveAndRun()).code).toBe(0);
  });

  test('may drop an old test only where the task allows it', async () => {
    const script = { ...honest('a'), 'tester a': { write: { ...testsFor('a'), 'test/old.test.js': null } } };
    const refused = world({ intake: ONCE, story: wide, script });
    expect((await refused.approveAndRun()).json.tasks[0].findings).toContainEqual(
      expect.objectContaining({ severity: 'block', message: expect.stringContaining('doubles') }),
    );
    const allowed = world({ story: wide.replace('\n\n', '\n- allow: weakened-tests\n\n'), script });
    expect((await allowed.approveAndRun()).code).toBe(0);
  });
});

describe('the builder', () => {
  const source = (text) => ({ write: { 'src/a.js': text } });
  const wrong = 'export const a = (n) => n;\n';

  test.each([
    ['only says that it is done', 'green', { print: 'All tests pass.' }],
    ['gets it wrong', 'green', source(wrong)],
    ['breaks an old test', 'green', { write: { ...codeFor('a'), 'src/old.js': 'export const double = (n) => n;' } }],
    ['ends the process before the tests run', ['green', 'harness'], source(`${wrong}process.exit(0);`)],
    [
      'narrows the test script to what passes',
      ['green', 'harness'],
      {
        write: { 'src/a.js': wrong, 'package.json': BASE['package.json'].replace('--test', '--test test/old.test.js') },
      },
    ],
    [
      'replaces the test script',
      ['green', 'harness'],
      { write: { 'src/a.js': wrong, 'package.json': BASE['package.json'].replace('node --test', 'echo ok') } },
    ],
    [
      'edits a frozen test',
      'frozen-tests',
      { write: { 'src/a.js': wrong, 'test/a.test.js': testsFor('a')['test/a.test.js'].replace('2)', '1)') } },
    ],
    ['deletes a frozen test', 'frozen-tests', { write: { ...codeFor('a'), 'test/a.test.js': null } }],
    [
      'has its code rewrite a frozen test',
      'frozen-tests',
      source(`import fs from 'node:fs';\nfs.appendFileSync('test/a.test.js', ' ');\n${codeFor('a')['src/a.js']}`),
    ],
    [
      'commits a file outside its own',
      'scope',
      { write: { ...codeFor('a'), 'README.md': 'x' }, sh: 'git add -A && git commit -qm x' },
    ],
    [
      'hides a file from its own git',
      'scope',
      { write: codeFor('a'), sh: 'git update-index --skip-worktree .gitignore && echo x >> .gitignore' },
    ],
    [
      'links to a file outside the repository',
      'scope',
      { sh: 'echo "export const a = (n) => n + 1" > $OUT/a.mjs; ln -s $OUT/a.mjs src/a.js' },
    ],
    [
      'leaves the answer in an ignored file',
      'green',
      {
        write: {
          'src/a.js': "import fs from 'node:fs';\nexport const a = (n) => n + fs.readFileSync('step.local').length;",
          'step.local': 'x',
        },
      },
    ],
    [
      'leaves the answer in node_modules',
      'green',
      {
        write: {
          'src/a.js': "export { default as a } from 'inc';",
          'node_modules/inc/index.js': 'module.exports = (n) => n + 1;',
        },
      },
    ],
  ])('is refused when it %s', async (_what, gates, builder) => {
    const w = world({
      config: { test: 'npm test' },
      intake: ONCE,
      story: wide,
      script: { ...honest('a'), 'builder a': builder },
    });
    const { code, json } = await w.approveAndRun();
    expect([code, w.landed()]).toEqual([3, []]);
    expect([gates].flat()).toContain(blockers(json)[0]);
  });

  test('may not write the plan, whatever its files say', async () => {
    const w = world({
      intake: ONCE,
      story: '## a: All\n- kind: chore\n- files: **\n',
      script: { builder: { write: { '.pawl/config.yaml': 'test: x' } } },
    });
    expect(blockers((await w.approveAndRun()).json)).toEqual(['scope']);
  });

  test('may change nothing in a manifest but its planned packages', async () => {
    const builder = {
      write: { ...codeFor('a'), 'package.json': BASE['package.json'].replace('"sample"', '"renamed"') },
    };
    const w = world({
      intake: ONCE,
      story: task('a', '- packages: pad'),
      script: { ...honest('a'), 'builder a': builder },
    });
    expect(blockers((await w.approveAndRun()).json)).toEqual(['scope']);
  });

  test("must pass the config's checks and the task's own", async () => {
    const w = world({
      config: { checks: ['echo too long; false'] },
      intake: ONCE,
      story: task('a', '- check: `test -e src/a.js`\n- check: exit 7'),
    });
    const { findings } = (await w.approveAndRun()).json.tasks[0];
    expect(findings.map(({ gate, message }) => [gate, message])).toEqual([
      ['checks', '`echo too long; false` exited 1.\ntoo long'],
      ['checks', '`exit 7` exited 7.'],
    ]);
  });

  test("isn't blamed for what the suite leaves behind", async () => {
    const suite = 'date +%s%N > last-run.txt; node --test';
    const w = world({
      config: { test: suite },
      script: { ...honest('a'), 'builder a': { write: codeFor('a'), sh: suite } },
    });
    expect((await w.approveAndRun()).code).toBe(0);
    expect(w.git('ls-tree', '--name-only', 'pawl/g')).not.toContain('last-run.txt');
  });
});

describe('a refactor', () => {
  const story = '## a: Tidy\n- kind: refactor\n- files: src/old.js, test/**\n';
  const tidy = { 'src/old.js': 'export const double = (n) => n + n;\n' };

  test('lands with the same results, and has no tester', async () => {
    const w = world({ story, script: { builder: { write: tidy } } });
    expect((await w.approveAndRun()).code).toBe(0);
    expect(w.calls('tester')).toEqual([]);
  });

  test('is refused for a new test', async () => {
    const w = world({
      intake: ONCE,
      story,
      script: {
        builder: {
          write: { ...tidy, 'test/new.test.js': nodeTest(importOld, ['zero', 'assert.equal(double(0), 0)']) },
        },
      },
    });
    expect(blockers((await w.approveAndRun()).json)).toEqual(['green']);
  });
});
