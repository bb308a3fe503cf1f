import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CHORES, chore, codeFor, honest, nodeTest, PAWL, quickWorld, task, testsFor } from '../support/world.js';

const LOOK = 'ls . src > $OUT/found';

test('a retry resumes from the refused work, less what it may not write', async () => {
  const script = {
    'builder a 1': { write: { 'a.txt': 'half\n', 'stray.txt': '' } },
    'builder a 2': { sh: 'echo whole >> a.txt' },
  };
  const w = quickWorld({ story: chore('a'), script, config: { test: 'true', retry: 'resume' } });
  expect([(await w.approveAndRun()).code, w.git('show', 'pawl/g:a.txt')]).toEqual([0, 'half\nwhole']);
  expect(w.calls()[1].prompt).toContain('Its changes to stray.txt were left out.');
});

test.for([
  ['a command agent', {}, 'export const a = (n) => n + 5;\n'],
  ['a cheat', { retry: 'resume' }, '// eslint-disable-next-line\nexport const a = (n) => n + 5;\n'],
])('after %s a retry starts afresh, and is shown the work and how the tests fail', async ([, config, first]) => {
  const script = {
    ...honest('a'),
    'builder a 1': { write: { 'src/a.js': first } },
    'builder a 2': { sh: `${LOOK}; echo '${codeFor('a')['src/a.js']}' > src/a.js` },
  };
  const w = quickWorld({ script, config });
  expect([(await w.approveAndRun()).code, w.read('../out/found').includes('a.js')]).toEqual([0, false]);
  expect(w.calls('builder')[1].prompt).toMatch(/\+export const a = \(n\) => n \+ 5.*was refused.*a adds one/s);
  expect(w.calls('builder').map(({ prompt }) => prompt.includes('Cannot find module'))).toEqual([true, false]);
});

test("diff prints any attempt's patch, one that asked too, and the goal's, byte for byte", async () => {
  const script = {
    ...CHORES,
    'builder a 1': { write: { 'a.txt': 'one\n', stray: '' } },
    'builder a 2': { write: { 'a.txt': 'two\n', 'PAWL_ASK.md': 'Question: so?' } },
    'builder b': { sh: "printf 'caf\\351\\r\\n' > b.txt" },
  };
  const w = quickWorld({ story: chore('b') + chore('a'), script, config: { test: 'true' } });
  await w.approveAndRun();
  expect((await w.pawl('diff', 'a', '--json')).json).toMatchObject({
    outcome: 'asked',
    patch: expect.stringMatching(/\+two\n$/),
  });
  expect((await w.pawl('diff', 'g', 'a', '--attempt', '1')).stdout).toContain('+one');
  expect([(await w.pawl('diff', 'a', '--attempt', '9')).code, (await w.pawl('diff', 'g', 'z')).code]).toEqual([2, 2]);
  const patch = execFileSync(process.execPath, [PAWL, 'diff'], { cwd: w.root, env: w.env });
  execFileSync('git', ['apply', '--index', '--whitespace=nowarn'], { cwd: w.root, env: w.env, input: patch });
  expect(w.git('write-tree')).toBe(w.git('rev-parse', 'pawl/g^{tree}'));
  expect(w.calls('builder')[1].prompt).toContain('b: Write b (landed, in b.txt)');
});

test('one agent can write both halves, which are still measured apart', async () => {
  const passing = nodeTest('', ['passes anyway', 'assert.equal(1 + 1, 2)']);
  const script = {
    'tester a 1': { write: { 'test/a.test.js': passing, ...codeFor('a') } },
    'tester a 2': { write: { ...testsFor('a'), ...codeFor('a') } },
    'tester b': { write: { ...testsFor('b'), 'src/b.js': 'export const b = (n) => n;\n' } },
    'builder b': { write: codeFor('b') },
  };
  const w = quickWorld({ story: task('a') + task('b'), script, config: { one_agent: true } });
  expect([
    (await w.approveAndRun()).code,
    w.calls().map(({ role, task: id, attempt }) => `${role} ${id} ${attempt}`),
  ]).toEqual([0, ['tester a 1', 'tester a 2', 'tester b 1', 'builder b 1']]);
});
