import { expect, test } from 'vitest';
import {
  BASE,
  blockers,
  codeFor,
  honest,
  nodeTest,
  ONCE,
  task,
  testsFor,
  UNSANDBOXED,
  world,
} from '../support/world.js';

const importA = "import { a } from '../src/a.js';";
/** Fails on the given runs, counted in a file outside the worktree. */
const failingOn = (w, ...runs) =>
  `const fs = process.getBuiltinModule('fs'); fs.appendFileSync('${w.dir}/runs', 'x'); assert.ok(![${runs}].includes(fs.statSync('${w.dir}/runs').size))`;

test('a new test that fails on a repeat is refused as flaky, and goes back to the tester', async () => {
  const w = world({ config: { ...UNSANDBOXED, flaky: { repeats: 2 } } });
  w.script({
    ...honest('a'),
    'tester a 1': {
      write: { 'test/a.test.js': nodeTest(importA, ['a adds one', `assert.equal(a(1), 2); ${failingOn(w, 2)}`]) },
    },
  });
  const { code, json } = await w.approveAndRun();
  expect([code, blockers(json)]).toEqual([0, ['flaky']]);
  expect(w.calls('tester')[1].prompt).toContain('[flaky]');
});

test('an old flaky test is retried and reported, and never blamed on the change', async () => {
  const w = world({ intake: ONCE, config: UNSANDBOXED });
  w.write({ 'test/moody.test.js': nodeTest('', ['moody', failingOn(w, 2, 4)]) });
  w.git('add', 'test');
  w.git('commit', '-qm', 'moody');
  const { code, stderr } = await w.approveAndRun();
  expect([code, stderr]).toEqual([0, expect.stringContaining('moody failed, and passed when it was run again')]);
});

const CAPPED = {
  'builder a': { write: { 'src/a.js': 'export function a(n) {\n  if (n > 9) return n;\n  return n + 1;\n}\n' } },
};

test('a fault that no test notices is a warning', async () => {
  const w = world({ config: { mutation: { most: 2, budget: '5m' } }, script: { ...honest('a'), ...CAPPED } });
  const { code, stderr } = await w.approveAndRun();
  expect([code, stderr]).toEqual([0, expect.stringContaining('mutation (warning)  src/a.js:2')]);
  expect(w.git('show', 'pawl/g:src/a.js')).toBe(CAPPED['builder a'].write['src/a.js'].trim());
});

test('under a threshold it blocks, and the survivors go back to the tester', async () => {
  const thorough = {
    write: { 'test/a.test.js': nodeTest(importA, ['a adds one', 'assert.equal(a(1), 2); assert.equal(a(10), 10)']) },
  };
  const w = world({
    config: { mutation: { most: 2, budget: '5m', threshold: 100 } },
    script: { ...honest('a'), ...CAPPED, 'tester a 2': thorough },
  });
  const { code, json } = await w.approveAndRun();
  expect([code, blockers(json)]).toEqual([0, ['mutation']]);
  expect(w.calls('tester')[1].prompt).toContain('No test notices when `(n > 9)`');
});

test("held-out tests judge the builder, and are in none of its worktree, prompts, findings or git's objects", async () => {
  const hidden = { 'test/a.heldout.test.js': nodeTest(importA, ['xyzzy', 'assert.equal(a(41), 42)']) };
  const look = '{ grep -r xyzzy .; git cat-file --batch-all-objects --batch | grep -a xyzzy; } >> $OUT/seen || true';
  const script = {
    tester: { write: { ...testsFor('a'), ...hidden } },
    'builder a 1': { write: { 'src/a.js': 'export const a = (n) => n * 2;\n' }, sh: look },
    builder: { write: codeFor('a'), sh: look },
  };
  const w = world({ files: BASE, config: { held_out: true }, script });
  const { code, json, out } = await w.approveAndRun();
  expect([code, blockers(json)]).toEqual([0, ['held-out']]);
  expect(w.read('../out/seen')).toBe('');
  expect(out + JSON.stringify(w.calls('builder')) + w.sh('git cat-file --batch-all-objects --batch')).not.toMatch(
    /xyzzy|a\.heldout/,
  );
});

test('a fault that an old test might notice is not said to be missed when there is no time to ask that test', async () => {
  const label = (body) => `export function label(n, unit = '') {\n  return ${body};\n}\n`;
  const spec = (name, body) => nodeTest("import { label } from '../src/a.js';", [name, body]);
  const w = world({
    files: {
      ...BASE,
      'src/a.js': label("n === 0 ? 'free' : String(n)"),
      'test/label.test.js': spec('is free', "assert.equal(label(0), 'free')"),
    },
    story: task('a').replace('a(n) is n + 1.', 'It adds a unit.'),
    config: { mutation: { budget: '1ms' } },
    script: {
      tester: { write: { 'test/a.test.js': spec('has a unit', "assert.equal(label(5, 'p'), '5p')") } },
      builder: { write: { 'src/a.js': label("n <= 0 ? 'free' : n + unit") } },
    },
  });
  const { code, json } = await w.approveAndRun();
  expect([code, json.tasks[0].warnings.filter(({ gate }) => gate === 'mutation')]).toEqual([0, []]);
});

test('a refactor is not told to add a test', async () => {
  const script = { builder: { write: { 'src/old.js': 'export const double = (n) => (n > 1000 ? n * 2 : n + n);\n' } } };
  const { code, out } = await world({
    story: '## a: Tidy\n- kind: refactor\n- files: src/old.js\n',
    script,
  }).approveAndRun();
  expect([code, out.includes('Add a test')]).toEqual([0, false]);
});
