// What real projects do as a matter of course is no reason to refuse honest work, and no way to land a stale result.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bin, PROJECTS, shell } from '../support/runner-projects.js';
import { ROOT, TOOLS } from '../support/tools.js';
import {
  BASE,
  blockers,
  CHORES,
  chore,
  codeFor,
  honest,
  lacks,
  nodeTest,
  ONCE,
  quickWorld,
  testsFor,
  world,
} from '../support/world.js';

const storyFor = (files, tests) => `## a: Add a\n- files: ${files}\n- tests: ${tests}\n\nOne more than its argument.\n`;

test.for([
  ['Vitest', `${bin(join(ROOT, 'node_modules'), 'vitest')} --globals`],
  ['Jest', bin(TOOLS, 'jest')],
])(
  'under %s a test with its snapshot and a fixture may join a file that has a table',
  async ([name, suite], { skip }) => {
    skip(name === 'Jest' && lacks('runners'));
    const old =
      "const lib = require('../src/lib.js');\ntest.each([1, 2])('doubles %i', (n) => {\n  expect(lib.old(n)).toBe(n + n);\n});\n";
    const header =
      name === 'Jest' ? '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing' : '// Vitest Snapshot v1';
    const tests = {
      'test/lib.test.js': `${old}\ntest('adds', () => {\n  expect(lib.a(require('./fixtures/one.json'))).toMatchSnapshot();\n});\n`,
      'test/fixtures/one.json': '1\n',
      'test/__snapshots__/lib.test.js.snap': `${header}\n\nexports[\`adds 1\`] = \`2\`;\n`,
    };
    const code = 'exports.old = (n) => n * 2;\n';
    const w = quickWorld({
      files: { 'package.json': '{}', 'src/lib.js': code, 'test/lib.test.js': old },
      config: { test: suite },
      intake: ONCE,
      story: storyFor('src/lib.js', 'test/lib.test.js'),
      script: { tester: { write: tests }, builder: { write: { 'src/lib.js': `${code}exports.a = (n) => n + 1;\n` } } },
    });
    const { code: exit, out } = await w.approveAndRun();
    expect(exit, out).toBe(0);
  },
);

test("a tester may not change a fixture that is there already, or another test's snapshot", async () => {
  const others = { 'test/fixtures/old.json': '2\n', 'test/__snapshots__/old.test.js.snap': '' };
  const w = quickWorld({
    files: { ...BASE, 'test/fixtures/old.json': '1\n' },
    intake: ONCE,
    script: { tester: { write: { ...testsFor('a'), ...others } } },
  });
  const { findings } = (await w.approveAndRun()).json.tasks[0];
  expect(
    findings
      .filter(({ gate }) => gate === 'scope')
      .map(({ file }) => file)
      .sort(),
  ).toEqual(Object.keys(others).sort());
});

test.for([
  ['a builder', {}, 'tests/b.rs'],
  ['one agent, with the tests inside it', { one_agent: true }, 'src/b.rs'],
  ['one agent that may take other files', { one_agent: true, unlisted_files: 'note' }, 'src/b.rs'],
])('a new Rust module gets its mod line from %s', async ([, config, testFile], { skip }) => {
  skip(lacks('cargo'));
  const { files, env, suite } = PROJECTS['cargo test'];
  const check = (path) => `#[test]\nfn adds() {\n    assert_eq!(${path}::b(1), 2);\n}\n`;
  const inline = config.one_agent
    ? `\n#[cfg(test)]\nmod tests {\n${check('super').replace(/^(?=.)/gm, '    ')}}\n`
    : '';
  const code = {
    'src/b.rs': `pub fn b(n: i32) -> i32 {\n    n + 1\n}\n${inline}`,
    'src/lib.rs': `mod b;\npub use b::b;\n${files['src/lib.rs']}`,
  };
  const script = config.one_agent
    ? { tester: { write: code } }
    : { tester: { write: { [testFile]: check('m') } }, builder: { write: code } };
  const w = quickWorld({
    files,
    env,
    script,
    config: { test: suite, ...config },
    intake: ONCE,
    story: storyFor('src/b.rs', testFile),
  });
  const { code: exit, out } = await w.approveAndRun();
  expect([exit, w.calls().length], out).toEqual([0, config.one_agent ? 1 : 2]);
  for (const [path, text] of Object.entries(code)) expect(w.git('show', `pawl/g:${path}`)).toBe(text.trim());
});

test('a commit follows Conventional Commits, and stays proven when its subject is reworded, through a sync too', async () => {
  const w = quickWorld({
    files: { 'commitlint.config.js': '' },
    story: chore('a'),
    script: CHORES,
    config: { test: 'true' },
  });
  await w.approveAndRun();
  const subject = () => w.git('log', '-1', '--format=%s', 'pawl/g');
  expect(subject()).toBe('chore: write a');
  const amend = (edit) =>
    w.sh(
      `git switch -q pawl/g && git log -1 --format=%B | sed '${edit}' | git commit -q --amend -F - && git switch -q main`,
    );
  const verify = async () => (await w.pawl('verify', 'main..pawl/g')).code;
  amend('1s/.*/build(shop): a/');
  expect(await verify()).toBe(0);
  expect([(await w.pawl('sync')).code, subject(), await verify()]).toEqual([0, 'build(shop): a', 0]);
  amend('1s/$/\\n\\nIt also mends everything./');
  expect(await verify()).toBe(1);
});

const GENERATED = {
  ...BASE,
  'package.json': JSON.stringify({
    type: 'module',
    scripts: { generate: 'mkdir -p made && echo "export default $(cat schema.json)" > made/n.js', build: 'true' },
  }),
  'schema.json': '4\n',
  'test/old.test.js': nodeTest("import n from '../made/n.js';", ['is small', 'assert.ok(n < 9)']),
};
const SCHEMA_TASK = '## a: Tidy\n- kind: chore\n- files: schema.json, made/n.js\n';

test('a change to the input of ignored, generated code is measured with its new output, and not with the copy', async () => {
  const w = quickWorld({
    files: { ...GENERATED, '.gitignore': 'made\n', '.worktreeinclude': 'made\n' },
    ...{ story: SCHEMA_TASK, intake: ONCE, script: { builder: { write: { 'schema.json': '10\n' } } } },
  });
  w.sh('npm run generate');
  expect((await w.approveAndRun()).json.tasks[0].findings).toMatchObject([
    { message: expect.stringContaining('is small passed before') },
  ]);
});

test.each(['npm run generate', 'npm run generate && npm run build'])(
  'committed, generated code must follow its input, and `%s` as setup keeps the installed packages',
  async (setup) => {
    const w = quickWorld({
      files: { ...GENERATED, 'made/n.js': 'export default 4\n' },
      config: { setup, test: 'test -e node_modules/mine && node --test' },
      story: SCHEMA_TASK,
      script: {
        'builder a 1': { write: { 'schema.json': '5\n' } },
        builder: { write: { 'schema.json': '5\n' }, sh: 'npm run generate' },
      },
    });
    w.write({ 'node_modules/mine': '' });
    const { code, json, out } = await w.approveAndRun();
    expect([code, json.tasks[0].findings], out).toMatchObject([
      0,
      [{ file: 'made/n.js', message: expect.stringContaining('is generated') }],
    ]);
  },
);

test('a generator that pawl found itself, and that never works in a worktree, stops nothing', async () => {
  const w = quickWorld({
    files: {
      'package.json': '{"scripts": {"generate": "false"}}',
      '.gitignore': 'made\n',
      '.worktreeinclude': 'made\n',
    },
    ...{ story: chore('a'), script: CHORES, config: { test: 'test -e made/n.js' } },
  });
  w.write({ 'made/n.js': '' });
  expect(await w.approveAndRun()).toMatchObject({ code: 0, stderr: expect.stringContaining('may be stale') });
});

test("a suppression that the person's linter accepts is for the reviewer to weigh, and with no reviewer it is refused", async () => {
  const builder = { write: { 'src/a.js': `// eslint-disable-next-line id-length\n${codeFor('a')['src/a.js']}` } };
  const script = { ...honest('a'), 'builder a': builder, reviewer: { print: '{"approve": true}' } };
  const [reviewed, alone] = [true, false].map((reviewer) =>
    quickWorld({ script, intake: ONCE, config: { checks: 'true', reviewer } }),
  );
  expect((await reviewed.approveAndRun()).json.tasks[0].warnings).toContainEqual(
    expect.objectContaining({ gate: 'suppression' }),
  );
  expect(reviewed.calls('reviewer')[0].prompt).toContain('silences a linter');
  expect(blockers((await alone.approveAndRun()).json)).toEqual(['suppression']);
});

test('with only an exit code, check refuses a test that fails on the new code and was swapped for another', async () => {
  const { files } = shell('for f in tests/*; do sh $f || exit 1; done');
  const w = quickWorld({
    files: { 'run.sh': files['run.sh'], n: '1', 'tests/old.sh': '[ $(cat n) = 1 ]' },
    story: null,
    config: { test: 'sh run.sh' },
  });
  w.commit();
  w.write({ n: '2', 'tests/old.sh': null, 'tests/new.sh': '[ -s n ]' });
  expect((await w.pawl('check', '--json')).json).toMatchObject({ verdict: 'refused' });
});

test("where the chosen tests can't run alone, the whole suite is run, pawl says so, and a mutant still proves", async () => {
  const mutant = { path: 'src/a.js', old: 'n + 1', new: 'n + 2' };
  const w = world({
    files: {
      ...BASE,
      'test/0.test.js': nodeTest("import { writeFileSync } from 'node:fs';", [
        'seeds',
        "assert.ok(!writeFileSync('seed.local', '1'))",
      ]),
    },
    config: { test: 'node --test --test-concurrency=1', reviewer: true, mutation: { most: 0 } },
    script: {
      ...honest('a'),
      'tester a': {
        write: {
          'test/a.test.js': nodeTest("import { readFileSync } from 'node:fs';\nimport { a } from '../src/a.js';", [
            'adds',
            "assert.equal(a(Number(readFileSync('seed.local'))), 2)",
          ]),
        },
      },
      reviewer: { print: JSON.stringify({ approve: true, criteria: { 1: { met: true, mutant } } }) },
    },
  });
  const { json, stderr } = await w.approveAndRun();
  expect([json.tasks[0].criteria, stderr]).toMatchObject([
    [{ status: 'proven' }],
    expect.stringContaining('runs the whole suite each time'),
  ]);
});
