// The dashboard always says what is next, keeps a person's words where they put them, and stays readable.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { dashboard, openPage } from '../support/dashboard.js';
import { openBrowser } from '../support/tools.js';
import { CHORES, chore, lacks, until, world } from '../support/world.js';

const chores = (options) => world({ story: chore('a'), script: CHORES, config: { test: 'true' }, ...options });
const asks = (question) => ({ write: { 'PAWL_ASK.md': `Question: ${question}` } });

describe.skipIf(lacks('browser'))('in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await openBrowser();
  });
  afterAll(() => browser.close());

  async function open(w, place, viewport = { width: 1280, height: 720 }) {
    const [server, context] = [await dashboard(w), await browser.newContext({ viewport })];
    onTestFinished(() => context.close());
    const opened = await openPage(context, `${server.url}#/${place}`);
    const isOnScreen = async (locator) => {
      const { x, y, width, height } = await locator.first().boundingBox();
      return x >= 0 && y >= 0 && x + width <= viewport.width && y + height <= viewport.height;
    };
    return { server, isOnScreen, ...opened };
  }

  test('an answer is followed by the offer of a run, and what was typed for one question is not shown under the next', async () => {
    const w = chores({
      script: { ...CHORES, 'builder a 1': asks('which `colour`?'), 'builder a 2': asks('which size?') },
    });
    await w.approveAndRun();
    const { page, sees, press, server, errors } = await open(w, 'goals');
    expect(await page.locator('.needs code').textContent()).toBe('colour');
    const answer = page.getByLabel('Your answer for a');
    await answer.fill('Blue');
    await w.pawl('say', 'g', 'Red');
    await sees('No run is going');
    expect(await page.getByText('Nothing needs you').count()).toBe(0);

    await press('Start the run');
    await sees('which size?');
    expect(await answer.inputValue()).toBe('');
    const late = await server.api('/goals/g/say', { text: 'Blue', task: 'a', attempt: 'a/builder-1' });
    expect([late.status, (await late.json()).error.message]).toEqual([409, expect.stringContaining('has gone on')]);

    await answer.fill('Large');
    await press('Send');
    await sees('No run is going');
    await expect.poll(() => page.evaluate('document.activeElement.tagName')).toBe('MAIN');
    await press('Start the run');
    await sees('To open a pull request');
    expect([w.landed(), errors]).toEqual([['a'], []]);
  });

  test('a spent budget, a held task and a broken one each have the step that status gives', async () => {
    const story = `${chore('a')}${chore('b')}${chore('out')}${chore('slow', '- priority: P3')}`;
    const w = chores({
      story,
      intake: 'scope: [a.txt, b.txt, slow.txt]\nbudget: { usd: 1 }',
      script: {
        'builder a': asks('which?'),
        'builder b': { exit: 1 },
        'builder slow': { ...asks('more?'), print: '{"type":"result","total_cost_usd":2}' },
      },
    });
    w.configure({ test: 'true', agents: { default: { ...w.agent, host: 'claude', run: `${w.agent.run} #` } } });
    await w.approveAndRun();
    await w.pawl('say', 'g', '--task', 'slow', 'No');
    const { state, needs, tasks } = await w.status();
    expect([state, needs.map(({ task, kind }) => [task, kind])]).toEqual([
      'waiting',
      [
        [undefined, 'look'],
        ['a', 'answer'],
        ['b', 'look'],
        ['out', 'look'],
      ],
    ]);
    const { sees } = await open(w, 'goals/g');
    for (const step of ['Raise it in', tasks[1].fix, tasks[2].fix]) await sees(step);
  });

  test('a run from the page takes a person, and one that stops before any agent says why', async () => {
    const w = chores({ config: { test: 'exit 7' } });
    await w.approve();
    const reader = await dashboard(w, { terminal: false, flags: ['--port', '0'] });
    expect((await reader.api('/goals/g/run', {})).status).toBe(403);
    const { sees, press } = await open(w, 'goals/g');
    await press('Start the run');
    await sees("The suite doesn't work in a fresh worktree");
  });

  test('a message during the last attempt warns of the planner, and its output stays open when it ends', async () => {
    const w = chores({
      script: { builder: { sh: 'echo thinking; until [ -e $OUT/go ]; do sleep 0.1; done; echo x > a.txt' } },
    });
    await w.approve();
    const run = w.run();
    await until(() => w.calls().length > 0);
    const { page, sees, press, go } = await open(w, 'goals/g');
    await sees('the planner turns this into new tasks, which costs money');
    await page.getByLabel('Tell the next attempt').fill('Be brief');
    await w.pawl('pause');
    await press('Send');
    await sees('For the next attempt, or else the planner: Be brief');
    expect(await page.evaluate('document.activeElement.tagName')).toBe('TEXTAREA');

    await go('goals/g/tasks/a');
    await sees('thinking');
    w.write({ '../out/go': '' });
    await run;
    await page.getByRole('heading', { name: /attempt 1 passed/ }).waitFor();
    await sees('thinking');
  });

  test('unproven criteria stand out and are reviewed first, and a merge reaches every view', async () => {
    const proven = '## a: Write a\n- kind: chore\n- files: a.txt\n\n```example\n$ cat a.txt\ndone\n```\n\n';
    const w = chores({
      story: `${proven}${chore('b')}The file reads well, and is called \`b.txt\` wherever it is shown.\n`,
      script: { ...CHORES, 'builder b': { sh: 'echo x > b.txt' } },
    });
    w.write({ 'TODO.md': '- [ ] Create b.txt\n' });
    await w.approveAndRun();
    const { page, sees, go, isOnScreen } = await open(w, 'goals', { width: 390, height: 800 });
    await page.getByRole('link', { name: '1 unproven' }).click();
    await sees('Criterion 1 of 2');
    await sees('The file reads well');
    await go('goals/g');
    await sees('Wave 1');
    expect(await page.locator('.node.warn .state').allTextContents()).toEqual(['1 unproven']);
    await go('goals/g/tasks/b');
    const verdict = page.locator('.criteria .badge');
    await verdict.waitFor();
    const { x, width } = await verdict.boundingBox();
    expect([x + width < 390, await isOnScreen(page.locator('h1'))]).toEqual([true, true]);

    await go('drift');
    await sees('planned not implemented');
    w.git('merge', '-q', 'pawl/g');
    await page.getByText('implemented', { exact: true }).waitFor();
    await go('goals/g/review/2');
    await sees('It has been merged.');
    expect(await page.getByText('pawl pr').count()).toBe(0);
  });

  test.each([1280, 390])(
    'long questions leave a goal on the first screen, and the notice of a restart in sight, at %i px',
    async (width) => {
      const question = Array.from({ length: 80 }, (_, n) => `line ${n + 1}`).join('\n');
      const w = chores({
        story: ['a', 'b', 'c', 'd'].map((id) => chore(id)).join(''),
        script: { builder: asks(question) },
      });
      await w.approveAndRun();
      const { page, sees, press, go, server, isOnScreen } = await open(w, 'goals', { width, height: 720 });
      await sees('Needs you (4)');
      expect([
        await page.getByText('line 80').count(),
        await isOnScreen(page.getByRole('link', { name: 'g', exact: true })),
      ]).toEqual([0, true]);
      await go('goals/g');
      await sees('Wave 1');
      await press('Show all of it');
      await sees('line 80');

      await page.evaluate('scrollTo(0, document.body.scrollHeight)');
      await server.stop();
      await sees('pawl ui is not answering');
      expect(await isOnScreen(page.locator('.notice .finding'))).toBe(true);
    },
  );
});
