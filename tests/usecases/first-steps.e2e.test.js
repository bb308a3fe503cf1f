// What a newcomer meets first.
import { expect, test } from 'vitest';
import { BASE, CHORES, CONFIG, chore, honest, nodeTest, quickWorld, STORY } from '../support/world.js';

test("init in a monorepo's package takes that package's suite, and says that the config is at the root", async () => {
  const files = Object.fromEntries(Object.entries(BASE).map(([path, text]) => [`packages/shop/${path}`, text]));
  const w = quickWorld({ files, config: null, story: null });
  expect((await w.pawlWith({ cwd: `${w.root}/packages/shop/src` }, 'init')).stdout).toContain(
    'Wrote ../../../.pawl/config.yaml',
  );
  expect(w.read(CONFIG)).toContain('test: cd packages/shop && npm test');
});

test("do finds that the suite can't run before it starts a planner, and leaves no goal behind", async () => {
  const w = quickWorld({ story: null, config: { test: 'echo no database; exit 2' } });
  expect(await w.pawl('do', 'add a')).toMatchObject({ code: 4, stderr: expect.stringContaining('no database') });
  expect([w.calls(), (await w.pawl('status')).stderr]).toEqual([[], expect.stringContaining('no goal yet')]);
});

test('status gives each of several goals a line', async () => {
  const w = quickWorld();
  w.write({ '.pawl/goals/h/intake.md': '# Other' });
  expect((await w.pawl('status', '--json')).json.goals).toMatchObject([
    { goal: 'g', state: 'unapproved' },
    { goal: 'h' },
  ]);
});

test('a task that passed at once says so, and the report has its criteria and does not hold a skipped test against it', async () => {
  const skipped = nodeTest('', ['later', 'assert.ok(Date.now())']).replace("test('", "test.skip('");
  const w = quickWorld({ files: { ...BASE, 'test/later.test.js': skipped }, script: honest('a') });
  await w.approveAndRun();
  expect((await w.pawl('status')).stdout).toMatch(/a +\w{7} +first try/);
  expect((await w.pawl('report', '--format', 'markdown')).stdout).toMatch(
    /2 of 2 tests pass, 1 skipped.*\| unproven \| a adds one/s,
  );
});

test("a follow-up opens the planner's prompt, and the goal is not done while it waits for approval", async () => {
  const script = { ...CHORES, planner: { write: { [STORY]: chore('a') + chore('b') } } };
  const w = quickWorld({ story: chore('a'), script, config: { test: 'true' } });
  await w.approveAndRun();
  await w.pawl('say', 'g', 'Write b too.');
  const { code, stdout } = await w.pawl('run');
  expect([code, stdout.includes('git merge'), stdout.includes('pawl approve g')]).toEqual([3, false, true]);
  expect(w.calls('planner')[0].prompt).toMatch(/^The person has asked for this change.*\n\nWrite b too\./);
});

test('a long step says that it is still going, even into a pipe', async () => {
  const w = quickWorld({
    story: chore('a'),
    script: { builder: { sh: 'sleep 5; echo > a.txt' } },
    config: { test: 'true' },
  });
  await w.approve();
  expect((await w.pawl('run')).stdout).toMatch(/… a: builder, attempt 1 \(\d+ s\)/);
});

test("build caches outlive a run, an agent's apart from the suite's, until gc frees them", async () => {
  const mark = (who) => `mkdir -p $CARGO_TARGET_DIR; echo ${who} >> $CARGO_TARGET_DIR/marks`;
  const script = { builder: { sh: `${mark('agent')}; cp $CARGO_TARGET_DIR/marks $PAWL_TASK.txt` } };
  const w = quickWorld({ files: { 'Cargo.toml': '' }, story: chore('a'), script, config: { test: mark('suite') } });
  await w.approveAndRun();
  w.write({ [STORY]: chore('a') + chore('b') });
  await w.approveAndRun();
  expect(w.git('show', 'pawl/g:b.txt')).toBe('agent\nagent');
  await w.pawl('gc', '--older-than', '1ms');
  expect(w.sh('find ../cache -name marks')).toBe('');
});
