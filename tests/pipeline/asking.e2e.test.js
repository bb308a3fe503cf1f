// What a task may take without asking, and what the next attempt hears once a person has answered.
import { expect, test } from 'vitest';
import {
  BASE,
  blockers,
  chore,
  codeFor,
  honest,
  nodeTest,
  ONCE,
  quickWorld,
  task,
  testsFor,
} from '../support/world.js';

const ask = (words) => ({ 'PAWL_ASK.md': `Question: ${words}\n` });
const NOTE = { unlisted_files: 'note', test: 'sh run-tests.sh' };
const FILES = { ...BASE, 'run-tests.sh': 'true\n' };

test('an ordinary file in the scope is taken with a note, as code or as a test', async () => {
  const more = {
    'src/index.js': "export * from './a.js';\n",
    'test/more.test.js': testsFor('a')['test/a.test.js'].replace('adds one', 'again'),
  };
  const script = { tester: { write: { ...testsFor('a'), ...codeFor('a'), ...more } } };
  const w = quickWorld({ script, config: { unlisted_files: 'note', one_agent: true } });
  const { code, json, out } = await w.approveAndRun();
  const noted = json.tasks[0].warnings.filter(({ gate }) => gate === 'scope').map(({ file }) => file);
  expect([code, w.calls().length, noted.sort()], out).toEqual([0, 1, Object.keys(more)]);
});

test('a builder may add a test of its own, which then lands with a note', async () => {
  const more = {
    'test/more.test.js': nodeTest("import { a } from '../src/a.js';", ['again', 'assert.equal(a(5), 6)']),
  };
  const script = { ...honest('a'), 'builder a': { write: { ...codeFor('a'), ...more } } };
  const { code, json, out } = await quickWorld({
    script,
    intake: ONCE,
    config: { unlisted_files: 'note' },
  }).approveAndRun();
  expect([code, json.tasks[0].warnings.find(({ gate }) => gate === 'scope')], out).toMatchObject([
    0,
    { file: 'test/more.test.js' },
  ]);
});

test('what steers the tests, what another task tests, and what is beyond the scope still need a person', async () => {
  const guarded = [
    '.github/workflows/ci.yml',
    'AGENTS.md',
    'package.json',
    'private/x.txt',
    'run-tests.sh',
    'test/b.test.js',
    'tsconfig.json',
    'vitest.config.js',
  ];
  const write = Object.fromEntries(['a.txt', 'src/free.txt', ...guarded].map((path) => [path, '{}\n']));
  const intake = `${ONCE}\nscope: ["*", "src/**", "test/**", ".github/**"]`;
  const w = quickWorld({
    files: FILES,
    intake,
    story: chore('a') + task('b', '- after: a'),
    script: { builder: { write } },
    config: NOTE,
  });
  const { findings } = (await w.approveAndRun()).json.tasks[0];
  const refused = findings.filter(({ gate, severity }) => gate === 'scope' && severity === 'block');
  expect(refused.map(({ file }) => file).sort()).toEqual(guarded);
});

test('an agent that asks for a file that it may take is told so, and no person is troubled', async () => {
  const script = {
    'builder a 1': { write: ask('may I?\nNeeds: file src/free.txt') },
    'builder a 2': { write: { 'a.txt': 'a\n', 'src/free.txt': 'b\n' } },
  };
  const w = quickWorld({ files: FILES, intake: ONCE, story: chore('a'), script, config: NOTE });
  expect([(await w.approveAndRun()).code, w.calls()[1].prompt]).toEqual([
    0,
    expect.stringContaining('allowed without asking'),
  ]);
});

test('a file that the tester asked for goes to the tester, who hears what was and was not allowed', async () => {
  const script = {
    ...honest('a'),
    'tester a 1': { write: ask('I need settings.\nNeeds: file suite.json\nNeeds: package left-pad') },
    'tester a 2': { write: { ...testsFor('a'), 'suite.json': '{}\n' } },
  };
  const w = quickWorld({ script });
  await w.approveAndRun();
  await w.terminal(['allow', 'g', 'a', '--file', 'suite.json']);
  await w.pawl('say', 'g', '--task', 'a', 'Pad by hand.');
  expect([(await w.run()).code, w.git('show', 'pawl/g:suite.json')]).toEqual([0, '{}']);
  const [, second, builder] = w.calls().map(({ prompt }) => prompt);
  expect(second).toMatch(/allowed `file suite.json`.*did not allow `package left-pad`/s);
  expect([second, builder].map((prompt) => prompt.match(/Pad by hand/g).length)).toEqual([1, 1]);
});

test.for([
  ['resume', true],
  ['fresh', false],
])('with retry: %s, the prompt promises what is so of work that waits for an answer', async ([retry, isKept]) => {
  const script = {
    'builder a 1': { write: { 'a.txt': 'half\n', ...ask('so?') } },
    'builder a 2': { sh: 'echo whole >> a.txt' },
  };
  const w = quickWorld({ story: chore('a'), script, config: { test: 'true', retry } });
  await w.approveAndRun();
  await w.pawl('say', 'g', '--task', 'a', 'So.');
  await w.run();
  const [first, second] = w.calls().map(({ prompt }) => prompt);
  expect([
    first.includes('Your work is kept'),
    w.git('show', 'pawl/g:a.txt').includes('half'),
    second.includes('+half'),
  ]).toEqual([isKept, isKept, !isKept]);
});

test('a retry hears only the last refusal, and none that a person has lifted since', async () => {
  const spec = (body) => ({
    write: { 'test/a.test.js': nodeTest("import { a } from '../src/a.js';", ['a works', body]) },
  });
  const script = {
    ...honest('a'),
    'tester a 1': { write: { 'test/a.test.js': nodeTest('', ['passes anyway', 'assert.equal(1 + 1, 2)']) } },
    'tester a 2': spec("assert.equal(typeof a, 'function')"),
    'tester a 3': { write: ask('no test can run this.\nNeeds: gate coverage') },
  };
  const w = quickWorld({ script, intake: 'budget: { attempts: 4 }' });
  await w.approveAndRun();
  await w.terminal(['allow', 'g', 'a', '--gate', 'coverage']);
  await w.run();
  const told = w.calls('tester').map(({ prompt }) => [...prompt.matchAll(/^- \[(\S+)\]/gm)].map(([, gate]) => gate));
  expect([
    told[1].includes('red'),
    told[2].includes('red'),
    told[2].includes('coverage'),
    told[3].includes('coverage'),
  ]).toEqual([true, false, true, false]);
  expect(w.calls('tester')[3].prompt).toContain('The person allowed `gate coverage`');
});

test('a task that removes a feature with its tests is offered the gate that it needs', async () => {
  const files = {
    ...BASE,
    'src/old.js': 'export const double = (n, loud) => (loud ? `${n * 2}!` : n * 2);\n',
    'test/old.test.js':
      BASE['test/old.test.js'] +
      nodeTest('', ['shouts', "assert.equal(double(2, true), '4!')"]).replace(/^import.*\n/gm, ''),
  };
  const story = '## a: Remove the loud mode\n- kind: chore\n- files: src/old.js, test/old.test.js\n';
  const w = quickWorld({
    files,
    story,
    intake: ONCE,
    script: { builder: { write: { 'src/old.js': BASE['src/old.js'], 'test/old.test.js': BASE['test/old.test.js'] } } },
  });
  const { json } = await w.approveAndRun();
  expect([blockers(json), json.tasks[0].widening.gates]).toEqual([['weakened-tests'], ['weakened-tests']]);
  await w.terminal(['allow', 'g', 'a', '--gate', 'weakened-tests']);
  expect((await w.run()).code).toBe(0);
});

test("a script that has worked, and ends on a failing test's HTTP 500, is judged and is no outage", async () => {
  const builder = { write: { 'a.txt': 'a\n' }, print: '1 failing: expected status 200, got HTTP 500', exit: 1 };
  const w = quickWorld({ story: chore('a'), script: { builder }, config: { test: 'true' } });
  expect([(await w.approveAndRun()).code, w.calls().length]).toEqual([0, 1]);
});
