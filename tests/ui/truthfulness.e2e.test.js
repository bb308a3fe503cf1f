// The dashboard says only what is so, decides only what the person did, and always leaves them a way on.
import { rmSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { dashboard, openPage } from '../support/dashboard.js';
import { postgres } from '../support/servers.js';
import { openBrowser } from '../support/tools.js';
import { CHORES, chore, INTAKE, lacks, nodeTest, ONCE, quickWorld, STORY, task, until } from '../support/world.js';

const LESSONS = '.pawl/lessons.md';
const chores = (options) =>
  quickWorld({ story: chore('a'), script: CHORES, ...options, config: { test: 'true', ...options?.config } });

describe.skipIf(lacks('browser'))('in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await openBrowser();
  });
  afterAll(() => browser.close());

  async function open(w, place) {
    const [server, context] = [await dashboard(w), await browser.newContext()];
    onTestFinished(() => context.close());
    return { server, context, ...(await openPage(context, `${server.url}#/${place}`)) };
  }

  test('a plan is shown in its waves, an edit is never swapped in unseen, and there is always a way on', async () => {
    const long = (name) => `the-same-long-prefix-${name}`;
    const w = quickWorld({ story: task(long('one')) + task(long('two'), `- after: ${long('one')}`) });
    const { page, sees, press, go, errors } = await open(w, 'goals/g');
    await sees('Wave 2');
    expect(await page.locator('.node .id').allTextContents()).toEqual(['…g-prefix-one', '…g-prefix-two']);

    await go('goals/g/plan');
    await sees('Approving allows');
    w.write({ [STORY]: '## a: Broken\n- kind: nonsense\n' });
    await sees('nonsense');
    w.write({ [STORY]: task('a') });
    await sees('has changed since you opened it');
    expect(await page.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);

    await press('Show it as it is now');
    await page.getByLabel('Autonomy').check();
    await press('Approve');
    await sees('awaiting the planner');
    await sees('pawl plan revise g');
    w.write({ [STORY]: '## a: Broken\n- kind: nonsense\n' });
    await sees('The plan cannot be read');
    await go('goals/g/plan');
    await press('Revoke');
    await sees('was revoked');
    expect(errors).toEqual([]);
  });

  test('what a plan newly allows has a moved file and a weaker kind, and no lowered budget', async () => {
    const w = quickWorld({ story: task('a') + task('b'), intake: 'budget: { minutes: 60, usd: 5 }' });
    await w.approve();
    w.write({
      [STORY]: task('a', '- kind: chore') + task('b').replace('src/b.js', 'src/b.js, src/a.js'),
      [INTAKE]: '---\nbudget: { minutes: 30, usd: 9 }\n---\n# The goal\n',
    });
    const { page, sees } = await open(w, 'goals/g/plan');
    await sees('Approving newly allows');
    expect(await page.locator('.needs dd code').allTextContents()).toEqual([
      'a was a feature, and is now a chore',
      '$9',
      'src/a.js, in b',
    ]);
  });

  test('every need and attempt can be reached, a message answers nothing unasked, and unsent text outlives a restart', async () => {
    const manual = Array.from({ length: 9 }, (_, n) => `## m${n}: Phone the bank\n- kind: manual\n\n`).join('');
    const w = chores({
      story: chore('a') + manual,
      script: { builder: { write: { 'PAWL_ASK.md': 'Question: which?' } } },
    });
    await w.approveAndRun();
    await openProject(w.root, w.env).ledger.transact('g', (_, append) => {
      for (let number = 1; number <= 125; number++) {
        const attempt = `reviewer-${number}`;
        append({
          type: 'attempt.started',
          goal: 'g',
          attempt,
          task: null,
          role: 'reviewer',
          number,
          host: 'command',
          terms: '',
          seal: '',
          prompt: '',
        });
        append({ type: 'attempt.ended', goal: 'g', attempt, outcome: 'broken', reason: 'The review of a wave' });
      }
    });
    const { page, sees, press, go, server, context } = await open(w, 'goals/g');
    await sees('Needs you (10)');
    expect((await page.getByText('Cost', { exact: true }).boundingBox()).y).toBeLessThan(300);
    await press('6 of 10 are not shown');
    await page.getByRole('button', { name: 'I have done this' }).last().click();
    await sees('No run is going');
    expect(await page.getByRole('button', { name: 'I have done this' }).count()).toBe(8);
    await press('Load the 6 earlier attempts');
    await sees('of 126 are not shown');
    await page.getByRole('link', { name: 'reviewer-125' }).click();
    await sees('The review of a wave');

    await go('goals/g');
    await page.getByLabel('Tell the next attempt').fill('Be brief');
    await page.getByRole('button', { name: 'Send' }).last().click();
    await sees('For the next attempt: Be brief');
    await press('Pause');
    await sees('g is paused');
    const { state, messages, tasks } = await w.status();
    expect([state, (await w.next()).route, messages, tasks[0].state]).toEqual([
      'paused',
      'wait',
      [{ text: 'Be brief' }],
      'waiting',
    ]);

    await page.getByLabel('Your answer for a').fill('Half a thought');
    await go('drift');
    await sees('Write a');
    await server.stop();
    await sees('is not answering');
    w.write({ 'TODO.md': '- [ ] Add `later`\n' });
    const again = await dashboard(w);
    await sees('Add later');
    const fresh = await openPage(context, `${again.url}#/goals/g`);
    expect(await fresh.page.getByLabel('Your answer for a').inputValue()).toBe('Half a thought');
  });

  test('live output stays where it is being read, and an attempt whose run was killed is not running', async () => {
    const sh = 'seq 300; while [ ! -e $OUT/more ]; do sleep 0.1; done; seq 301 600; sleep 60';
    const w = chores({ script: { builder: { sh } } });
    await w.approve();
    const run = w.run();
    await until(() => w.calls().length > 0);
    const { page, sees, press, go } = await open(w, 'goals/g/tasks/a');
    await sees('299');
    await sees('Bytes 0 to');
    const log = page.getByLabel('The agent log');
    await log.evaluate(
      (region) =>
        new Promise((done) => {
          region.addEventListener('scroll', done);
          region.scrollTo(0, 50);
        }),
    );
    w.write({ '../out/more': '' });
    await sees('of 2,292');
    expect(await log.evaluate((region) => region.scrollTop)).toBe(50);
    await press('Latest');
    await sees('599');

    run.child.kill('SIGKILL');
    await run;
    await sees('cut off');
    await page.getByText('Test results').click();
    await sees('No tests');
    await go('goals');
    await sees('The last run ended in the middle of an attempt');
    await sees('Needs you');
  });

  test('a diff names each file as it is, says what it left out, and a log that is gone says so', async () => {
    const write = {
      'src/café.js': '// eslint-disable-next-line\nexport const a = 1;\n',
      'src/big.txt': 'a line of text\n'.repeat(30_000),
      'src/long.txt': 'x\n'.repeat(1600),
    };
    const script = { builder: { write, sh: 'printf "\\0\\1" > src/icon.bin; chmod +x src/old.js' } };
    const w = chores({
      story: '## a: Write\n- kind: chore\n- files: src/**\n- allow: suppression\n',
      script,
      intake: ONCE,
    });
    expect((await w.approveAndRun()).code).toBe(0);
    rmSync(`${w.root}/.git/pawl/logs`, { recursive: true });
    const { page, sees, press, go } = await open(w, 'goals/g/tasks/a');
    for (const text of ['Left out: src/big.txt', 'A binary file was added.', 'It is now executable.']) await sees(text);
    expect(await page.locator('figure:has-text("src/café.js") .added + .finding').textContent()).toContain(
      'suppression',
    );
    await press('Show the other 102 lines');
    const patch = await page
      .getByRole('link', { name: 'Download the whole patch' })
      .evaluate(({ href }) => fetch(href).then((reply) => reply.text()));
    expect(patch.length).toBeGreaterThan(450_000);
    await page.getByText("The agent's output").click();
    await sees('This log has been removed');
    await go('goals/g');
    await sees('the planner turns this into new tasks');
    expect((await w.pawl('report', '-o', '-')).stdout).toMatch(/Left out: src\/big\.txt.*git show/s);
  });

  test('a lesson is promoted as it is on disk or as it was edited, and never empty', async () => {
    const w = chores();
    const lesson = (advice) =>
      `# Lessons\n\n## scope-1: Stay inside\n- files: src/**\n- promoted: 2026-01-01\n\n${advice}\n`;
    w.write({ [LESSONS]: lesson('Old advice') });
    const { page, sees, press, server } = await open(w, 'lessons');
    await sees('Old advice');
    w.write({ [LESSONS]: lesson('New advice\nFiles: keep them small') });
    await press('Retire');
    await press('Promote');
    await sees('Retire');
    expect(w.read(LESSONS)).toContain('\n\nNew advice\nFiles: keep them small\n');

    await press('Retire');
    await page.getByLabel('The advice of').fill(' ');
    expect([
      await page.getByRole('button', { name: 'Promote' }).isDisabled(),
      (await server.api('/lessons/scope-1', { promote: true, advice: '' })).status,
    ]).toEqual([true, 400]);
    await page.getByLabel('The advice of').fill('words: are cheap');
    w.write({ [LESSONS]: w.read(LESSONS).replace('New', 'Newer') });
    await press('Promote');
    await sees('since you began to edit it');
    await press('Discard my edit');
    await until(() => w.read(LESSONS).includes('Newer'));
    await server.api('/lessons/scope-1', { promote: true, advice: 'words: are cheap' });
    await sees('words: are cheap');
  });

  test.skipIf(lacks('postgres'))(
    'on a PostgreSQL ledger, a goal is approved, run and reviewed criterion by criterion',
    async () => {
      const database = await postgres();
      onTestFinished(() => database.close());
      const tests = nodeTest(
        "import { half, sign } from '../src/a.js';",
        ['sign is 1', 'assert.equal(sign(4), 1); assert.equal(sign(0), 0)'],
        ['half halves', 'assert.equal(half(8), 4)'],
      );
      const code =
        'export function sign(n) {\n  if (n > 0) {\n    return 1;\n  }\n  return n;\n}\n\nexport const half = (n) => n / 2;\n';
      const w = quickWorld({
        story:
          '## a: Add sums\n- files: src/a.js\n- tests: test/a.test.js\n\n1. `sign(4)` is `1`.\n2. `half(8)` is `4`.\n',
        script: { tester: { write: { 'test/a.test.js': tests } }, builder: { write: { 'src/a.js': code } } },
        config: { ledger: 'postgres' },
        env: { PAWL_DATABASE_URL: await database.database() },
      });
      const { page, sees, press, go } = await open(w, 'goals/g/plan');
      await press('Approve');
      await sees('No run is going');
      expect((await w.run()).code).toBe(0);
      await page.getByRole('link', { name: 'Review what has landed' }).click();
      await sees('The changed code that they call');
      const shown = () => page.locator('.columns').innerText();
      expect(await shown()).toMatch(/^(?!.*half).*sign is 1.*▸ +return 1/s);
      await page.getByRole('link', { name: 'Next' }).click();
      await sees('That was the last criterion');
      await sees('half halves');
      await go('ledger');
      await sees('The ledger holds');
    },
  );
});
