// What a person may do to a goal's branch, before, during and after a run.
import { describe, expect, test } from 'vitest';
import {
  CHORES,
  chore,
  codeFor,
  honest,
  ONCE,
  quickWorld,
  STORY,
  sharedWorld,
  task,
  UNSANDBOXED,
  until,
} from '../support/world.js';

const WAIT = 'touch $OUT/waiting; until [ -e $OUT/go ]; do sleep 0.05; done';

/** Runs the goal, and does `act` while something of it is held at `WAIT`. */
async function meanwhile(w, act) {
  await w.approve();
  const run = w.run();
  await until(() => w.exists('../out/waiting'));
  await act();
  w.write({ '../out/go': '' });
  return run;
}

async function finished(options) {
  const w = quickWorld(options);
  expect((await w.approveAndRun()).code).toBe(0);
  return { ...w, tip: w.git('rev-parse', 'pawl/g') };
}

const quick = { story: chore('a'), script: CHORES, config: { test: 'true' } };

const finishedFeature = sharedWorld(finished);
const finishedChore = sharedWorld(() => finished(quick));

/** Commits on the goal's branch from another worktree, as a person would. */
const byHand = (w, command) =>
  w.sh(
    `git worktree add -q ../hand pawl/g && (cd ../hand && ${command} && git add -A && git commit -q --allow-empty -m mine) && git worktree remove ../hand`,
  );

describe('a goal is no longer done when a commit by hand', () => {
  test.each([
    ["breaks a landed task's test", 'echo "export const a = (n) => n;" > src/a.js', 'a adds one fails on the branch'],
    ['reverts the task', 'git revert --no-commit HEAD', 'has been undone on the branch'],
    [
      'breaks the code and weakens its test to match',
      'echo "export const a = (n) => n;" > src/a.js && sed -i.bak "s/(1), 2/(1), 1/" test/a.test.js && rm test/*.bak',
      'as a landed it, no longer runs to a pass',
    ],
  ])('%s', async (_what, command, told) => {
    const w = await finishedFeature();
    byHand(w, command);
    expect((await w.status()).state).not.toBe('done');
    const { code, json } = await w.run();
    expect([code, json.state, json.failingBefore ?? []]).toEqual([1, 'refused', []]);
    expect(json.findings.map(({ message }) => message).join()).toContain(told);
  });
});

test('a harmless commit by hand is built upon, and once dropped stays dropped', async () => {
  const w = await finishedFeature();
  byHand(w, 'echo "// Adds one." >> src/a.js');
  expect((await w.run()).json.state).toBe('done');
  w.git('branch', '-f', 'pawl/g', w.tip);
  expect([(await w.run()).code, w.git('rev-parse', 'pawl/g')]).toEqual([0, w.tip]);
});

test.each([
  ['rewound', 'git branch -f pawl/g main', 'was moved'],
  ['deleted', 'git branch -D pawl/g && git gc -q --prune=now', 'was deleted'],
])('a branch that a person has %s is left so, and status says what run says', async (_what, command, told) => {
  const w = await finishedChore();
  w.sh(command);
  const branches = w.git('branch', '-v');
  const [status, run] = [await w.status(), await w.run()];
  expect([run.code, status.reason, w.git('branch', '-v')]).toEqual([3, run.json.reason, branches]);
  expect([status.state === 'done', status.reason]).toEqual([false, expect.stringContaining(told)]);
  w.git('branch', '-f', 'pawl/g', w.tip);
  expect((await w.run()).json.state).toBe('done');
});

test('a branch that was merged and then deleted stays deleted, and its goal done', async () => {
  const w = await finishedChore();
  w.sh('git merge -q pawl/g && git branch -d pawl/g');
  const { code, json } = await w.run();
  expect([code, json.state, json.merged, w.git('branch', '--list', 'pawl/g')]).toEqual([0, 'done', true, '']);
});

test('commits that are gone for good are not proven, and their tasks can be done again', async () => {
  const w = await finishedChore();
  w.sh('git branch -D pawl/g; git update-ref -d refs/pawl/placed/g; git reflog expire --expire=now --all');
  w.git('gc', '-q', '--prune=now');
  expect((await w.pawl('verify')).out).not.toContain('1 proven commit');
  expect(await w.run()).toMatchObject({ code: 3, out: expect.stringContaining('git branch -f pawl/g HEAD') });
  w.git('branch', '-f', 'pawl/g', 'HEAD');
  expect([(await w.run()).code, w.landed(), w.calls().length]).toEqual([0, ['a'], 2]);
});

test("the branch is not moved under a person's rebase", async () => {
  const script = { ...CHORES, 'builder b 1': { sh: `${WAIT}; touch b.txt` } };
  const w = quickWorld({ ...quick, story: chore('a') + chore('b', '- after: a'), script });
  const { code } = await meanwhile(w, () => w.sh('git rebase -q --exec false main pawl/g || true'));
  w.git('rebase', '--continue');
  expect([code, w.landed()]).toEqual([3, ['a']]);
});

test('git gc in the middle of an attempt loses nothing', async () => {
  const w = quickWorld({ intake: ONCE, script: { ...honest('a'), 'builder a': { write: codeFor('a'), sh: WAIT } } });
  const { code } = await meanwhile(w, () => w.git('gc', '-q', '--prune=now'));
  expect([code, w.calls().length]).toEqual([0, 2]);
});

describe('while a landing is measured on a branch that has moved', () => {
  /** The builder commits `first` by hand, and the suite then waits where it sees both that and the task's work. */
  function landing() {
    const w = quickWorld({ story: chore('a') });
    w.configure({ ...UNSANDBOXED, test: `if [ -e first ] && [ -e a.txt ]; then OUT=${w.dir}/out; ${WAIT}; fi` });
    const commit = `git -C ${w.root} worktree add -q ../hand pawl/g; cd ${w.dir}/hand; touch first; git add -A; git commit -qm first; git worktree remove .`;
    w.script({ builder: { sh: `touch a.txt; ${commit}` } });
    return w;
  }

  test('a commit that a person adds is kept', async () => {
    const w = landing();
    const { code } = await meanwhile(w, () => byHand(w, 'touch second'));
    expect([code, w.git('diff', '--name-only', 'main', 'pawl/g')]).toEqual([0, 'a.txt\nfirst\nsecond']);
  });

  test('a revoked approval stops it', async () => {
    const w = landing();
    const { code } = await meanwhile(w, () => w.pawl('revoke', 'g'));
    expect([code, w.landed()]).toEqual([3, []]);
  });
});

test('Ctrl-C while pawl waits for git keeps the frozen tests, and is no failure of git', async () => {
  const w = quickWorld({
    script: { ...honest('a'), 'builder a 1': { exit: 1, print: 'down' }, 'builder a 2': { exit: 1 } },
  });
  await w.approveAndRun();
  w.script(honest('a'));
  const slowGit = `#!/bin/sh\ncase " $* " in *" commit-tree "*) touch ${w.dir}/out/waiting; sleep 2;; esac\nexec ${w.sh('command -v git')} "$@"\n`;
  w.write({ '../bin/git': slowGit });
  const run = w.pawlWith({ env: { PATH: `${w.dir}/bin:${w.env.PATH}` }, detached: true }, 'run');
  await until(() => w.exists('../out/waiting'));
  process.kill(-run.child.pid, 'SIGINT');
  expect(await run).toMatchObject({ code: 130, out: expect.not.stringMatching(/has moved|pawl doctor/) });
  expect([(await w.run()).code, w.calls('tester').length]).toEqual([0, 1]);
});

test('a branch named pawl is given as the cause before any agent runs', async () => {
  const w = quickWorld(quick);
  w.git('branch', 'pawl');
  const told = { code: 3, out: expect.stringContaining('git branch -m pawl') };
  expect([await w.approveAndRun(), await w.pawl('loop', 'write a', '--until', 'false')]).toMatchObject([told, told]);
  expect(w.calls()).toEqual([]);
});

test('a change past the size limit is refused before any of it is stored', async () => {
  const script = { builder: { sh: 'head -c 30000000 /dev/urandom > a.txt' } };
  const w = quickWorld({ ...quick, intake: ONCE, script });
  const { json } = await w.approveAndRun();
  expect(json.tasks[0].findings).toMatchObject([{ gate: 'scope', message: expect.stringContaining('25 MiB') }]);
  expect(Number.parseInt(w.sh('du -sm .git'), 10)).toBeLessThan(5);
});

test("a release that names no agent keeps another agent's work", async () => {
  const w = quickWorld(quick);
  await w.approve();
  const { worktree } = (await w.pawl('claim', 'a', '--agent', 'alpha', '--json')).json;
  w.sh(`echo mine > ${worktree}/a.txt`);
  expect((await w.pawl('claim', 'a', '--release', '--agent', 'beta')).code).toBe(1);
  await w.pawl('claim', 'a', '--release');
  expect(w.sh(`cat ${worktree}/a.txt`)).toBe('mine');
});

test('a lane waits for the part of the cost budget that another agent has set aside', async () => {
  const w = quickWorld({ story: chore('slow') + chore('a', '- lanes: north, south'), intake: 'budget: { usd: 5 }' });
  const paid = { host: 'claude', run: `${w.agent.run}; echo '{"type":"result","total_cost_usd":0.01}' #` };
  w.configure({
    test: 'true',
    agents: { default: paid, north: paid, south: paid, reviewer: { ...w.agent, family: 'local' } },
  });
  w.script({
    ...CHORES,
    'builder slow': { sh: 'sleep 3; touch slow.txt' },
    reviewer: { print: '{"approve": true, "choice": "A"}' },
  });
  expect((await w.approveAndRun('--jobs', '2')).code).toBe(0);
  expect((await w.events()).flatMap(({ type, lane }) => (type === 'attempt.started' && lane) || []).sort()).toEqual([
    'north',
    'south',
  ]);
});

test('a first approval shows every pinned text that reaches a prompt', async () => {
  const w = quickWorld();
  w.write({
    '.pawl/goals/g/intake.md': '# The goal\nBody of the intake.\n',
    '.pawl/goals/g/standards.md': 'Words of the standards.\n',
    [STORY]: `# Story\nPreamble of the story.\n\n${task('a')}`,
  });
  const { out } = await w.terminal(['approve', 'g'], { input: 'n\n' });
  for (const text of ['Body of the intake.', 'Words of the standards.', 'Preamble of the story.', 'a(n) is n + 1.'])
    expect(out).toContain(text);
});

test.each([
  ['TERM', 143],
  ['SEGV', 139],
])('a command that dies of SIG%s is reported with exit %i', async (signal, code) => {
  const w = quickWorld({ story: null });
  const { out } = await w.pawl('evidence', 'run', '--out', '../record.json', '--', 'sh', '-c', `kill -${signal} $$`);
  expect(out).toContain(`exit ${code}`);
});
