import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { busyWorld, dashboard, HOSTILE, openPage } from '../support/dashboard.js';
import { openBrowser, TOOLS } from '../support/tools.js';
import { CHORES, chore, honest, lacks, ONCE, quickWorld, STORY, task, until } from '../support/world.js';

describe('the server', () => {
  test('answers only its own host and origin, with its token', async () => {
    const w = quickWorld();
    const { url, origin, api, token } = await dashboard(w);
    for (const route of ['/', '/api/goals', '/api/goals?token=wrong', '/?ticket='])
      expect((await fetch(origin + route)).status).toBe(401);
    expect((await api('/goals/g/revoke', {}, { origin: 'http://elsewhere.example' })).status).toBe(403);
    expect(
      await new Promise((resolve) =>
        get(url, { headers: { host: 'elsewhere.example' } }, ({ statusCode }) => resolve(statusCode)),
      ),
    ).toBe(403);
    expect((await fetch(url)).headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'sha256-\S+'; /,
    );
    for (const route of [
      '/goals/..%2F..',
      '/goals/g/log?attempt=../../../config',
      '/goals/g/tasks/a/artifacts/..%2Fledger.db',
    ])
      expect((await api(route)).status).toBe(400);
    expect([(await (await api('/goals')).json()).goals[0].state, w.sh(`grep -rlF -e ${token} .. || true`)]).toEqual([
      'unapproved',
      '',
    ]);
  });

  test('opens the browser with a ticket that works once, and never with its token', async () => {
    const w = quickWorld();
    const opener = `#!/bin/sh\necho "$1" > ${w.dir}/out/draft && mv ${w.dir}/out/draft ${w.dir}/out/opened\n`;
    w.write({ '../bin/xdg-open': opener, '../bin/open': opener });
    const server = w.terminal(['ui'], { env: { DISPLAY: ':0', PATH: `${w.dir}/bin:${w.env.PATH}` } });
    await until(() => w.exists('../out/opened') && /token=[\w-]{32}/.test(server.seen.stdout));
    const [link, [token]] = [w.read('../out/opened').trim(), /(?<=token=)[\w-]+/.exec(server.seen.stdout)];
    const [first, second] = [await fetch(link), await fetch(link)];
    expect([link.includes(token), first.status, first.url.includes(token), second.status]).toEqual([
      false,
      200,
      true,
      401,
    ]);
  });

  test.each([{ terminal: false }, { env: { CLAUDECODE: '1' } }])('is read-only when started with %j', async (how) => {
    const w = quickWorld();
    const { api } = await dashboard(w, how);
    const acts = { approve: { code: await w.code() }, revoke: {}, say: { text: 'x' }, pause: { paused: true } };
    for (const [act, body] of Object.entries(acts)) expect((await api(`/goals/g/${act}`, body)).status).toBe(403);
    expect([(await api('/goals')).status, await w.events()]).toEqual([200, []]);
  });
});

describe.skipIf(lacks('browser'))('in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await openBrowser();
  });
  afterAll(() => browser.close());

  const open = (url) => openPage(browser, url);

  test('a person approves just the plan on screen, watches it run to done, and the page outlives a restart', async () => {
    const w = quickWorld({
      script: {
        ...honest('a'),
        'tester a': {
          ...honest('a')['tester a'],
          sh: 'echo thinking hard; while [ ! -e $OUT/go ]; do sleep 0.1; done',
        },
      },
    });
    const server = await dashboard(w);
    const { page, sees, press, errors } = await open(server.url);
    await page.getByRole('link', { name: 'Read and approve' }).press('Enter');
    await sees('Approving allows');
    const seen = await w.code();
    w.write({ [STORY]: task('a', '- packages: left-pad') });
    await sees('has changed since you opened it');
    expect([
      await page.getByRole('button', { name: 'Approve' }).isDisabled(),
      (await server.api('/goals/g/approve', { code: seen })).status,
    ]).toEqual([true, 409]);
    await press('Show it as it is now');
    await sees('left-pad');
    await press('Approve');
    await sees('No run is going');

    await page.evaluate('window.same = true');
    const run = w.run();
    await page.getByRole('link', { name: 'a/tester-1' }).click();
    await sees('thinking hard');
    w.write({ '../out/go': '' });
    await page.goBack();
    await sees('git merge pawl/g');
    expect([(await run).code, await page.evaluate('window.same')]).toEqual([0, true]);

    await server.stop();
    await sees('is not answering');
    await dashboard(w);
    await sees('can only read');
    await page.reload();
    await sees('git merge pawl/g');
    expect([(await server.api('/goals/g/revoke', {})).status, errors]).toEqual([403, []]);
  });

  test('every view is accessible and keeps text as text, a refusal opens on its line, and each decision is made', async () => {
    const w = await busyWorld();
    const { url, api } = await dashboard(w);
    const { page, sees, press, errors } = await open(url);
    await page.evaluate(readFileSync(join(TOOLS, 'axe-core/axe.min.js'), 'utf8'));
    const views = {
      '': 'should tidy keep',
      'goals/g': 'Critical path: merge → ship',
      'goals/g/plan': HOSTILE,
      'goals/g/tasks/merge': '<img src=x onerror=window.pwned=1> was added',
      'goals/g/tasks/merge/merge%2Fbuilder-1': 'eslint-disable',
      'goals/g/tasks/print': 'Lane south',
      'goals/g/tasks/parse': 'shot.png',
      'goals/g/review': 'Criterion 1 of 2',
      drift: 'claimed not implemented',
      lessons: 'Met by',
      ledger: 'The ledger holds',
    };
    for (const [at, [place, text]] of Object.entries(views).entries()) {
      await page.evaluate(`location.hash = '#/${place}'`);
      await sees(text);
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width: colorScheme === 'dark' ? 375 : 1200, height: 800 });
        const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
        expect(
          violations
            .filter(({ impact }) => /serious|critical/.test(impact))
            .map(({ id, nodes }) => `${place} ${id} ${nodes[0].html}`),
        ).toEqual([]);
        expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'), place).toBe(true);
      }
      if (at === 4)
        expect(await page.locator('.added:has-text("eslint-disable") + .finding').textContent()).toContain(
          'suppression',
        );
      if (at === 4) await page.locator('pre', { hasText: HOSTILE }).nth(1).waitFor({ state: 'attached' });
      if (at === 6)
        expect(await page.getByAltText('shot.png').evaluate((img) => img.decode().then(() => img.naturalWidth))).toBe(
          1,
        );
    }
    const { evidence } = await (await api('/goals/g/tasks/parse')).json();
    const { headers } = await api(
      `/goals/g/tasks/parse/artifacts/${evidence.artifacts.find(({ name }) => name === 'page.png').hash}`,
    );
    expect([headers.get('content-type'), headers.get('content-security-policy')]).toEqual([
      'application/octet-stream',
      "default-src 'none'; sandbox",
    ]);

    const before = (await w.events()).length;
    await page.evaluate("location.hash = '#/goals/g'");
    await page.getByLabel('Your answer for tidy').fill('Keep them');
    await press('Send');
    await sees('For the next attempt: Keep them');
    await press('Pause');
    await sees('Unpause');
    await page.getByRole('link', { name: 'Lessons' }).click();
    await press('Promote');
    await sees('Retire');
    await page.evaluate("location.hash = '#/goals/g/plan'");
    await sees('Changed since the approval');
    await press('Revoke');
    await press('Unpause');
    await sees('was revoked');
    expect((await w.events()).slice(before)).toMatchObject([
      { task: 'tidy' },
      { type: 'goal.paused' },
      { type: 'lesson.promoted' },
      { type: 'grant.revoked' },
      { type: 'goal.unpaused' },
    ]);
    expect([await page.evaluate('window.pwned'), errors]).toEqual([undefined, []]);
  });

  test('the demo shows itself', async () => {
    const demo = quickWorld().pawl('demo', '--ui', '--no-open');
    await until(() => /token=\S+\n/.test(demo.seen.stdout));
    const { page } = await open(/http\S+/.exec(demo.seen.stdout)[0]);
    await page.locator('.badge', { hasText: 'done' }).waitFor({ timeout: 150_000 });
    expect(await page.getByText('read-only').count()).toBe(1);
    await page.goto(page.url().replace(/#.*|$/, '#/goals/csv-export/tasks/quote'));
    const row = page.getByRole('row', { name: /Quotes a cell/ });
    expect(await row.innerText()).toMatch(/quotes a cell that needs it\s+proven\s+Basis: mutant.*\+ trim\(\)/s);
  });
});

test('a report hides a home folder that is a link, says what refused the goal, and is not written over a folder', async () => {
  const w = quickWorld({
    story: chore('a'),
    intake: 'done: [\'echo "$HOME"x $(realpath "$HOME")/y; false\']',
    config: { test: 'true' },
    script: CHORES,
  });
  w.sh('ln -s home ../link');
  w.env.HOME = `${w.dir}/link/`;
  expect((await w.approveAndRun()).json.state).toBe('refused');
  for (const format of ['html', 'markdown']) {
    const { stdout } = await w.pawl('report', '--format', format, '-o', '-');
    expect(stdout.replaceAll('&#126;', '~')).toContain('~/x ~/y');
    expect(stdout).not.toContain(w.dir);
  }
  const before = w.sh('ls');
  expect([await w.pawl('report', '-o', 'src'), w.sh('ls')]).toMatchObject([
    { code: 2, stderr: expect.stringContaining('src is a folder') },
    before,
  ]);
});

test('a report stands alone, and has no secret, home path or markup of an agent', async () => {
  const key = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
  const story =
    chore('a').replace('Write a', HOSTILE) + chore('b', '- check: echo $HOME/x $PWD $API_TOKEN; cat $HOME/key; false');
  const w = quickWorld({
    story,
    intake: ONCE,
    config: { test: 'true' },
    guards: {},
    env: { API_TOKEN: 'opensesame' },
    script: { builder: { sh: 'echo landed > $PAWL_TASK.txt' } },
  });
  w.write({ '../home/key': key });
  await w.approveAndRun();
  await w.pawl('report');
  const [html, markdown] = [w.read('pawl-g.html'), (await w.pawl('report', '--format', 'markdown')).stdout];
  expect(html).toMatch(/&lt;script>.*landed.*~\/x .*\[secret\]\n\[secret\]/s);
  expect(markdown).toMatch(/1 of 2 tasks landed[\s\S]*\| checks \|/);
  for (const text of [html, markdown])
    for (const unwanted of [key, 'opensesame', w.dir, '<script', '<img', 'http://'])
      expect(text).not.toContain(unwanted);
});
