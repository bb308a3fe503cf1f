import { readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dashboard } from '../support/dashboard.js';
import { openBrowser } from '../support/tools.js';
import { chore, INTAKE, lacks, ONCE, quickWorld, STORY, until } from '../support/world.js';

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
    await page.getByRole('button', { name: 'Start the run' }).waitFor();
  } finally {
    await browser.close();
  }
  expect((await w.run()).json.state).toBe('done');
});

test("what one task is allowed neither answers another's question nor gives it its attempts back", async () => {
  const w = goal({
    story: chore('a') + chore('asks') + chore('fails', '- check: false'),
    intake: `scope: [a.txt, asks.txt, fails.txt]\n${ONCE}`,
    script: {
      ...ASKS,
      builder: { sh: 'echo x > $PAWL_TASK.txt' },
      'builder asks': { write: { 'PAWL_ASK.md': 'Needs: package pad' } },
    },
  });
  await w.approveAndRun();
  const waiting = async () => (await w.status()).tasks.flatMap(({ id, state }) => (state === 'waiting' ? id : []));
  await w.terminal(['allow', 'a', '--file', 'my notes.txt', '--widen-scope']);
  await w.terminal(['allow', 'a', '--package', 'pad']);
  expect(await waiting()).toEqual(['asks', 'fails']);
  // Its story has the package already, and this is the answer all the same.
  await w.terminal(['allow', 'asks', '--package', 'pad']);
  expect(await waiting()).toEqual(['fails']);
});

test('a task that is at work lands though another is allowed more meanwhile', async () => {
  const waits = 'touch $OUT/began; until test -e $OUT/go; do sleep 0.1; done; echo done > b.txt';
  const w = goal({ story: chore('a') + chore('b'), script: { ...ASKS, ...WRITES_BOTH, 'builder b': { sh: waits } } });
  await w.approve();
  const running = w.run();
  await until(() => w.exists('../out/began'));
  await w.terminal(['allow', 'a', '--file', 'my notes.txt', '--package', 'pad']);
  w.write({ '../out/go': '' });
  expect((await running).json.tasks.map(({ state, attempts }) => [state, attempts])).toEqual([
    ['landed', 2],
    ['landed', 1],
  ]);
});

test('a click grants once, and not when the task waits for the same thing again', async () => {
  const w = goal({
    story: chore('a', '- check: false'),
    intake: ONCE,
    script: { builder: { sh: 'echo $PAWL_ATTEMPT > a.txt' } },
  });
  await w.approveAndRun();
  const { api } = await dashboard(w);
  const { widening } = (await (await api('/goals/g/tasks/a')).json()).need.offer;
  const click = async (body = widening) => (await api('/goals/g/tasks/a/allow', body)).status;
  expect(await click({ ...widening, files: ['unasked.txt'] })).toBe(409);
  expect([(await Promise.all([click(), click(), click()])).sort(), await click()]).toEqual([[200, 409, 409], 409]);
  expect([(await w.run()).json.tasks[0].attempts, await click()]).toEqual([2, 409]);
});

test('a story in Windows-1252 keeps its signs and its mode, and a name that it cannot hold is refused', async () => {
  const w = goal();
  const saved = (files) =>
    Buffer.from(`## a: Write a\r\n- kind: chore\n- files: ${files}  \r\n\r\nCosts \x805 for 1\x963.\r\n`, 'latin1');
  w.write({ [STORY]: saved('a.txt') });
  w.sh(`chmod 664 ${STORY}`);
  await w.approve();
  expect((await w.status()).tasks[0].criteria[0].text).toBe('Costs €5 for 1–3.');
  expect((await w.terminal(['allow', 'a', '--file', '日本.txt'])).code).toBe(2);
  await w.terminal(['allow', 'a', '--file', 'é.txt']);
  const file = `${w.root}/${STORY}`;
  expect([readFileSync(file), statSync(file).mode & 0o777, (await w.status()).changed]).toEqual([
    saved('a.txt, é.txt'),
    0o664,
    [],
  ]);
});
