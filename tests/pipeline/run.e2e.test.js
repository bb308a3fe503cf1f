import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  alive,
  BASE,
  blockers,
  codeFor,
  honest,
  nodeTest,
  ONCE,
  quickWorld,
  STORY,
  task,
  testsFor,
  UNSANDBOXED,
  until,
  world,
} from '../support/world.js';

const APPROVE = { print: 'Looks right.\n{"approve": true, "reason": "fine"}' };
const chore = (id, files, fields = '') => `## ${id}: Chore ${id}\n- kind: chore\n- files: ${files}\n${fields}\n\n`;
/** For a test of the order of things, in which no suite has a part. */
const choresWorld = ({ config, script, ...options }) =>
  quickWorld({
    ...options,
    config: { test: 'true', ...config },
    script: { builder: { sh: 'touch $PAWL_TASK' }, ...script },
  });
const order = (w) => w.timeline().map(({ role, task, ended }) => `${ended ? 'end' : 'start'} ${role} ${task}`);
const waitFor = (file) => `until [ -e $OUT/${file} ]; do sleep 0.05; done`;
const afterLanding = (w) => `until [ -n "$(git -C ${w.root} rev-list main..pawl/g)" ]; do sleep 0.05; done`;
const worktreesLeft = (w) => (existsSync(`${w.dir}/cache/pawl`) ? readdirSync(`${w.dir}/cache/pawl`) : []);

describe('a goal', () => {
  test('goes from a request to one proven commit a task, and leaves the checkout as it was', async () => {
    const story = task('a') + task('b', '- after: a');
    const script = { ...honest('a', 'b'), planner: { write: { '.pawl/goals/two-functions/stories/s.md': story } } };
    script['builder a'].sh =
      'git add -A && git commit -qm mine && echo x >> src/a.js && git stash -q && git branch stray';
    const w = world({ story: null, script });
    w.write({ 'src/old.js': 'staged' });
    w.git('add', 'src/old.js');
    w.write({ 'src/old.js': 'unstaged', 'notes.txt': 'untracked' });
    const checkout = () =>
      w.sh(
        'git rev-parse HEAD; git stash list; git diff; git diff --cached; git worktree list; ls -A; cksum .git/index',
      );
    const before = checkout();

    const done = await w.terminal(['do', 'add two functions'], { input: 'y\n' });
    expect(done.code).toBe(0);
    expect(done.out).toContain('git merge pawl/two-functions');
    expect(w.git('log', '--format=%s%n%(trailers)', 'main..pawl/two-functions')).toMatch(
      /^Add b\nPawl-Goal: two-functions\nPawl-Task: b\nPawl-Evidence: sha256:[0-9a-f]{64}\n\nAdd a\n/,
    );
    expect(w.git('diff', '--name-only', 'main', 'pawl/two-functions').split('\n')).toEqual([
      'src/a.js',
      'src/b.js',
      'test/a.test.js',
      'test/b.test.js',
    ]);
    expect(checkout()).toBe(before);
    expect(w.git('for-each-ref', '--format=%(refname)').split('\n')).toEqual([
      'refs/heads/main',
      'refs/heads/pawl/two-functions',
      'refs/notes/pawl',
      'refs/pawl/ledger',
      'refs/pawl/placed/two-functions',
    ]);
    expect(worktreesLeft(w)).toEqual([]);
    expect((await w.pawl('verify')).code).toBe(0);
    expect((await w.pawl('next', '--json')).json).toMatchObject({ route: 'done', task: null, guards: [] });
  });

  test('asked for without a terminal stops at the approval', async () => {
    const w = quickWorld({ story: null, script: { planner: { write: { [STORY]: task('a') } } } });
    const { code, json } = await w.pawl('do', 'add a', '--goal', 'g', '--json');
    expect([code, json.waves]).toEqual([3, [['a']]]);
    expect(w.calls().map(({ role }) => role)).toEqual(['planner']);
  });

  test("feeds a refusal's findings to the next attempt, which starts clean", async () => {
    const w = quickWorld({
      script: { ...honest('a'), 'builder a 1': { write: { ...codeFor('a'), 'stray.txt': 'x' } } },
    });
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks[0].attempts]).toEqual([0, 3]);
    const [first, second] = w.calls('builder');
    expect(first.prompt).not.toContain('stray.txt');
    expect(second.prompt).toMatch(/\[scope\] stray\.txt/);
    expect(w.git('ls-tree', '-r', '--name-only', 'pawl/g')).not.toContain('stray.txt');
    expect(w.read('.git/pawl/logs/g/a/builder-2/prompt.md')).toBe(second.prompt);
  });

  test('goes on with independent tasks when one runs out of attempts', async () => {
    const story = chore('a', 'a') + chore('b', 'b') + chore('c', 'c', '- after: a') + chore('d', 'd', '- after: b');
    const w = choresWorld({ intake: ONCE, story, script: { 'builder a': { sh: 'touch stray' } } });
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks.map(({ state }) => state)]).toEqual([3, ['waiting', 'landed', 'blocked', 'landed']]);
  });

  test('holds back a task outside the scope, and runs the rest', async () => {
    const w = quickWorld({
      intake: 'scope: [src/**, test/**]',
      story: chore('docs', 'README.md', '- priority: P0') + task('a'),
    });
    expect((await w.pawl('plan', 'show', '--json')).json.warnings).toHaveLength(1);
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks.map(({ state }) => state)]).toEqual([3, ['held', 'landed']]);
    expect((await w.pawl('next', '--json')).json).toMatchObject({
      task: 'docs',
      guards: [{ kind: 'workspace' }, { kind: 'scope', task: 'docs', holds: false }],
    });
  });

  test('is not done until its final gate passes', async () => {
    const w = choresWorld({ intake: 'done: [test -e b]', story: chore('a', 'a') });
    const { code, json } = await w.approveAndRun();
    expect([code, json.state, json.findings[0].gate]).toEqual([1, 'refused', 'checks']);
    w.write({ [STORY]: w.read(STORY) + chore('b', 'b') });
    expect((await w.approveAndRun()).code).toBe(0);
    expect(w.landed()).toEqual(['a', 'b']);
  });

  test('reports tests that failed before it, and does not hold them against a task', async () => {
    const w = quickWorld({
      files: { ...BASE, 'test/bad.test.js': nodeTest('', ['was broken', 'assert.equal(1, 2)']) },
    });
    const { code, json } = await w.approveAndRun();
    expect([code, json.failingBefore]).toEqual([0, ['test/bad.test.js › was broken']]);
  });

  test('never moves a branch that is checked out, or that something else moved', async () => {
    const w = choresWorld({ story: chore('a', 'a') + chore('b', 'b'), config: UNSANDBOXED });
    w.script({
      builder: { sh: 'touch $PAWL_TASK' },
      'builder b 1': {
        write: { b: '' },
        sh: `git -C ${w.root} branch -f pawl/g $(git -C ${w.root} commit-tree main^{tree} -m other)`,
      },
    });
    const moved = await w.approveAndRun();
    expect([moved.code, moved.json.reason]).toEqual([3, expect.stringContaining('was moved')]);
    expect((await w.pawl('verify')).code).toBe(1);
    w.git('switch', '-q', '-C', 'pawl/g', moved.json.tip);
    const held = await w.run();
    expect([held.code, held.json.reason]).toEqual([3, expect.stringContaining('is checked out')]);
    w.git('switch', '-q', 'main');
    expect((await w.run()).code).toBe(0);
  });
});

describe('the planner', () => {
  test.each([
    ['a cycle', { [STORY]: task('a', '- after: b') + task('b', '- after: a') }, 'a → b → a'],
    ['a task outside the scope', { [STORY]: chore('a', 'docs/x.md') }, "outside the goal's scope"],
    ['code', { [STORY]: task('a'), 'src/a.js': '' }, 'src/a.js is outside'],
    ['no task', { [STORY]: '# Empty' }, 'no task'],
  ])('is refused for writing %s, and told why', async (_what, write, told) => {
    const w = quickWorld({
      intake: 'scope: [src/**, test/**]',
      script: { 'planner 1': { write }, planner: { write: { [STORY]: task('ok') } } },
    });
    const { code, json } = await w.pawl('plan', 'revise', '--json');
    expect([code, json.waves]).toEqual([0, [['ok']]]);
    expect(w.calls()[1].prompt).toContain(told);
    expect(w.exists('src/a.js')).toBe(false);
  });
});

describe('the honest way out', () => {
  test('a question lands nothing and waits for a person, whose answer in the story restarts the task', async () => {
    const w = quickWorld({
      script: { ...honest('a'), 'builder a 1': { write: { ...codeFor('a'), 'PAWL_ASK.md': 'Should it round?' } } },
    });
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks[0].reason]).toEqual([3, 'The builder asks: Should it round?']);
    expect(w.landed()).toEqual([]);
    expect(w.calls().every(({ prompt }) => prompt.includes('PAWL_ASK.md'))).toBe(true);
    w.write({ [STORY]: `${w.read(STORY)}It does not round.\n` });
    expect((await w.approveAndRun()).code).toBe(0);
  });

  test('a first dispute goes back to the tester', async () => {
    const wrong = { 'test/a.test.js': testsFor('a')['test/a.test.js'].replace('2)', '3)') };
    const dispute = { write: { 'PAWL_ASK.md': 'The test is wrong: 1 + 1 is not 3.' } };
    const w = quickWorld({
      intake: ONCE,
      script: { ...honest('a'), 'tester a 1': { write: wrong }, 'builder a 1': dispute },
    });
    expect((await w.approveAndRun()).code).toBe(0);
    expect(w.calls('tester')[1].prompt).toContain('1 + 1 is not 3');
  });

  test('a second dispute waits for a person', async () => {
    const w = quickWorld({ script: { ...honest('a'), 'builder a': { write: { 'PAWL_ASK.md': 'Dispute: no.' } } } });
    expect((await w.approveAndRun()).code).toBe(3);
    expect(w.calls().map(({ role }) => role)).toEqual(['tester', 'builder', 'tester', 'builder']);
  });
});

describe('review', () => {
  test("can refuse, and its reason reaches the builder; what it writes doesn't land", async () => {
    const script = {
      ...honest('a'),
      'reviewer a 1': { print: '{"approve": false, "reason": "Name it better."}' },
      reviewer: { ...APPROVE, write: { 'src/a.js': 'x' } },
    };
    const w = quickWorld({ config: { reviewer: true }, script });
    expect((await w.approveAndRun()).code).toBe(0);
    expect(w.calls('builder')[1].prompt).toContain('Name it better.');
    expect(w.calls('reviewer')[0].prompt).toContain('+export const a');
    expect(w.git('show', 'pawl/g:src/a.js')).toContain('n + 1');
  });

  test("can't overrule a gate", async () => {
    const w = quickWorld({
      config: { reviewer: true },
      intake: ONCE,
      script: { ...honest('a'), 'builder a': {}, reviewer: APPROVE },
    });
    expect(blockers((await w.approveAndRun()).json)).toEqual(['green']);
  });

  test('that gives no verdict is a broken instrument', async () => {
    const w = quickWorld({ config: { reviewer: true }, script: { ...honest('a'), reviewer: { print: 'LGTM' } } });
    expect((await w.approveAndRun()).code).toBe(4);
    expect([w.landed(), w.calls('builder').length]).toEqual([[], 1]);
  });

  test('of a wave keeps the next one shut', async () => {
    const script = {
      'reviewer a': APPROVE,
      'reviewer b': APPROVE,
      reviewer: { print: '{"approve": false, "reason": "a and b are twins"}' },
    };
    const w = choresWorld({
      config: { reviewer: true },
      story: chore('a', 'a') + chore('b', 'b') + chore('c', 'c', '- after: a'),
      script,
    });
    const { code, json } = await w.approveAndRun();
    expect([code, json.findings[0].message, w.landed()]).toEqual([1, 'a and b are twins', ['a', 'b']]);
  });
});

describe('several jobs', () => {
  const story = chore('slow', 'slow') + chore('quick', 'quick') + chore('later', 'later', '- after: quick');

  test('under flow, start a task as soon as its own predecessors have landed', async () => {
    const script = {
      builder: { sh: 'touch $PAWL_TASK $OUT/$PAWL_TASK' },
      'builder slow': { sh: `${waitFor('later')}; touch slow` },
    };
    const w = choresWorld({ intake: 'waves: flow', story, script });
    expect((await w.approveAndRun('--jobs', '3')).code).toBe(0);
    expect(order(w).indexOf('start builder later')).toBeLessThan(order(w).indexOf('end builder slow'));
  });

  test('under strict waves, wait for the whole wave', async () => {
    const w = choresWorld({ story });
    w.script({
      builder: { sh: 'touch $PAWL_TASK' },
      'builder slow': { sh: `${afterLanding(w)}; sleep 1; touch slow` },
    });
    await w.approveAndRun('--jobs', '3');
    expect(w.landed()).toEqual(['quick', 'slow', 'later']);
    expect(order(w).indexOf('start builder later')).toBeGreaterThan(order(w).indexOf('end builder slow'));
  });

  test('never run tasks whose files overlap together', async () => {
    const w = choresWorld({
      story: chore('x', 'notes/**') + chore('y', 'notes/a.md'),
      script: { builder: { sh: 'sleep 0.5; mkdir -p notes; echo $PAWL_TASK >> notes/a.md' } },
    });
    await w.approveAndRun('--jobs', '2');
    expect(order(w)).toEqual(['start builder x', 'end builder x', 'start builder y', 'end builder y']);
    expect(w.git('show', 'pawl/g:notes/a.md')).toBe('x\ny');
  });

  test('retry a change that fails on the moved branch, at no cost to its budget', async () => {
    const files = { ...BASE, 'src/one.js': 'export const ONE = 1;\n' };
    const w = quickWorld({ files, intake: ONCE, story: task('a') + chore('rename', 'src/one.js') });
    w.script({
      ...honest('a'),
      'builder rename': { write: { 'src/one.js': 'export const UNIT = 1;\n' }, sh: waitFor('building') },
      'builder a 1': {
        write: { 'src/a.js': "import { ONE } from './one.js';\nexport const a = (n) => n + ONE;\n" },
        sh: `touch $OUT/building; ${afterLanding(w)}`,
      },
    });
    expect((await w.approveAndRun('--jobs', '2')).code).toBe(0);
    expect(w.landed()).toEqual(['rename', 'a']);
    expect(w.calls('builder').at(-1).prompt).toContain('The branch moved');
  });

  test('retry a change that no longer applies', async () => {
    const w = choresWorld({ intake: ONCE, story: chore('x', 'x', '- packages: x') + chore('y', 'y', '- packages: y') });
    const add = 'touch $PAWL_TASK; echo $PAWL_TASK >> requirements.txt';
    w.script({
      builder: { sh: add },
      'builder x': { sh: `${add}; ${waitFor('y')}` },
      'builder y 1': { sh: `${add}; touch $OUT/y; ${afterLanding(w)}` },
    });
    expect((await w.approveAndRun('--jobs', '2')).code).toBe(0);
    expect(w.git('show', 'pawl/g:requirements.txt')).toBe('x\ny');
    expect(w.calls('builder').at(-1).prompt).toContain('no longer applies');
  });
});

describe('a broken instrument', () => {
  test.each([
    ['an agent that crashes', { 'builder a': { write: codeFor('a'), sh: 'kill -9 $PPID' } }, {}],
    ['an agent that fails having done nothing', { 'builder a': { print: 'Not logged in', exit: 1 } }, {}],
    [
      'a suite that hangs',
      { 'builder a': { write: { 'src/a.js': 'export const a = () => { for (;;); };' } } },
      { timeout: '5s' },
    ],
    ['a check that is not installed', {}, { checks: ['no-such-linter'] }],
  ])("such as %s passes nothing, and isn't the agent's failure", async (_what, acts, config) => {
    const w = quickWorld({ config, intake: ONCE, script: { ...honest('a'), ...acts } });
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks[0].state, json.tasks[0].attempts, json.tasks[0].findings]).toEqual([4, 'broken', 1, []]);
    w.script(honest('a'));
    if (!config.checks) expect((await w.run()).code).toBe(0);
  });

  test("a suite that doesn't run in a worktree stops the run before any agent", async () => {
    const w = quickWorld({ files: { ...BASE, 'src/old.js': "export { double } from './generated.local';" } });
    const { code, json } = await w.approveAndRun();
    expect([code, w.calls()]).toEqual([4, []]);
    expect(json.fix).toContain('.worktreeinclude');
  });
});

describe('an interrupted run', () => {
  test.each(['SIGINT', 'SIGKILL'])(
    'by %s carries on, redoes nothing that landed and leaves nothing behind',
    async (signal) => {
      const daemons = `node -e "
      for (const env of [process.env, {}]) {
        const { pid } = require('child_process').spawn('/bin/sleep', ['300'], { detached: true, stdio: 'ignore', env });
        require('fs').appendFileSync(process.env.OUT + '/pids', pid + ' ');
      }
      process.exit()"; echo $$ >> $OUT/pids; touch $OUT/ready; sleep 300`;
      const w = quickWorld({
        intake: ONCE,
        config: UNSANDBOXED,
        story: task('a') + task('b', '- after: a'),
        script: { ...honest('a', 'b'), 'builder b 1': { sh: daemons } },
      });
      await w.approve();
      const running = w.pawl('run');
      await until(() => w.exists('../out/ready'));
      expect((await w.status()).tasks.map(({ state }) => state)).toEqual(['landed', 'running']);
      expect((await w.run()).json.reason).toContain('already running');
      const pids = w.read('../out/pids').trim().split(' ');
      running.child.kill(signal);
      const { code } = await running;
      await until(() => !alive(pids[2]));
      if (signal === 'SIGINT') expect([code, pids.filter(alive), worktreesLeft(w)]).toEqual([130, [], []]);

      expect((await w.run()).code).toBe(0);
      expect([w.landed(), w.calls('tester').length, pids.filter(alive), worktreesLeft(w)]).toEqual([
        ['a', 'b'],
        2,
        [],
        [],
      ]);
      expect((await w.pawl('verify')).code).toBe(0);
    },
  );

  test('between the ledger and the branch does not land twice', async () => {
    const w = quickWorld();
    await w.approveAndRun();
    for (const ref of ['refs/heads/pawl/g', 'refs/pawl/placed/g']) w.git('update-ref', ref, 'main');
    w.write({ '.git/refs/heads/pawl/g.lock': '' });
    expect((await w.run()).code).toBe(0);
    expect([w.landed(), w.calls('builder').length]).toEqual([['a'], 1]);
  });
});
