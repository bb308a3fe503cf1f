import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { driftIn } from '../../src/drift/open.ts';
import { scriptedChat } from '../support/model.js';
import { TOOLS, VENV } from '../support/tools.js';
import { lacks, quickWorld } from '../support/world.js';

const LANGUAGES = {
  Python: {
    source: 'src/retry.py',
    spec: 'tests/test_retry.py',
    enqueue: 'def enqueue(job):\n    return [job]\n',
    comment: '# capped exponential backoff\ndef other(job):\n    """Capped exponential backoff."""\n    return job\n',
    stub: 'def exponential_backoff(attempt, cap=30):\n    pass\n',
    work: 'def backoff_delay(attempt):\n    return min(30, 2 ** attempt)\n',
    proof:
      'from src.retry import backoff_delay\n\ndef test_grows():\n    assert [backoff_delay(n) for n in (1, 2, 9)] == [2, 4, 30]\n',
    option: (used) => `def enqueue(job, priority=0):\n    return [job${used}]\n`,
    beside: 'def sort(priority):\n    return -priority\n',
    base: { 'conftest.py': '', 'tests/test_old.py': 'def test_old():\n    assert len([1]) == 1\n' },
    command: `${join(VENV, 'bin/python')} -m pytest`,
    needs: 'pytest',
  },
  TypeScript: {
    source: 'src/retry.ts',
    spec: 'tests/retry.test.ts',
    enqueue: 'export function enqueue(job: string) {\n  return [job];\n}\n',
    comment: '/** Capped exponential backoff. */\nexport const other = (job: string) => job;\n',
    stub: 'export function exponential_backoff(attempt: number, cap = 30) {}\n',
    work: 'export const backoffDelay = (attempt: number) => Math.min(30, 2 ** attempt);\n',
    proof:
      "import { backoffDelay } from '../src/retry';\ntest('grows', () => {\n  expect([1, 2, 9].map(backoffDelay)).toEqual([2, 4, 30]);\n});\n",
    option: (used) => `export function enqueue(job: string, priority = 0) {\n  return [job${used}];\n}\n`,
    beside: 'export const sort = (priority: number) => -priority;\n',
    base: { 'tests/old.test.ts': "test('old', () => {\n  expect([1].length).toBe(1);\n});\n", 'package.json': '{}' },
    command: `${join(TOOLS, '../../../node_modules/.bin/vitest')} run --globals`,
    needs: 'runners',
  },
};

const repo = (files) => quickWorld({ files, config: null, story: null });
const scan = (w, ...args) => w.pawl('drift', '--json', ...args);
const statuses = ({ json }) => json.declarations.map(({ status }) => status);

/** For tables of cases, which need no process of their own. */
async function statusIn(files, text) {
  const { root, env } = repo({ ...files, 'TODO.md': `- ${text}\n` });
  return (await driftIn(root, env, [], {})).declarations[0]?.status;
}

describe.each(Object.entries(LANGUAGES))('in %s', (_, language) => {
  const { source, spec, enqueue, work, proof } = language;
  const backoff = `Add capped exponential backoff to the retries in ${source}, and cover it in ${spec}`;
  const withSource = (more) => ({ [source]: `${enqueue}\n${more}` });

  test.each([
    ['a file that lacks it', { [source]: enqueue }],
    ["a file that doesn't exist", { 'README.md': 'Backoff' }],
    ['a file that gained only a comment', withSource(language.comment)],
    [
      'a file that gained only a stub, and a test of it',
      { ...withSource(language.stub), [spec]: proof.replace(/backoff_?delay/gi, 'exponential_backoff') },
    ],
    ['a file that gained the words as a string', withSource(`note = ${JSON.stringify(backoff)}\n`)],
  ])('a promise about %s is open, with one plan for the executor', async (_, files) => {
    const { code, json } = await scan(repo({ ...files, 'TODO.md': `- [ ] ${backoff}\n` }));
    expect(code).toBe(1);
    expect(json.declarations).toMatchObject([
      {
        source: 'TODO.md',
        line: 1,
        text: backoff,
        status: 'PLANNED_NOT_IMPLEMENTED',
        evidence: [],
        navigation: [source, spec],
        action: { role: 'executor' },
      },
    ]);
    expect(json.plans).toMatchObject([{ files: [source], tests: [spec], kind: 'feature' }]);
    expect(Object.keys(json.plans[0].hashes)).toEqual([source, spec]);
  });

  test('ticked off, it is a false claim', async () => {
    expect(await statusIn({ [source]: enqueue }, `[x] ${backoff}`)).toBe('CLAIMED_NOT_IMPLEMENTED');
  });

  test('code that went to another file is a false claim that says where it is', async () => {
    const other = source.replace('retry', 'wait');
    const { json } = await scan(repo({ [source]: enqueue, [other]: work, 'TODO.md': `- [x] ${backoff}` }));
    expect(json.declarations).toMatchObject([
      { status: 'CLAIMED_NOT_IMPLEMENTED', elsewhere: [{ file: other, line: 1 }] },
    ]);
  });

  test.skipIf(lacks(language.needs))('it is closed on the branch that drift --goal, approve and run make', async () => {
    const script = { tester: { write: { [spec]: proof } }, builder: { write: withSource(work) } };
    const w = quickWorld({
      files: { ...language.base, [source]: enqueue, 'TODO.md': `- [ ] ${backoff}\n` },
      config: { test: language.command },
      story: null,
      script,
    });
    expect((await scan(w, '--goal', 'g')).json.added).toHaveLength(1);
    const again = await scan(w, '--goal', 'g');
    expect([again.json.added, statuses(again)]).toEqual([[], ['PLANNED_NOT_IMPLEMENTED']]);
    expect((await w.approveAndRun()).json.state).toBe('done');
    w.git('switch', '-q', 'pawl/g');
    const { code, json } = await scan(w);
    expect([code, json.plans]).toEqual([0, []]);
    expect(json.declarations).toMatchObject([{ status: 'IMPLEMENTED', evidence: [{ file: source }, { file: spec }] }]);
  });

  test('with no test it is open, and the plan asks for the test alone', async () => {
    const { json } = await scan(repo({ ...withSource(work), 'TODO.md': `- [ ] ${backoff}` }));
    expect([json.declarations[0].status, json.plans]).toMatchObject([
      'PLANNED_NOT_IMPLEMENTED',
      [{ files: [], tests: [spec] }],
    ]);
  });

  const priority = 'Add a `priority` option to `enqueue`';
  const renamed = enqueue.replace('enqueue', 'push');
  test.each([
    [priority, enqueue, false],
    [priority, enqueue + language.beside, false],
    [priority, language.option(''), false],
    [priority, language.option(', priority'), true],
    ['Add a priority option to enqueue', enqueue + language.beside, false],
    ['Add a priority option to enqueue', language.option(', priority'), true],
    ['`enqueue` should accept a `priority`', enqueue, false],
    ['`enqueue` should accept a `priority`', language.option(', priority'), true],
    [`Create ${source}`, enqueue, true],
    [`Create ${source.replace('retry', 'other')}`, enqueue, false],
    [`Delete ${source}`, enqueue, false],
    ['Remove `enqueue`', enqueue, false],
    ['Remove `enqueue`', renamed, true],
    ['Rename `enqueue` to `push`', enqueue, false],
    ['Rename `enqueue` to `push`', enqueue + renamed, false],
    ['Rename `enqueue` to `push`', work, false],
    ['rename enqueue to push', renamed, true],
  ])('%s, against %j: kept is %s', async (text, code, kept) => {
    expect(await statusIn({ [source]: code }, text)).toBe(kept ? 'IMPLEMENTED' : 'PLANNED_NOT_IMPLEMENTED');
  });

  test('a wish goes to a person, with no plan', async () => {
    const { json } = await scan(repo({ [source]: enqueue, 'TODO.md': `- Make it better\n- Improve ${source}` }));
    expect(json).toMatchObject({
      plans: [],
      declarations: Array(2).fill({ status: 'AMBIGUOUS', action: { role: 'human', who: 'Test' } }),
    });
  });
});

test.each([
  ['a.go', 'package a\nfunc RetryDelay(n int) int { § }', 'return n * 2', 'panic("not implemented")'],
  ['a.rs', 'pub fn retry_delay(n: u8) -> u8 { § }', 'n * 2', 'todo!()'],
  ['A.java', 'class A { int retryDelay(int n) { § } }', 'return n * 2;', 'return 0;'],
  ['A.cs', 'class A { int RetryDelay(int n) { § } }', 'return n * 2;', 'throw new NotImplementedException();'],
  ['a.php', '<?php\nfunction retry_delay($n) { § }', 'return $n * 2;', ''],
  ['a.rb', 'def retry_delay(n)\n§\nend', 'n * 2', 'raise NotImplementedError'],
  ['a.js', 'exports.retryDelay = function (n) { § }', 'return n * 2', '// later\n'],
])('in %s, work closes a promise and a stub does not', async (path, frame, work, stub) => {
  const status = (body) => statusIn({ [path]: frame.replace('§', () => body) }, 'Add `retry_delay`');
  expect([await status(work), await status(stub)]).toEqual(['IMPLEMENTED', 'PLANNED_NOT_IMPLEMENTED']);
});

test('flags, routes and config keys are facts', async () => {
  const todo = '- Add a --dry-run flag\n- Add a `GET /health` route\n- Add `pool_size` to config.yaml\n';
  const files = { 'cli.js': "program.option('--dry-run');\napp.get('/health', check);", 'config.yaml': 'pool_size: 3' };
  expect(statuses(await scan(repo({ ...files, 'TODO.md': todo })))).toEqual(Array(3).fill('IMPLEMENTED'));
  const hollow = { 'cli.js': "// --dry-run /health\nprogram.option('--dry');", 'config.yaml': '# pool_size: 3' };
  expect(statuses(await scan(repo({ ...hollow, 'TODO.md': todo })))).toEqual(Array(3).fill('PLANNED_NOT_IMPLEMENTED'));
});

test('ignored, vendored, generated and minified code keeps no promise, and a scan writes nothing', async () => {
  const code = 'export const retryDelay = (n) => n * 2;\n';
  const w = repo({
    '.gitignore': 'out.js',
    'vendor/a.js': code,
    'gen.js': `// @generated\n${code}`,
    'b.js': code.trim().repeat(99),
    TODO: 'Add `retryDelay`',
  });
  w.write({ 'out.js': code });
  const listing = () => w.sh("find . -type f -printf '%p %T@\\n' | sort");
  const before = listing();
  expect(statuses(await scan(w))).toEqual(['PLANNED_NOT_IMPLEMENTED']);
  expect(listing()).toBe(before);
  w.write({ 'new.js': code });
  writeFileSync(join(w.dir, 'cache/pawl/facts-1.db'), 'damaged');
  expect(statuses(await scan(w))).toEqual(['IMPLEMENTED']);
  rmSync(join(w.root, '.git'), { recursive: true });
  w.write({ 'new.js': null });
  expect(statuses(await scan(w))).toEqual(['PLANNED_NOT_IMPLEMENTED']);
  expect(existsSync(join(w.root, '.git'))).toBe(false);
});

test('declarations are read as people write them', async () => {
  const todo = `\ufeff# Plans\r
Some history of the project. Add a cache.

## src/a.py
* [X] Add one
1. Add two, which is wrapped
   over a line
   - Add three
• Add four
- ~~Add struck~~
- Later:
  - Add five

\`\`\`
- Add code
\`\`\`
## Non-goals
- Add nothing
`;
  const log = '# Changelog\n## [Unreleased]\n### Removed\n- `old_name`\n## 1.0.0\n- Added released\n';
  const issues = [
    { title: 'Add six', state: 'CLOSED', body: 'Why.\r\n- [ ] Add seven' },
    { title: 'Add no', stateReason: 'NOT_PLANNED' },
  ];
  const w = repo({
    'TODO.md': todo,
    'CHANGELOG.md': log,
    'docs/spec.md': 'It is fast.\nThe parser must reject tabs.\n\n- a remark',
    'i.json': JSON.stringify(issues),
  });
  const { json } = await w.pawlWith(
    { stdin: 'Add eight\nAdd nine to\nthe list' },
    'drift',
    '--json',
    '--from',
    '-',
    '--from',
    'i.json',
  );
  expect(json.declarations.map(({ source, line, text }) => `${source}:${line} ${text}`)).toEqual([
    'CHANGELOG.md:4 `old_name`',
    'TODO.md:2 Add a cache.',
    'TODO.md:5 Add one',
    'TODO.md:6 Add two, which is wrapped over a line',
    'TODO.md:8 Add three',
    'TODO.md:9 Add four',
    'TODO.md:12 Add five',
    'docs/spec.md:2 The parser must reject tabs.',
    'stdin:1 Add eight',
    'stdin:2 Add nine to the list',
    'i.json:1 Add six',
    'i.json:1 Add seven',
  ]);
  expect(json.declarations[0].status).toBe('IMPLEMENTED');
  expect(json.declarations[2]).toMatchObject({ status: 'CLAIMED_NOT_IMPLEMENTED', navigation: ['src/a.py'] });
});

test('bad input is refused with its cause', async () => {
  const w = repo({ 'bad.json': '[\n{"title": "a",}\n]', 'big.md': 'x'.repeat(3 << 20) });
  expect(await w.pawl('drift', '--from', 'bad.json')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('bad.json:2'),
  });
  expect(await w.pawl('drift', '--from', 'big.md')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('2 MiB'),
  });
  for (const args of [['--from', 'none.md'], ['nowhere'], ['--since', 'nope'], ['--goal', '../x']])
    expect((await w.pawl('drift', ...args)).code).toBe(2);
});

test('an unclear promise goes to whom it mentions, who owns its file, or nobody', async () => {
  const w = repo({ CODEOWNERS: '/src/ @core', 'src/a.py': 'x = 1' });
  w.write({ 'TODO.md': '- Make it nicer @sam\n- Clean up src/a.py\n- Add `spin`\n- Remove `spin`\n' });
  const { json } = await scan(w);
  expect(json.declarations.map(({ action }) => action.who)).toEqual([
    '@sam',
    '@core',
    'unresolved:human',
    'unresolved:human',
  ]);
  expect(json.declarations[2].reason).toContain('contradicts TODO.md:4');
});

test('a commit closes a promise only with code that is still there', async () => {
  const w = repo({
    'a.py': 'def send(x):\n    return x\n',
    'TODO.md': '- Add random jitter between delivery attempts\n',
  });
  w.write({ 'a.py': '# jitter\ndef send(x):\n    return x\n' });
  w.commit('Add random jitter between delivery attempts');
  expect(statuses(await scan(w))).toEqual(['PLANNED_NOT_IMPLEMENTED']);
  w.write({ 'a.py': 'def send(x):\n    return x + jitter()\n' });
  w.commit('feat: random jitter between delivery attempts');
  expect((await scan(w)).json.declarations[0].evidence).toMatchObject([{ by: 'commit', file: 'a.py', line: 2 }]);
  w.git('revert', '--no-edit', 'HEAD');
  expect(statuses(await scan(w))).toEqual(['PLANNED_NOT_IMPLEMENTED']);
});

test('--since keeps to the drift that a branch adds, in every format', async () => {
  const w = repo({ 'a.py': 'def keep_me(x):\n    return x\n', 'TODO.md': '- Add `old_wish`\n- [x] Add `keep_me`\n' });
  w.git('switch', '-qc', 'work');
  w.write({
    'a.py': 'def surprise(x):\n    return x\n',
    'TODO.md': `${w.read('TODO.md')}- Add \`new_wish\` <img src=x>\n`,
  });
  w.commit('Sneak in telemetry');
  const { json } = await scan(w, '--since', 'main');
  expect(json.declarations.map(({ line }) => line)).toEqual([2, 3]);
  expect(json.undeclared).toMatchObject([{ subject: 'Sneak in telemetry', files: ['a.py'] }]);
  const sarif = JSON.parse((await w.pawl('drift', '--since', 'main', '--format', 'sarif')).stdout);
  expect(sarif.runs[0].results.map(({ ruleId }) => ruleId)).toEqual([
    'CLAIMED_NOT_IMPLEMENTED',
    'PLANNED_NOT_IMPLEMENTED',
    'UNDECLARED',
  ]);
  expect((await w.pawl('drift', '--format', 'markdown')).stdout).toMatch(/^### pawl drift[^<]*$/);
});

describe('a reranker', () => {
  const files = {
    'a.py': 'def throttle_uploads(n):\n    return n < 5\n',
    'TODO.md': '- Add rate limiting for uploads\n',
  };
  const yes = (fact) => JSON.stringify({ implemented: true, fact, reason: 'It throttles.' });

  test.each([
    [`echo '${yes('a.py:1')}'`, 'IMPLEMENTED', 0],
    [`echo '${yes('ghost.py:1')}'`, 'PLANNED_NOT_IMPLEMENTED', 1],
    ['echo \'{"implemented": false}\'', 'PLANNED_NOT_IMPLEMENTED', 0],
    ['exit 7', 'PLANNED_NOT_IMPLEMENTED', 1],
  ])('that runs %s leaves %s, with %i failures told apart', async (command, status, failures) => {
    const { json } = await scan(repo(files), '--rerank', command);
    expect([json.declarations[0].status, json.rerank.failures.length]).toEqual([status, failures]);
  });

  test('may be an endpoint', async () => {
    const chat = await scriptedChat((prompt) => yes(JSON.parse(prompt).facts[0].id));
    const { json } = await scan(repo(files), '--rerank', chat.url, '--rerank-model', 'm');
    expect(json.declarations[0].evidence).toMatchObject([{ by: 'rerank', file: 'a.py', line: 1 }]);
    expect(chat.requests).toMatchObject([{ model: 'm' }]);
  });
});

test("a goal's task is planned however terse its title, and is not copied into another goal", async () => {
  const story =
    '# S\n\n## a: Improve things\n- files: src/a.js\n- kind: chore\n\n## b: Add `parseRow` to src/a.js\n- files: src/a.js\n- kind: chore\n';
  const w = repo({ 'src/a.js': 'export const one = 1;\n', '.pawl/goals/old/stories/s.md': story });
  const result = await scan(w, '--goal', 'new');
  expect(statuses(result)).toEqual(['PLANNED_NOT_IMPLEMENTED', 'PLANNED_NOT_IMPLEMENTED']);
  expect(result.json.added).toEqual([]);
});

test('a changelog is read past its Sphinx roles, and a change of behaviour is not called false for want of words', async () => {
  const entries = {
    'Add {func}`enqueue`. {issue}`12` {pr}`13`': 'IMPLEMENTED',
    'Add {func}`dequeue`. {pr}`14`': 'CLAIMED_NOT_IMPLEMENTED',
    'Add a `priority` option to `enqueue`': 'CLAIMED_NOT_IMPLEMENTED',
    '`drain` keeps its order on Windows': 'CLAIMED_NOT_IMPLEMENTED',
    'Exponential backoff for retries': 'AMBIGUOUS',
    '`enqueue` keeps its order on Windows': 'AMBIGUOUS',
    'Improve terminal detection': 'AMBIGUOUS',
  };
  const log = `## Unreleased\n\n- ${Object.keys(entries).join('\n- ')}\n`;
  const w = repo({ 'src/retry.py': LANGUAGES.Python.enqueue, 'CHANGES.md': log });
  expect(statuses(await scan(w))).toEqual(Object.values(entries));
});
