import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { seeded } from '../../bench/rig.js';
import { BASE, CHORES, chore, codeFor, honest, nodeTest, ONCE, quickWorld, task } from '../support/world.js';

/** A goal of chores that has landed. Its suite takes no time. */
async function landed(options = {}) {
  const w = quickWorld({
    files: { 'a.txt': 'start\n' },
    story: chore('a') + chore('b'),
    script: CHORES,
    config: { test: 'true' },
    ...options,
  });
  expect((await w.approveAndRun()).code).toBe(0);
  return Object.assign(w, {
    tip: () => w.git('rev-parse', 'pawl/g'),
    sync: (...flags) => w.pawl('sync', '--json', ...flags),
    proofs: async () => (await w.pawl('verify', 'main..pawl/g', '--json')).json.commits.map(({ status }) => status),
    onMain(files) {
      w.write(files);
      w.git('add', ...Object.keys(files));
      w.git('commit', '-qm', 'main moves');
    },
    onBranch: (command) => w.sh(`git switch -q pawl/g && { ${command}; } && git switch -q main`),
  });
}

const feature = (options) => landed({ files: BASE, story: task('a'), script: honest('a'), config: {}, ...options });

test('a branch is proven again on a new base with no agent, and a second sync has nothing to do', async () => {
  const w = await feature({
    config: { reviewer: true },
    script: { ...honest('a'), reviewer: { print: '{"approve": true}' } },
  });
  w.onMain({ 'README.md': 'new\n' });
  const { code, json } = await w.sync();
  expect([code, json.state, json.base, await w.proofs(), w.calls().length]).toEqual([
    0,
    'done',
    w.git('rev-parse', 'main'),
    ['proven'],
    3,
  ]);
  expect(json.tasks[0]).toMatchObject({ attempts: 2, commit: w.tip(), criteria: [{ status: 'proven' }] });
  const tip = w.tip();
  expect([(await w.sync()).code, w.tip(), (await w.pawl('verify')).code]).toEqual([0, tip, 0]);
});

test('a test that now fails goes to the builder with the old patch, and the old branch stands until that is mended', async () => {
  const code = (text) => ({
    write: { 'src/a.js': `import { step } from './step.js';\nexport const a = (n) => ${text};\n` },
  });
  const script = { ...honest('a'), 'builder a': code('n + step'), 'builder a 3': code('n + step / 2') };
  const w = await feature({ files: { ...BASE, 'src/step.js': 'export const step = 1;\n' }, script, intake: ONCE });
  const old = w.tip();
  w.onMain({ 'src/step.js': 'export const step = 2;\n' });
  const stuck = await w.sync();
  expect([stuck.code, w.tip(), stuck.json.tasks[0].state, stuck.json.sync.left]).toEqual([3, old, 'waiting', 1]);
  expect(w.calls('builder')[1].prompt).toMatch(
    /What landed before.*\+export const a = \(n\) => n \+ step;.*a adds one fails/s,
  );

  await w.terminal(['allow', 'a', '--attempts', '1']);
  expect([(await w.sync()).json.state, await w.proofs(), w.calls('tester').length]).toEqual(['done', ['proven'], 1]);
});

test('tests that both sides added at the end of one file are both kept, with no agent', async () => {
  const more = (name, body) => BASE['test/old.test.js'] + nodeTest('', [name, body]).replace(/^.*?(?=test\(')/s, '');
  const tests = more('a adds one', 'assert.equal(a(1), 2)').replace(
    'import { double }',
    "import { a } from '../src/a.js';\nimport { double }",
  );
  const w = await feature({
    story: task('a').replace('test/a.test.js', 'test/old.test.js'),
    script: { tester: { write: { 'test/old.test.js': tests } }, builder: { write: codeFor('a') } },
  });
  w.onMain({ 'test/old.test.js': more('doubles zero', 'assert.equal(double(0), 0)') });
  expect([(await w.sync()).code, w.calls().length]).toEqual([0, 2]);
  expect(w.git('show', 'pawl/g:test/old.test.js')).toMatch(/doubles zero.*a adds one/s);
});

test('a sync that is given up leaves the goal as it was', async () => {
  const w = await landed({ script: { ...CHORES, 'builder a 2': { write: { 'PAWL_ASK.md': 'Question: which?' } } } });
  const before = await w.status();
  w.onMain({ 'a.txt': 'theirs\n' });
  expect((await w.sync()).json.tasks.map(({ state }) => state)).toEqual(['waiting', 'landed']);
  const { code, json } = await w.sync('--abort');
  expect([code, json.state, json.tip, w.tip()]).toEqual([0, 'done', before.tip, before.tip]);
});

test.for([
  ['rebased', (w) => w.onBranch('git rebase -q main')],
  ['merged main into', (w) => w.onBranch('git merge -q --no-edit main')],
  ['rewound', (w) => w.git('branch', '-f', 'pawl/g', 'pawl/g^')],
  ['deleted', (w) => w.git('branch', '-D', 'pawl/g')],
  ['squashed', (w) => w.onBranch('git reset -q --soft HEAD~2 && git commit -qm both')],
  [
    'deleted and pruned',
    (w) =>
      w.sh(
        'git branch -D pawl/g; git update-ref -d refs/pawl/placed/g; git reflog expire --expire=now --all; git gc -q --prune=now',
      ),
  ],
])('a branch that a person has %s is proven again', async ([, act]) => {
  const w = await landed();
  w.onMain({ 'README.md': 'new\n' });
  act(w);
  expect([(await w.sync()).json.state, await w.proofs(), w.landed(), w.calls().length]).toEqual([
    'done',
    ['proven', 'proven'],
    ['a', 'b'],
    2,
  ]);
});

test("a person's commit, their way of settling a conflict and what else they put in a merge are all kept", async () => {
  const w = await landed();
  w.onMain({ 'a.txt': 'theirs\n' });
  w.onBranch("echo mine > mine.txt && git add mine.txt && git commit -qm mine --author 'A <a@example.com>'");
  w.onBranch(
    "git merge -q main; printf 'theirs\\ndone\\n' > a.txt; echo > extra.txt; git add a.txt extra.txt; git commit -qm merge",
  );
  const tree = w.git('rev-parse', 'pawl/g^{tree}');
  expect([(await w.sync()).json.state, w.git('rev-parse', 'pawl/g^{tree}'), w.calls().length]).toEqual([
    'done',
    tree,
    2,
  ]);
  expect([await w.proofs(), w.git('log', '-1', '--format=%an %s', 'pawl/g^')]).toEqual([
    ['proven', 'proven', 'unproven', 'unproven'],
    'A mine',
  ]);
});

test("a person's commit that conflicts, a branch in use and an unknown base each stop it, and move nothing", async () => {
  const w = await landed();
  w.onBranch('echo mine > notes && git add notes && git commit -qm mine');
  w.onMain({ notes: 'theirs\n' });
  const tip = w.tip();
  expect((await w.sync('--onto', 'nowhere')).code).toBe(2);
  expect(await w.sync()).toMatchObject({
    code: 3,
    json: { reason: expect.stringContaining('conflicts with the new base in notes') },
  });
  w.git('switch', '-q', 'pawl/g');
  expect([(await w.sync()).json.reason, w.tip()]).toEqual([expect.stringContaining('checked out'), tip]);
});

test("the goal's final gate must pass on the new base before the branch moves", async () => {
  const w = await landed({ intake: 'done: [test ! -e poison]' });
  const tip = w.tip();
  w.onMain({ poison: '' });
  expect([(await w.sync()).code, w.tip()]).toEqual([1, tip]);
});

test('tasks that main has already are not replayed, and tasks that have yet to land are not started', async () => {
  const w = await landed();
  w.sh('git merge -q --squash pawl/g && git commit -qm squash');
  w.write({ '.pawl/goals/g/stories/t.md': chore('c') });
  await w.approve();
  expect([(await w.sync()).code, w.tip(), w.calls().length]).toEqual([0, w.git('rev-parse', 'main'), 2]);
  expect([(await w.run()).json.state, w.landed()]).toEqual(['done', ['c']]);
});

test('killed at any moment, it leaves the old branch or the new one, and the next sync ends it', async () => {
  const w = await landed({ story: ['a', 'b', 'c', 'd'].map((id) => chore(id)).join('') });
  const random = seeded(1);
  w.onMain({ 'README.md': 'new\n' });
  for (let round = 0; round < 6; round++) {
    const running = w.pawl('sync');
    await setTimeout(400 + random() * 900);
    running.child.kill('SIGKILL');
    await running;
    expect(w.landed()).toEqual(['a', 'b', 'c', 'd']);
  }
  expect([(await w.sync()).json.state, await w.proofs(), w.calls().length]).toEqual([
    'done',
    Array(4).fill('proven'),
    4,
  ]);
  expect(w.git('merge-base', 'main', 'pawl/g')).toBe(w.git('rev-parse', 'main'));
});
