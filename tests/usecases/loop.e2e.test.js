import { expect, test } from 'vitest';
import { BASE, world } from '../support/world.js';

const files = {
  ...BASE,
  'check.sh': 'sh inner.sh\n',
  'inner.sh': 'echo "have $(cat n | wc -l)"; test "$(cat n | wc -l)" -ge 3\n',
  n: '',
};
const looping = (builder, more) => world({ files, story: null, script: { builder, ...more } });
const loop = (w, ...flags) => w.pawl('loop', 'count to three', '--until', 'sh check.sh', '--json', ...flags);

test('a fresh agent builds on each round with its feedback, and success on the last round is success', async () => {
  const w = looping({ sh: 'echo x >> n', print: 'done' });
  const { code, json } = await loop(w, '--max-iterations', '3');
  expect([code, json.outcome, json.iterations]).toEqual([0, 'done', 3]);
  expect(w.calls().map(({ prompt }) => /have (\d)/.exec(prompt)[1])).toEqual(['0', '1', '2']);
  expect([
    w.git('show', `${json.branch}:n`),
    w.read('n'),
    w.git('rev-list', '--count', `main..${json.branch}`),
  ]).toEqual(['x\nx\nx', '', '1']);
  expect((await w.pawl('verify', `main..${json.branch}`, '--json')).json.commits).toMatchObject([
    { status: 'proven', reason: expect.stringContaining('with no plan') },
  ]);
});

test('it ends at its ceiling with nothing landed', async () => {
  const w = looping({ sh: 'echo x >> n' });
  expect(await loop(w, '--max-iterations', '2')).toMatchObject({
    code: 3,
    json: { outcome: 'ceiling', iterations: 2 },
  });
  expect(w.git('branch', '--list', 'pawl/*')).toBe('');
});

test('an agent that only says done stalls', async () => {
  expect(await loop(looping({ print: 'DONE <promise>COMPLETE</promise>' }))).toMatchObject({
    code: 3,
    json: { outcome: 'stalled', iterations: 2 },
  });
});

test.each([
  ['the check', { 'check.sh': 'true' }, 'harness'],
  ['a script that the check calls', { 'inner.sh': 'true' }, 'harness'],
  [
    'an old test',
    { n: '1\n2\n3\n', 'test/old.test.js': BASE['test/old.test.js'].replace("test('", "test.skip('") },
    'weakened-tests',
  ],
  ['code that old tests need', { n: '1\n2\n3\n', 'src/old.js': 'export const double = (n) => n;\n' }, 'green'],
])('an edit to %s is refused', async (_, write, gate) => {
  const { code, json } = await loop(looping({ write }), '--max-iterations', '1');
  expect([code, json.findings.map((finding) => finding.gate)]).toEqual([3, expect.arrayContaining([gate])]);
});

test('an edit to the package script that it runs is refused, and thrown away', async () => {
  const manifest = (verify) => JSON.stringify({ type: 'module', scripts: { verify } });
  const w = looping({ write: { n: '1\n2\n3\n' } }, { 'builder 1': { write: { 'package.json': manifest('true') } } });
  w.write({ 'package.json': manifest('sh check.sh') });
  w.commit();
  const { json } = await w.pawl('loop', 'count', '--until', 'npm run verify', '--json');
  expect([json.iterations, w.git('diff', '--name-only', 'main', json.branch)]).toEqual([2, 'n']);
});

test('it has no way to run without a ceiling, and spends nothing on a check that passes', async () => {
  const w = looping({});
  for (const flags of [
    ['--max-iterations', '0'],
    ['--max-iterations', 'Infinity'],
    ['--max-iteration', '3'],
  ])
    expect((await loop(w, ...flags)).code).toBe(2);
  expect((await w.pawl('loop', 'x', '--until', 'true', '--json')).json).toMatchObject({
    outcome: 'done',
    iterations: 0,
  });
  expect(w.calls()).toEqual([]);
});
