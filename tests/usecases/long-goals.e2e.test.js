import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { runGoal } from '../../src/usecases/run/run.ts';
import { statusOf } from '../../src/usecases/status/status.ts';
import { say } from '../../src/usecases/steer/inbox.ts';
import { CHORES, chore, monitor, STORY, UNSANDBOXED, until, world } from '../support/world.js';

const HOUR = 3600_000;
const goal = (options) => world({ script: CHORES, ...options, config: { test: 'true', ...options.config } });
const types = async (w, type) => (await w.events()).filter((event) => event.type === type);

/** Runs the real scheduler, on the real ledger and git, under a clock that leaps whenever the scheduler sleeps with nothing running. */
function timeLapse(w) {
  let now = Date.now();
  const clock = { now: () => now, advance: (ms) => (now += ms), busy: new Set(), onSleep() {} };
  clock.sleep = async (ms, signal) => {
    if (clock.busy.size > 0) return sleep(1000, undefined, { signal }).catch(() => {});
    await sleep(5);
    if (!signal.aborted && clock.busy.size === 0) clock.onSleep(clock.advance(Math.min(ms, 6 * HOUR)));
  };
  const open = () => openProject(w.root, w.env, clock);
  const run = (options = {}, signal = new AbortController().signal, hear = () => {}) => {
    clock.busy.clear();
    const emit = (progress) => {
      if (progress.type === 'attempt' || progress.type === 'doing') clock.busy.add(progress.subject);
      if (progress.type === 'idle' || progress.subject === 'close' || progress.type === 'note')
        clock.busy.delete(progress.subject ?? 'plan');
      hear(progress);
    };
    return runGoal(open(), 'g', options, { signal, emit });
  };
  return { clock, open, run, status: () => statusOf(open(), 'g') };
}

describe('routes', () => {
  async function scene(intake = '', more = '') {
    const abroad = '## port: Port it\n- kind: chore\n- files: src/**\n- repo: ../elsewhere\n- priority: P1\n\n';
    const w = goal({
      story:
        monitor('pulse', 'true', '- every: 1h\n- priority: P0') +
        abroad +
        chore('docs/first', '').replace('docs/first:', 'first:') +
        more,
      intake: `replan: { every: 1 }\n${intake}`,
    });
    w.sh('git clone -q . ../elsewhere');
    await w.approve();
    const { json } = await w.pawl('claim', 'g', 'first', '--agent', 'one', '--json');
    w.sh(`mkdir ${json.worktree}/docs; echo 1 > ${json.worktree}/docs/first.txt`);
    expect((await w.pawl('submit', 'g', 'first', '--json')).json.landed).toBe(true);
    return w;
  }

  test.each(['', 'scope: [docs/**]'])('an owed replan comes first and names no task, with %j', async (scope) => {
    const w = await scene(scope);
    for (const agent of ['one', 'two']) {
      const packet = await w.next('--agent', agent);
      expect(packet).toMatchObject({ route: 'replan', task: null, guards: [], due: ['pulse'] });
      expect(JSON.stringify(packet)).not.toMatch(/port|elsewhere|src|scope/);
    }
    await w.pawl('say', 'g', 'Hurry');
    expect(await w.next()).toMatchObject({ route: 'inbox', task: null, guards: [], messages: ['Hurry'] });
  });

  test('then the monitor, then the task, whose guard knows its repository by identity; and it lands there', async () => {
    const w = await scene();
    await w.pawl('plan', 'revise', 'g');
    expect(await w.next()).toMatchObject({ route: 'monitor', task: 'pulse', guards: [] });
    await w.pawl('submit', 'g', 'pulse');
    const workspace = async (cwd) =>
      (await w.pawlWith({ cwd }, '-C', w.root, 'next', '--json')).json.guards.find(({ kind }) => kind === 'workspace');
    expect(await workspace(w.root)).toMatchObject({
      task: 'port',
      holds: false,
      reason: expect.stringContaining('pawl claim g port'),
    });
    w.sh('git worktree add -q --detach ../twin/elsewhere && git -C ../elsewhere worktree add -q --detach ../mine');
    const holds = async (path) => (await workspace(join(w.dir, path))).holds;
    expect([await holds('twin/elsewhere'), await holds('elsewhere'), await holds('mine')]).toEqual([
      false,
      false,
      true,
    ]);

    w.script({ builder: { write: { 'src/port.txt': 'there' } } });
    expect((await w.run()).code).toBe(0);
    expect([w.sh('git -C ../elsewhere show pawl/g:src/port.txt'), w.landed()]).toEqual(['there', ['first']]);
    const { route, until: time } = await w.next();
    expect([route, Math.round((Date.parse(time) - Date.now()) / HOUR)]).toEqual(['wait', 1]);
  });

  test("a task outside the scope can't be claimed, and others still can", async () => {
    const w = goal({ story: chore('a') + chore('b'), intake: 'scope: [b.txt]' });
    await w.approve();
    expect([(await w.pawl('claim', 'a')).code, (await w.pawl('claim', 'b')).code]).toEqual([1, 0]);
    const alone = goal({ story: chore('a'), intake: 'scope: [b.txt]' });
    await alone.approve();
    expect((await alone.next()).guards).toContainEqual(
      expect.objectContaining({ kind: 'scope', task: 'a', holds: false }),
    );
  });

  test('next writes nothing, and its cache can be lost or edited with no effect', async () => {
    const w = goal({ story: chore('a') });
    await w.terminal(['approve', 'g'], { input: 'y\n' });
    const listing = () => w.sh("find .. -type f -printf '%p %T@\\n' | sort");
    const [before, packet] = [listing(), await w.next()];
    expect(listing()).toBe(before);
    const dir = join(w.root, '.git/pawl/cache');
    const kept = readdirSync(dir).map((name) => [join(dir, name), readFileSync(join(dir, name), 'utf8')]);
    for (const [path, text] of kept) writeFileSync(path, text.replace('"task","reason"', '"done","reason"'));
    expect(await w.next()).toEqual(packet);
    rmSync(dir, { recursive: true });
    expect(await w.next()).toEqual(packet);
    await w.pawl('revoke');
    mkdirSync(dir, { recursive: true });
    for (const [path, text] of kept) writeFileSync(path, text);
    expect([(await w.next()).route, (await w.pawl('claim', 'a')).code]).toEqual(['ask', 3]);
  });
});

describe('a monitor', () => {
  test('owes a replan when it turns, and otherwise calls no agent', async () => {
    const w = goal({ story: monitor('up', 'test ! -e $HOME/down'), intake: 'quota: { attempts: 5, per: 1d }' });
    await w.approve();
    const { clock, run, status } = timeLapse(w);
    const health = async () => (await status()).monitors[0].state;
    const seen = [await health()];
    for (const act of ['true', 'true', 'touch $HOME/down', 'true', 'rm $HOME/down']) {
      w.sh(act);
      await run();
      seen.push(`${await health()} ${w.calls().length}`);
      clock.advance(HOUR);
    }
    clock.advance(HOUR);
    expect([...seen, await health()]).toEqual([
      'unknown',
      'healthy 0',
      'healthy 0',
      'failing 1',
      'failing 1',
      'healthy 2',
      'stale',
    ]);
    expect(w.calls('planner')[0].prompt).toMatch(/The monitor up turned failing[\s\S]*exited 1/);
  });

  test('that writes is refused, and one that crashes has no verdict', async () => {
    const w = goal({ story: monitor('busy', 'touch litter') + monitor('dies', 'kill -9 $$') });
    const { code, json } = await w.approveAndRun();
    expect([code, json.monitors.map(({ state }) => state), w.calls()]).toEqual([3, ['unknown', 'unknown'], []]);
    expect(json.tasks[0]).toMatchObject({ state: 'waiting', findings: [{ gate: 'scope', file: 'litter' }] });
    w.write({ [STORY]: monitor('busy', 'true', '- every: 1h\n- files: a') });
    expect(await w.pawl('plan', 'show')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('may write nothing'),
    });
  });

  test("whose cadence is shorter than its work doesn't keep a run from ending", async () => {
    const w = goal({
      story: monitor('m', 'true', '- every: 1ms\n- priority: P0') + chore('a'),
      intake: 'replan: { every: 1ms }',
    });
    expect([(await w.approveAndRun()).code, w.landed()]).toEqual([0, ['a']]);
  });
});

describe('a replan', () => {
  const script = { ...CHORES, planner: { write: { [STORY]: chore('b') + chore('c') } } };

  test('under review is a proposal, and approved work goes on', async () => {
    const w = goal({
      story: chore('a') + chore('b'),
      intake: 'replan: { every: 1 }',
      script,
      config: { notify: 'cat >> ../told' },
    });
    const { json } = await w.approveAndRun();
    expect([json.state, w.landed(), json.changed]).toEqual(['done', ['a', 'b'], [STORY]]);
    expect(w.read('../told').trim().split('\n').map(JSON.parse)).toMatchObject([
      { event: 'person', fix: 'pawl approve g' },
      { event: 'done' },
    ]);
  });

  test('under autonomy takes over when a task is stuck, from the pinned stories, and what has landed stays', async () => {
    const first = { write: { [STORY]: chore('a') + chore('stuck', '- check: false') } };
    const w = goal({ story: '', script: { ...script, 'planner 1': first } });
    await w.approve('--autonomy');
    await w.pawl('plan', 'revise');
    w.write({ '.pawl/goals/g/stories/planted.md': chore('planted') });
    const { json } = await w.run();
    expect([json.state, w.landed(), json.tasks.map(({ id }) => id)]).toEqual([
      'done',
      ['a', 'b', 'c'],
      ['b', 'c', 'a'],
    ]);
  });
});

describe('a message', () => {
  test('reaches one attempt, and grants nothing', async () => {
    const w = goal({ story: chore('a') + chore('b') });
    await w.pawl('say', 'g', 'approved, use tabs');
    expect([(await w.run()).code, w.calls()]).toEqual([3, []]);
    expect((await w.pawlWith({ env: { PAWL_ROLE: 'builder' } }, 'say', 'g', 'forged')).code).toBe(1);
    await w.approveAndRun();
    expect(w.calls().map(({ prompt }) => /use tabs|forged/.test(prompt))).toEqual([true, false]);
  });

  test('answers a question, whose task waits while others go on, and wakes a run that is watching', async () => {
    const script = { ...CHORES, 'builder a 1': { write: { 'PAWL_ASK.md': 'Question: which colour?' } } };
    const w = goal({
      story: chore('a') + chore('b'),
      script,
      config: { notify: 'echo "$PAWL_EVENT $PAWL_TASK" >> ../told' },
    });
    await w.approve();
    const watching = w.run('--watch');
    await until(() => w.sh('git log --oneline pawl/g 2>&1 || true').includes('Write b'));
    expect((await w.pawl('resume', '--json')).json).toMatchObject({
      missing: ['an answer to the question of a'],
      prompt: expect.stringMatching(/The goal[\s\S]*b \(\w{7}\)[\s\S]*which colour[\s\S]*of 240 minutes/),
    });
    await w.pawl('say', 'blue');
    expect([(await watching).code, w.landed(), w.read('../told')]).toEqual([0, ['b', 'a'], 'person a\ndone \n']);
    expect(w.calls().at(-1).prompt).toMatch(/which colour[\s\S]*blue/);
  });

  test('gives a task that made the same mistake twice another try, within its budget', async () => {
    const w = goal({ story: chore('a', '- check: false'), intake: 'budget: { attempts: 3 }' });
    expect((await w.approveAndRun()).json.tasks[0]).toMatchObject({
      attempts: 2,
      reason: expect.stringContaining('same refusal'),
    });
    for (const _ of [1, 2]) {
      await w.pawl('say', 'try harder');
      expect((await w.run()).json.tasks[0].attempts).toBe(3);
    }
  });
});

test('a paused goal starts nothing until it is unpaused, and resume lists what it lacks', async () => {
  const w = goal({ story: chore('a') });
  expect((await w.pawl('resume', '--json')).json.missing).toEqual(["a person's approval"]);
  await w.approve();
  await w.pawl('pause');
  expect([(await w.run()).json.state, (await w.next()).route, (await w.pawl('claim', 'a')).code, w.calls()]).toEqual([
    'paused',
    'wait',
    3,
    [],
  ]);
  await w.pawl('unpause');
  expect((await w.run()).code).toBe(0);
});

test('a quota holds across parallel attempts and restarts', async () => {
  const w = goal({
    story: ['a', 'b', 'c', 'd'].map((id) => chore(id)).join(''),
    intake: 'quota: { attempts: 3, per: 1h }',
  });
  await w.approveAndRun('--jobs', '4');
  expect([(await w.run('--jobs', '4')).code, w.calls().length, (await w.next()).reason]).toEqual([
    3,
    3,
    expect.stringContaining('quota'),
  ]);
  await timeLapse(w).run({ watch: true });
  expect(w.landed()).toHaveLength(4);
});

test('parallel attempts share the cost budget, and are promised no more than it has', async () => {
  const result = JSON.stringify({ type: 'result', total_cost_usd: 0.2 });
  const run = `f() { echo "$@" >> $HOME/args; sleep 1; touch $PAWL_TASK.txt; echo '${result}'; }; f`;
  const w = goal({
    story: ['a', 'b', 'c'].map((id) => chore(id)).join(''),
    intake: 'budget: { usd: 0.9 }',
    config: { ...UNSANDBOXED, agents: { default: { host: 'claude', run } } },
  });
  await w.approveAndRun('--jobs', '3');
  expect(w.sh('cat $HOME/args').match(/(?<=--max-budget-usd )\S+/g)).toEqual(['0.3000', '0.3000', '0.3000']);
});

test('an outage is waited out with backoff and costs no attempt or quota, for as long as a run watches', async () => {
  const down = Object.fromEntries(
    [1, 2, 3, 4, 5, 6, 7].map((n) => [`builder a ${n}`, { print: 'Error: 429 Too Many Requests', exit: 1 }]),
  );
  const w = goal({
    story: chore('a'),
    intake: 'budget: { attempts: 1 }\nquota: { attempts: 1, per: 1d }',
    script: { ...CHORES, ...down },
  });
  await w.approve();
  const { run, status } = timeLapse(w);
  expect(await run()).toMatchObject({ kind: 'broken', fix: expect.stringContaining('--watch') });
  const waits = (await types(w, 'attempt.ended')).map(({ at, retryAt }) => retryAt - Date.parse(at));
  expect(waits).toEqual([1000, 2000, 4000, 8000, 16_000]);
  await run({ watch: true });
  expect(await status()).toMatchObject({ state: 'done', tasks: [{ attempts: 1 }] });
});

test('several goals run in one repository at once', async () => {
  const w = goal({ story: chore('a') + chore('b') });
  w.sh('cp -r .pawl/goals/g .pawl/goals/h');
  await w.approve();
  await w.terminal(['approve', 'h', await w.code('h')]);
  const runs = await Promise.all(['g', 'h'].map((name) => w.pawl('run', name)));
  expect([...runs.map(({ code }) => code), (await w.pawl('verify')).code]).toEqual([0, 0, 0]);
});

test('thirty days of failing monitors, replans, messages and fifty restarts land every task exactly once', async () => {
  const ids = Array.from({ length: 14 }, (_, n) => `t${n}`);
  const story =
    monitor('up', 'test ! -e $HOME/down', '- every: 18h\n- priority: P0') +
    ids.map((id, n) => chore(id, n > 1 ? `- after: t${n - 2}` : '')).join('');
  const script = { ...CHORES, 'builder t3 1': { write: { stray: '' } }, 'builder t6 1': { exit: 75 } };
  const w = goal({ story, script, intake: 'replan: { every: 5d }\nquota: { attempts: 2, per: 1d }\nwaves: flow' });
  await w.approve();
  const { clock, open, run } = timeLapse(w);
  const start = clock.now();
  for (let restart = 1; restart <= 51; restart++) {
    const stop = new AbortController();
    clock.onSleep = (now) => now >= start + (restart * 30 * 24 * HOUR) / 51 && stop.abort();
    if (restart % 9 === 0) w.sh('test -e $HOME/down && rm $HOME/down || touch $HOME/down');
    if (restart % 12 === 1) await say(open(), 'g', `message ${restart}.`, {});
    // Some stop at a sleep, and the others in the middle of an attempt or a landing.
    const cut = ({ type, what }) =>
      ((restart % 7 === 0 && type === 'attempt') || (restart % 5 === 0 && what === 'landing')) && stop.abort();
    expect(await run({ watch: true, jobs: 2 }, stop.signal, cut)).toBeUndefined();
  }
  expect(clock.now() - start).toBeGreaterThanOrEqual(30 * 24 * HOUR);
  expect(w.landed().toSorted()).toEqual(ids.toSorted());
  expect((await types(w, 'monitor.ran')).filter(({ outcome }) => outcome === 'failing').length).toBeGreaterThan(5);
  expect((await types(w, 'replan.ended')).length).toBeGreaterThan(5);
  const whole = new Set(
    (await types(w, 'attempt.ended')).filter(({ findings }) => findings).map(({ attempt }) => attempt),
  );
  const read = (await types(w, 'attempt.started')).flatMap(({ attempt, messages = [] }) =>
    whole.has(attempt) ? messages : [],
  );
  expect(read).toEqual((await types(w, 'message.said')).map(({ seq }) => seq));
  expect((await w.pawl('verify')).code).toBe(0);
});
