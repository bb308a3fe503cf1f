import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { seeded } from '../../bench/rig.js';
import {
  BASE,
  CHORES,
  chore,
  codeFor,
  honest,
  nodeTest,
  ONCE,
  quickWorld,
  sharedWorld,
  task,
} from '../support/world.js';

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

const landedAsUsual = sharedWorld(landed);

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
  expect(json.tasks[0]).toMatchObject({ attempts: 2, commit: w.tip(), criteria: [{ status: 'unproven' }] });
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
  const w = await landedAsUsual();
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
  const w = await landedAsUsual();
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
  const w = await landedAsUsual();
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

const NOTES = Array.from({ length: 30 }, (_, n) => `line ${n}\n`).join('');
const edit = (file, line, words) => `sed -i.bak 's/^line ${line}$/&, ${words}/' ${file} && rm ${file}.bak`;

test('lines of a merge that conflict with the new base stop it at once, and the merge that it advises ends that', async () => {
  const w = await landed({ files: { notes: NOTES } });
  w.onMain({ other: '' });
  w.onBranch(
    `git merge -q --no-commit main; ${edit('notes', 2, 'by hand')} && ${edit('notes', 28, 'by hand')} && git commit -qam merge`,
  );
  w.sh(`${edit('notes', 2, 'on main')} && git commit -qm main notes`);
  const [tip, { code, json }] = [w.tip(), await w.sync()];
  expect([code, json.reason, json.sync, w.tip()]).toEqual([
    3,
    expect.stringContaining('conflicts with the new base in notes'),
    undefined,
    tip,
  ]);

  w.onBranch('git merge -q --no-edit -X ours main');
  expect([
    (await w.sync()).json.state,
    w.git('show', 'pawl/g:notes').match(/by hand/g).length,
    w.calls().length,
  ]).toEqual(['done', 2, 2]);
});

test("an agent that mends a task and drops a person's line from it doesn't get the branch moved", async () => {
  const script = {
    'builder a': { sh: edit('a.txt', 2, 'by a') },
    'builder a 2': { sh: `sed -i.bak /hand/d a.txt; rm a.txt.bak; echo by a >> a.txt` },
  };
  const w = await landed({ files: { 'a.txt': NOTES }, story: chore('a'), script });
  // The person's commit comes before the task's.
  w.onBranch(
    `git reset -q --hard main && ${edit('a.txt', 20, 'by hand')} && git commit -qm mine a.txt && git cherry-pick refs/pawl/placed/g`,
  );
  w.sh(`${edit('a.txt', 2, 'on main')} && git commit -qm main a.txt`);
  const [tip, { code, json }] = [w.tip(), await w.sync()];
  expect([code, json.reason, w.tip()]).toEqual([3, expect.stringContaining('a.txt:21  line 20, by hand'), tip]);
});

test("a file that a person has added to a task's commit, beyond what the task may write, is kept as their own", async () => {
  const w = await landedAsUsual();
  w.onBranch('echo mine > mine.txt && git add mine.txt && git commit -q --amend --no-edit');
  w.onMain({ other: '' });
  expect([(await w.sync()).json.state, await w.proofs(), w.git('show', 'pawl/g:mine.txt'), w.calls().length]).toEqual([
    'done',
    ['proven', 'proven', 'unproven'],
    'mine',
    2,
  ]);
});

test("a person's line is not taken for the same line that main has put elsewhere", async () => {
  const guarded = (first, second, end = 'return') => `read\nload\n${first}return\n\ncancel\nload\n${second}${end}\n`;
  const w = await landed({ files: { orders: guarded('', '') } });
  w.onBranch(`printf '${guarded('', 'guard\n')}' > orders && git commit -qm mine orders`);
  w.onMain({ orders: guarded('guard\n', '', 'return more') });
  const tip = w.tip();
  expect([(await w.sync()).code, w.tip()]).toEqual([3, tip]);
});

test('a line that a person added, reverted and added again stays, though main has picked it', async () => {
  const w = await landed({ files: { notes: NOTES } });
  w.onBranch(
    `${edit('notes', 9, 'by hand')} && git commit -qm mine notes && git revert --no-edit HEAD && git revert --no-edit HEAD`,
  );
  w.git('cherry-pick', 'pawl/g~2');
  expect([(await w.sync()).code, w.git('show', 'pawl/g:notes')]).toEqual([0, expect.stringContaining('by hand')]);
});

test("an agent that drops a person's second copy of a line, or brings back one that they deleted, is found out", async () => {
  const settings = (own) => `[read]\nauth=on\n${NOTES}[write]\n${own}\n`;
  const rewrites = { write: { 'a.txt': `${settings('debug=on')}by a\n` } };
  const w = await landed({
    files: { 'a.txt': settings('debug=on') },
    story: chore('a'),
    script: { 'builder a': { sh: edit('a.txt', 2, 'by a') }, 'builder a 2': rewrites },
  });
  w.onBranch(
    'git reset -q --hard main && sed -i.bak s/debug=on/auth=on/ a.txt && rm a.txt.bak && git commit -qm mine a.txt && git cherry-pick refs/pawl/placed/g',
  );
  w.sh(`${edit('a.txt', 2, 'on main')} && git commit -qm main a.txt`);
  expect((await w.sync()).json.reason).toMatch(/a.txt:34 +auth=on\s+a.txt:34 +debug=on \(deleted by hand/);
});

test('a task whose line main took out after it had changed the line beside it is not merged', async () => {
  const w = await landed({
    files: { 'a.txt': 'port=80\nlog=info\n' },
    story: chore('a'),
    script: { builder: { write: { 'a.txt': 'port=80\ntls=on\nlog=info\n' } } },
  });
  w.git('merge', '-q', '--no-ff', '--no-edit', 'pawl/g');
  w.onMain({ 'a.txt': 'port=8080\ntls=on\nlog=info\n' });
  expect((await w.status()).merged).toBe(true);
  w.onMain({ 'a.txt': 'port=8080\nlog=info\n' });
  expect((await w.status()).merged).toBe(false);
});

test('a task that main has by a cherry-pick is left out, and comes back once main reverts it', async () => {
  const w = await feature({ story: task('a') + task('b', '- after: a'), script: honest('a', 'b') });
  w.git('cherry-pick', 'pawl/g');
  expect([(await w.sync()).json.state, w.landed()]).toEqual(['done', ['a']]);
  w.git('revert', '--no-edit', 'HEAD');
  expect([(await w.sync()).json.state, w.landed().sort(), w.calls().length]).toEqual(['done', ['a', 'b'], 4]);
});

const featureAndChore = sharedWorld(() =>
  feature({ story: task('a') + chore('b', '- after: a'), script: { ...CHORES, ...honest('a') } }),
);

test.for([
  ['reverted', 'git revert --no-edit -m 1 HEAD', false],
  ['reverted and then restored', 'git revert --no-edit -m 1 HEAD && git revert --no-edit HEAD', true],
  ['partly deleted', 'git rm -q src/a.js test/a.test.js && git commit -qm gone', false],
  [
    'renamed',
    'git mv src/a.js src/moved.js && sed -i.bak s/a.js/moved.js/ test/a.test.js && git commit -qam moved',
    true,
  ],
  ['rewritten', "echo 'export const a = (n) => 1 + n;' > src/a.js && git commit -qam rewritten", true],
])('a goal that was merged and then %s counts as merged: %s', async ([, later, isMerged]) => {
  const w = await featureAndChore();
  w.sh(`git merge -q --no-ff --no-edit pawl/g && ${later}`);
  expect((await w.status()).merged).toBe(isMerged);
  expect([(await w.sync()).json.state, w.landed().includes('a'), w.calls().length]).toEqual(['done', !isMerged, 3]);
});

test('after a force-push it goes onto the new history, and never back to the old', async () => {
  const w = quickWorld({ files: { notes: '' }, story: chore('a'), script: CHORES, config: { test: 'true' } });
  w.sh('echo > purged.csv && git add purged.csv && git commit -qm mistake');
  const other = w.clone('other');
  w.git('fetch', '-q');
  await w.approveAndRun();
  other.git('push', '-qf', 'origin', 'main^:main');
  w.git('fetch', '-q');
  for (const _ of ['first', 'again'])
    expect([(await w.pawl('sync')).code, w.git('ls-tree', '--name-only', 'pawl/g')]).toEqual([0, 'a.txt\nnotes']);
});

test("a goal that stands on another follows that one, and one that stands on a person's branch asks", async () => {
  const w = await landed({ story: chore('a') });
  const stack = async (goal, on) => {
    w.write({ [`.pawl/goals/${goal}/intake.md`]: '# Next\n', [`.pawl/goals/${goal}/stories/s.md`]: chore(goal) });
    w.git('switch', '-q', '--detach', on);
    await w.terminal(['approve', goal, await w.code(goal)]);
    await w.pawl('run', goal);
    w.git('switch', '-q', 'main');
  };
  const filesOf = (goal) => w.git('diff', '--name-only', 'main', `pawl/${goal}`).split('\n');
  await stack('h', 'pawl/g');
  w.onMain({ other: '' });
  await w.pawl('sync', 'g');
  expect([(await w.pawl('sync', 'h')).code, w.git('rev-parse', 'pawl/h^'), filesOf('h')]).toEqual([
    0,
    w.tip(),
    ['a.txt', 'h.txt'],
  ]);
  w.sh('git merge -q --squash pawl/g && git commit -qm squash');
  expect([(await w.pawl('sync', 'h')).code, w.git('rev-parse', 'pawl/h^')]).toEqual([0, w.git('rev-parse', 'main')]);

  w.sh('git switch -qc feature && echo > feature && git add feature && git commit -qm feature');
  await stack('i', 'feature');
  expect(await w.pawl('sync', 'i')).toMatchObject({
    code: 3,
    out: expect.stringContaining('stands on work that main lacks'),
  });
  expect([filesOf('i'), w.calls().length]).toEqual([['feature', 'i.txt'], 3]);
});

test("the goal's final gate must pass on the new base before the branch moves", async () => {
  const w = await landed({ intake: 'done: [test ! -e poison]' });
  const tip = w.tip();
  w.onMain({ poison: '' });
  expect([(await w.sync()).code, w.tip()]).toEqual([1, tip]);
});

test('tasks that main has already are not replayed, and tasks that have yet to land are not started', async () => {
  const w = await landedAsUsual();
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
