import { expect, test } from 'vitest';
import { dashboard } from '../support/dashboard.js';
import { openBrowser } from '../support/tools.js';
import { chore, INTAKE, lacks, ONCE, quickWorld, STORY } from '../support/world.js';

const ASKS = {
  'builder a 1': { write: { 'a.txt': 'half\n', 'PAWL_ASK.md': 'May I?\n- **Needs:** file `my notes.txt`' } },
};
const WRITES_BOTH = { builder: { write: { 'a.txt': 'done\n', 'my notes.txt': '' } } };
const goal = (options) =>
  quickWorld({ story: chore('a'), script: { ...ASKS, ...WRITES_BOTH }, config: { test: 'true' }, ...options });

test('the stop prints one command, which only a person can give and which pins nothing else', async () => {
  const w = goal();
  expect((await w.approveAndRun()).json.fix).toBe("pawl allow g a --file 'my notes.txt'");
  w.write({ [STORY]: (w.read(STORY) + chore('unread')).replaceAll('\n', '\r\n') });
  const command = ['allow', 'g', 'a', '--file', 'my notes.txt'];
  expect((await w.pawl(...command)).code).toBe(3);
  expect((await w.terminal(command, { env: { PAWL_ROLE: 'builder' } })).code).toBe(3);
  expect((await w.terminal(command)).code).toBe(0);
  expect([(await w.run()).json.state, w.landed(), (await w.pawl('verify')).code]).toEqual(['done', ['a'], 0]);
  expect(w.read(STORY)).toMatch(/- files: a.txt, my notes.txt\r\n.*## unread/s);
});

test("a file beyond the goal's scope takes a flag of its own, and the plan's own files can't be allowed", async () => {
  const w = goal({ intake: 'scope: [a.txt] # narrow' });
  expect((await w.approveAndRun()).json.fix).toMatch(/--widen-scope$/);
  const exits = [];
  for (const flags of [
    ['--file', 'my notes.txt'],
    ['--file', '.pawl/config.yaml'],
    ['--file', 'x\n- check: true'],
    ['--gate', 'green'],
  ])
    exits.push((await w.terminal(['allow', 'a', ...flags])).code);
  expect(exits).toEqual([1, 2, 2, 2]);
  await w.terminal(['allow', 'a'], { input: 'y\n' });
  expect([(await w.run()).json, w.read(INTAKE)]).toMatchObject([
    { state: 'done', changed: [] },
    expect.stringContaining('[a.txt, my notes.txt]'),
  ]);
});

test('under autonomy it widens the gated story, and the grant stays one of autonomy', async () => {
  const w = goal({ story: '', script: { ...ASKS, ...WRITES_BOTH, planner: { write: { [STORY]: chore('a') } } } });
  await w.approve('--autonomy');
  await w.pawl('plan', 'revise');
  await w.run();
  await w.terminal(['allow', 'a', '--file', 'my notes.txt', '--package', 'pad@1', '--gate', 'stub']);
  expect((await w.run()).json).toMatchObject({ state: 'done', grant: 'autonomy', changed: [] });
  expect(w.read(STORY)).toContain('- packages: pad\n- allow: stub');
});

test('more attempts are for that task alone', async () => {
  const failing = (id) => chore(id, '- check: false');
  const w = goal({
    story: failing('a') + failing('b'),
    intake: ONCE,
    script: { builder: { sh: 'echo $PAWL_ATTEMPT > $PAWL_TASK.txt' } },
  });
  expect((await w.approveAndRun()).json.tasks[0].fix).toContain('pawl allow g a --attempts 1');
  await w.terminal(['allow', 'a', '--attempts', '2']);
  expect((await w.run()).json.tasks.map(({ attempts }) => attempts)).toEqual([3, 1]);
});

test('on a terminal a run asks, stops at a no and goes on at a yes', async () => {
  const w = goal();
  await w.approve();
  expect(await w.terminal(['run'], { input: 'n\n' })).toMatchObject({
    code: 3,
    out: expect.stringContaining('Allow a to write my notes.txt?'),
  });
  expect([(await w.terminal(['run'], { input: 'y\n' })).code, w.landed()]).toEqual([0, ['a']]);
});

test.skipIf(lacks('browser'))("the dashboard's button allows it", async () => {
  const w = goal();
  await w.approveAndRun();
  const [{ url }, browser] = await Promise.all([dashboard(w), openBrowser()]);
  try {
    const page = await browser.newPage();
    await page.goto(url);
    await page.getByRole('button', { name: 'Allow it to write my notes.txt' }).click();
    await page.getByText('Nothing needs you.').waitFor();
  } finally {
    await browser.close();
  }
  expect((await w.run()).json.state).toBe('done');
});
