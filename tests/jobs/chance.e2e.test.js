// Which tests run, and whose fault it is when an old one fails.
import { describe, expect, test } from 'vitest';
import { freePort } from '../support/servers.js';
import {
  BASE,
  blockers,
  codeFor,
  FEW_PROBES,
  honest,
  nodeTest,
  ONCE,
  task,
  testsFor,
  UNSANDBOXED,
  world,
} from '../support/world.js';

const QUICK = { ...UNSANDBOXED, ...FEW_PROBES };
const importOld = "import { double } from '../src/old.js';\nimport fs from 'node:fs';";
const BREAKS_OLD = {
  story: '## a: Tidy\n- kind: refactor\n- files: src/old.js\n',
  script: { builder: { write: { 'src/old.js': 'export const double = (n) => n;\n' } } },
};

/** An old test that notes each of its runs in the home folder, and fails on some of them. */
const counted = (...failsOn) => ({
  ...BASE,
  'test/old.test.js': nodeTest(importOld, [
    'doubles',
    `const file = process.env.HOME + '/runs';\n  fs.appendFileSync(file, 'x');\n  assert.ok(![${failsOn}].includes(fs.statSync(file).size));\n  assert.equal(double(2), 4)`,
  ]),
});

test('an unrelated test runs once for the base and once for each landing, across runs, and each task gets its probes', async () => {
  const w = world({ files: counted(), config: UNSANDBOXED, script: honest('a', 'b') });
  await w.approveAndRun();
  w.write({ '.pawl/goals/g/stories/t.md': task('b') });
  expect([(await w.approveAndRun()).code, w.read('../home/runs')]).toEqual([0, 'xxx']);
  const { mutation, experiments } = JSON.parse(w.git('notes', '--ref', 'pawl', 'show', 'pawl/g')).predicate;
  expect([mutation.tried, experiments.map(({ change }) => change)]).toEqual([2, ['nothing', 'argument']]);
});

test("an old test that fails by chance is no proof that the tester's tests fail", async () => {
  const files = counted(2, 3, 4, 5);
  const idle = {
    'test/old.test.js': `${files['test/old.test.js']}test('a is added', () => assert.equal(double(1), 2));\n`,
  };
  const story = task('a').replace('test/a.test.js', 'test/*');
  const w = world({
    files,
    story,
    intake: ONCE,
    config: QUICK,
    script: { tester: { write: idle }, builder: { write: codeFor('a') } },
  });
  expect([blockers((await w.approveAndRun()).json), w.calls('builder')]).toEqual([['red'], []]);
});

describe('a test that fails at the baseline still guards its code', () => {
  test('if it fails by chance', async () => {
    const { json, stderr } = await world({
      files: counted(1),
      intake: ONCE,
      config: QUICK,
      ...BREAKS_OLD,
    }).approveAndRun();
    expect([blockers(json), json.failingBefore, stderr]).toEqual([
      ['green'],
      [],
      expect.stringContaining('It is flaky'),
    ]);
  });

  test('if it wants an ignored file, which is named though the failure does not name it', async () => {
    const body = "assert.equal(double(fs.existsSync('rate.local') ? 2 : 0), 4)";
    const files = { ...BASE, 'test/old.test.js': nodeTest(importOld, ['doubles', body]) };
    const w = world({ files, intake: ONCE, config: QUICK, ...BREAKS_OLD });
    w.write({ 'other.local': '', 'rate.local': '' });
    const { code, json } = await w.approveAndRun();
    expect([code, w.calls(), json.reason]).toEqual([4, [], expect.stringContaining('for want of rate.local, which')]);
    w.write({ '.worktreeinclude': 'rate.local\n' });
    expect(blockers((await w.run()).json)).toEqual(['green']);
  });
});

test('an old test that starts to fail with or without the change is not charged to the builder', async () => {
  const files = {
    ...BASE,
    'test/up.test.js': nodeTest(importOld, ['is up', "assert.ok(!fs.existsSync(process.env.HOME + '/down'))"]),
  };
  const script = { tester: { write: testsFor('a') }, builder: { write: codeFor('a'), sh: 'touch $HOME/down' } };
  const { code, json } = await world({ files, intake: ONCE, config: QUICK, script }).approveAndRun();
  expect([code, json.tasks[0].attempts, json.tasks[0].reason]).toEqual([
    4,
    1,
    expect.stringContaining('without this change too'),
  ]);
});

test('suites that need the same port take turns, and cost no attempt', async () => {
  const serves = `import net from 'node:net';\nimport test from 'node:test';
    test('serves', async () => {
      const server = net.createServer();
      await new Promise((listening, fail) => server.on('error', fail).listen(${await freePort()}, '127.0.0.1', listening));
      await new Promise((done) => setTimeout(done, 2000));
      server.close();
    });`;
  const together = (id) => ({
    write: codeFor(id),
    sh: `touch $OUT/${id}; until [ -e $OUT/a -a -e $OUT/b ]; do sleep 0.05; done`,
  });
  const script = { ...honest('a', 'b'), 'builder a': together('a'), 'builder b': together('b') };
  const w = world({
    files: { ...BASE, 'test/port.test.js': serves },
    story: task('a') + task('b'),
    intake: ONCE,
    config: QUICK,
    script,
  });
  const { code, out } = await w.approveAndRun('--jobs', '2');
  expect([code, w.calls().length, /refused|passed when it was run again/.test(out)]).toEqual([0, 4, false]);
});
