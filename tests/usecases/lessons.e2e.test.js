import { describe, expect, test } from 'vitest';
import { classify } from '../../src/core/families.ts';
import { fitting } from '../../src/session/lessons/fit.ts';
import { CHORES, chore, codeFor, honest, ONCE, quickWorld, STORY, task, UNSANDBOXED } from '../support/world.js';

const LESSONS = '.pawl/lessons.md';
const memory = async (w) => (await w.pawl('lessons', '--json')).json;
const job = (id, title, file, check = 'true') =>
  `## ${id}: ${title}\n- kind: chore\n- files: ${file}\n- check: ${check}\n\n`;
const WRITES = {
  builder: {
    sh: 'mkdir -p src/$(dirname $(echo $PAWL_TASK | tr - /)); echo $PAWL_ATTEMPT > src/$(echo $PAWL_TASK | tr - /).txt',
  },
};

test('a fingerprint ignores paths, numbers and times, and not what is missing', () => {
  const print = (text) => classify(text).fingerprint;
  expect(print("12:01:02 Error: Cannot find module './a.js' from /x/y.js:3")).toBe(
    print("9:15:59 Error: Cannot find module '../b/c.js' from /tmp/z.js:41"),
  );
  expect(print("No module named 'yaml'")).not.toBe(print("No module named 'toml'"));
});

test('a failure that recurs is proposed, and once a person promotes it reaches the next fitting prompt and no other', async () => {
  const busy = (port) => `echo "Error: listen EADDRINUSE: address already in use :::${port}"; false`;
  const first = job('api-users', 'Serve users over HTTP', 'src/api/users.txt', busy(3000));
  const w = quickWorld({ config: { test: 'true' }, story: first, script: WRITES });
  await w.approveAndRun();
  expect(await memory(w)).toMatchObject({ lessons: [], failures: [{ family: 'port-in-use', count: 3, tasks: 1 }] });
  w.write({ [STORY]: w.read(STORY) + job('api-orders', 'Serve orders over HTTP', 'src/api/orders.txt', busy(8080)) });
  await w.approveAndRun();
  const [lesson] = (await memory(w)).lessons;
  expect([lesson.status, lesson.occurrences.length, w.exists(LESSONS)]).toEqual(['proposed', 6, false]);

  expect((await w.pawl('lessons', 'promote', lesson.id)).code).toBe(3);
  expect((await w.terminal(['lessons', 'promote', lesson.id], { env: { CLAUDECODE: '1' } })).code).toBe(3);
  w.write({
    [STORY]:
      job('api-carts', 'List carts', 'src/api/carts.txt') +
      job('health', 'Serve health over HTTP', 'src/health.txt') +
      job('colours', 'Pick colours', 'src/colours.txt'),
  });
  expect((await w.terminal(['lessons', 'promote', 'port-in-use', '--advice', 'Use freePort().'])).code).toBe(0);
  await w.approve();
  w.write({ [LESSONS]: w.read(LESSONS).replace('freePort', 'unpinned') });
  await w.run();
  expect(
    w
      .calls()
      .filter(({ prompt }) => prompt.includes('Use freePort().'))
      .map((call) => call.task),
  ).toEqual(['api-carts', 'health']);
  expect((await memory(w)).lessons).toMatchObject([{ status: 'promoted', before: 6, after: 0, attemptsAfter: 3 }]);

  await w.terminal(['lessons', 'retire', lesson.id]);
  w.write({ [STORY]: job('api-more', 'Serve more over HTTP', 'src/api/more.txt') });
  await w.approveAndRun();
  expect([w.calls().at(-1).prompt.includes('Lessons'), (await memory(w)).lessons[0].status]).toEqual([
    false,
    'retired',
  ]);
});

test("a gate's refusals are one failure whatever file they name", async () => {
  const w = quickWorld({
    config: { test: 'true' },
    story: chore('a') + chore('b') + chore('c'),
    intake: ONCE,
    script: { builder: { sh: 'touch $PAWL_TASK.txt stray$PAWL_TASK' } },
  });
  await w.approveAndRun();
  expect(await memory(w)).toMatchObject({
    failures: [{ family: 'scope', count: 3, tasks: 3 }],
    lessons: [{ status: 'proposed', files: ['*.txt'] }],
  });
});

test('lessons in a prompt keep under their cap', () => {
  const lessons = Array.from({ length: 30 }, (_, n) => ({
    id: `l${n}`,
    title: 'T',
    advice: 'x'.repeat(n ? 300 : 9000),
    files: ['src'],
    words: [],
  }));
  const sizes = fitting(lessons, { title: '', prose: '', files: ['src/a.js'] }).map(({ advice }) => advice.length);
  expect(sizes).toEqual([1000, 300, 300, 300]);
});

test('an unknown failure stays unknown after a relabel, which takes a person and a measured decider', async () => {
  const w = quickWorld({
    config: { test: 'true' },
    story: chore('a', '- check: echo the moon is wrong; false'),
    intake: ONCE,
    script: CHORES,
  });
  await w.approveAndRun();
  w.write({ 'label.sh': 'echo network', 'cases.csv': 'input,label\nx,network\ny,lint\n' });
  const relabel = ['lessons', 'relabel', '--decider', 'sh label.sh'];
  expect((await w.terminal(relabel)).code).toBe(1);
  await w.pawl('eval', 'decider', 'cases.csv', '--', 'sh', 'label.sh');
  expect([(await w.pawl(...relabel)).code, (await w.terminal(relabel)).code]).toEqual([3, 0]);
  expect((await memory(w)).failures).toMatchObject([
    { family: 'unknown', count: 1, advisory: { label: 'network', accuracy: 0.5 } },
  ]);
  w.write({ 'label.sh': 'echo lint' });
  expect((await w.terminal(relabel)).code).toBe(1);
});

describe('lanes', () => {
  function race(script, reviewer = 'judge') {
    const w = quickWorld({
      story: task('a', '- lanes: north, south, west'),
      intake: ONCE,
      script: { ...honest('a'), ...script },
    });
    const of = (family) => ({ ...w.agent, family });
    w.configure({
      // One lane's code remembers its earlier runs in the home folder.
      ...UNSANDBOXED,
      flaky: { repeats: 0 },
      agents: { default: w.agent, north: of('one'), south: of('two'), west: of('two'), reviewer: of(reviewer) },
    });
    return w;
  }
  const lanes = {
    // It passes the gates' one run, and fails from then on.
    'builder a north': {
      write: {
        'src/a.js':
          "import fs from 'node:fs';\nconst mark = `${process.env.HOME}/ran`;\nconst step = fs.existsSync(mark) ? 2 : 1;\nfs.writeFileSync(mark, '');\nexport const a = (n) => n + step;\n",
      },
    },
    'builder a south': { write: codeFor('a') },
    'builder a west': { write: { ...codeFor('a'), stray: '' } },
  };
  const PICK = `const [, ...all] = require('fs').readFileSync(process.env.OUT + '/calls.jsonl', 'utf8').trim().split('\\n').at(-1).split('# Candidate ');
    console.log(JSON.stringify({ approve: true, choice: (all.find((one) => one.includes('step')) ?? all[0])[0] }));`;

  test('a flaky winner loses to a steady runner-up, and only unnamed candidates that cleared the gates are compared', async () => {
    const w = race({ ...lanes, reviewer: { sh: 'node $OUT/pick.cjs' } });
    w.write({ '../out/pick.cjs': PICK });
    const { code, json } = await w.approveAndRun();
    expect([code, `${w.git('show', 'pawl/g:src/a.js')}\n`]).toEqual([0, codeFor('a')['src/a.js']]);
    const { metric, lanes: rows } = json.tasks[0].selection;
    expect([metric, rows.map(({ outcome }) => outcome), w.sh(`cat ${rows[2].diff}`).includes('stray')]).toEqual([
      'pass@3',
      ['did not repeat', 'won', 'refused'],
      true,
    ]);
    const shown = w.calls('reviewer').map(({ prompt }) => prompt);
    expect([
      shown.map((prompt) => prompt.match(/# Candidate/g).length),
      /north|south|stray/.test(shown.join()),
    ]).toEqual([[2, 1], false]);
    expect(new Set(w.calls('builder').map(({ cwd }) => cwd)).size).toBe(3);

    const { stats } = (await w.pawl('status', '--stats', '--json')).json;
    expect(stats.find(({ agent }) => agent === 'south')).toMatchObject({
      landed: 1,
      firstAttemptPassRate: 1,
      secondsPerLanded: expect.any(Number),
    });
    expect(stats.find(({ agent }) => agent === 'west')).toMatchObject({
      landed: 0,
      firstAttemptPassRate: 0,
      refusals: { scope: 1 },
    });
  });

  test('the reviewer may choose none', async () => {
    const w = race({ ...lanes, reviewer: { print: '{"approve": false, "reason": "Neither."}' } });
    expect([(await w.approveAndRun()).json.tasks[0].findings, w.landed()]).toMatchObject([[{ gate: 'review' }], []]);
  });

  test.each([
    ['two', 'same family'],
    [undefined, 'is not known'],
  ])('a reviewer of the family %s is refused before anything is spent', async (family, cause) => {
    const w = race(lanes, family ?? null);
    const { code, out } = await w.terminal(['approve', 'g']);
    expect([code, out, w.calls()]).toEqual([2, expect.stringContaining(cause), []]);
  });

  test("every lane's cost counts", async () => {
    const lane = { host: 'claude', run: `touch a.txt; echo '{"type":"result","total_cost_usd":0.25}' #` };
    const w = quickWorld({ story: chore('a', '- lanes: x, y'), script: { reviewer: { print: '{"approve": true}' } } });
    w.configure({
      test: 'true',
      agents: { default: w.agent, x: lane, y: lane, reviewer: { ...w.agent, family: 'local' } },
    });
    expect((await w.approveAndRun()).json).toMatchObject({ state: 'done', spent: { usd: 0.5 } });
  });
});

test('any task may ask for repeats, and all must pass', async () => {
  const story = chore('a', '- repeat: 3\n- check: echo >> $HOME/runs; test $(wc -l < $HOME/runs) -ne 4');
  const { json } = await quickWorld({
    config: { ...UNSANDBOXED, test: 'true' },
    story,
    intake: ONCE,
    script: CHORES,
  }).approveAndRun();
  expect(json.tasks[0].findings).toMatchObject([{ gate: 'flaky', message: expect.stringContaining('repeat 3 of 3') }]);
});
