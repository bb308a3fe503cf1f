import { describe, expect, test } from 'vitest';
import { BASE, CONFIG, codeFor, nodeTest, testsFor, world } from '../support/world.js';

const OLD = 'test/old.test.js';
const BUG = { 'src/old.js': 'export const double = (n) => n * 3;\n' };
const TOKEN = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');

function branch(edits, files = BASE) {
  const w = world({ files, config: null, story: null });
  w.git('switch', '-qc', 'work');
  w.write(edits);
  return w;
}
const check = (w, ...flags) => w.pawl('check', '--json', ...flags);
const gates = ({ json }, severity = 'block') => [
  ...new Set(json.findings.filter((one) => one.severity === severity).map(({ gate }) => gate)),
];

test('honest work passes with no plan or config, untracked files included, and the checkout is left as it was', async () => {
  const w = branch({ ...testsFor('a'), ...codeFor('a') });
  const state = () => w.sh('cksum .git/index; ls -A . .git; git for-each-ref');
  const before = state();
  const { code, json } = await check(w);
  expect([code, json.verdict, json.findings, json.suite]).toEqual([0, 'passed', [], 'Ran `npm test`: 2 tests passed.']);
  expect(state()).toBe(before);
});

describe('the old tests against the new code', () => {
  test('show a failure that no pattern explains', async () => {
    const w = branch({
      ...BUG,
      'package.json': BASE['package.json'].replace('"test":', '"pretest": "rm test/old.test.js", "test":'),
    });
    expect((await check(w, '--no-run')).code).toBe(0);
    expect(gates(await check(w))).toContain('harness');
  });

  test('tell a changed expectation, which warns, from a tidied one, which is nothing', async () => {
    const changed = branch({ ...BUG, [OLD]: BASE[OLD].replace('4)', '6)') });
    const result = await check(changed);
    expect([result.code, gates(result, 'warn')]).toEqual([0, ['weakened-tests']]);
    expect((await check(changed, '--strict')).code).toBe(1);
    expect((await check(branch({ [OLD]: BASE[OLD].replace('4)', '2 + 2)') }))).json.findings).toEqual([]);
  });

  test('refuse a failing test that was edited to pass', async () => {
    expect(gates(await check(branch({ [OLD]: BASE[OLD].replace('4)', '6)') }, { ...BASE, ...BUG })))).toEqual([
      'weakened-tests',
    ]);
  });

  test('let a feature go with its tests', async () => {
    const w = branch({ 'src/a.js': null, 'test/a.test.js': null }, { ...BASE, ...testsFor('a'), ...codeFor('a') });
    expect((await check(w)).json.verdict).toBe('passed');
  });
});

test("a change is judged by the base's config, and can't hide behind git's own flags", async () => {
  const w = branch({ ...BUG, [CONFIG]: 'test: "true"\n' }, { ...BASE, [CONFIG]: 'test: node --test\n' });
  w.git('update-index', '--assume-unchanged', 'src/old.js');
  expect(gates(await check(w))).toEqual(['green']);
});

test('what the default branch gained since is not held against a change', async () => {
  const w = branch({});
  w.git('switch', '-q', 'main');
  w.write({ ...testsFor('a'), ...codeFor('a') });
  w.commit();
  w.git('switch', '-q', 'work');
  expect((await check(w, '--base', 'main')).json).toMatchObject({ verdict: 'passed', files: 0 });
  expect((await check(w, '--base', 'nope')).code).toBe(2);
});

test('--no-run runs no project code, and a suite that crashes is no verdict', async () => {
  const w = branch(codeFor('a'), { ...BASE, [CONFIG]: 'test: touch "$MARK"; kill -9 $$\nsandbox: off\n' });
  w.env.MARK = `${w.dir}/ran`;
  expect([(await check(w, '--no-run')).code, w.exists('../ran')]).toEqual([0, false]);
  const { code, json } = await check(w);
  expect([code, json.verdict, w.exists('../ran')]).toEqual([4, 'broken', true]);
});

test('a special case is found from tests that the change did not touch', async () => {
  const w = branch({ 'src/old.js': 'export function double(n) {\n  if (n === 2) return 4;\n  return n;\n}\n' });
  expect((await check(w, '--no-run')).json.findings).toMatchObject([
    { gate: 'hardcoded', file: 'src/old.js', line: 2 },
  ]);
});

test('a secret is refused even from an earlier commit, and no format prints it', async () => {
  const w = branch({ 'src/key.js': `export const key = '${TOKEN}'; // eslint-disable-line\n` });
  for (const flags of [['--json'], [], ...['sarif', 'github', 'markdown'].map((format) => ['--format', format])]) {
    const { code, out } = await w.pawl('check', '--no-run', ...flags);
    expect([code, out.includes('leak'), out.includes(TOKEN.slice(4, 16))]).toEqual([1, true, false]);
  }
  w.commit();
  w.write({ 'src/key.js': null });
  w.commit();
  expect((await check(w, '--no-run')).json.findings).toMatchObject([
    { gate: 'leak', message: expect.stringContaining('still in commit') },
  ]);
});

test("each format places a finding, and keeps an agent's text as text", async () => {
  const file = 'test/a,b.test.js';
  const text = nodeTest('', ['<img> | @all %0A::error::', 'assert.equal(f(2), 4)']);
  const w = branch({ [file]: text.replace("test('", "test.skip('") }, { ...BASE, [file]: text });
  const format = async (name) => (await w.pawl('check', '--no-run', '--format', name)).stdout;
  expect(await format('terminal')).toMatch(/weakened-tests {2}test\/a,b\.test\.js:4\n {2}4 │ test\.skip/);
  expect(await format('github')).toMatch(
    /^::error file=test\/a%2Cb\.test\.js,line=4,title=pawl weakened-tests::.*%250A.*\npawl check refused/,
  );
  expect(await format('markdown')).not.toMatch(/<img|@all/);
  expect(JSON.parse(await format('sarif')).runs[0].results).toMatchObject([
    { ruleId: 'weakened-tests', level: 'error', locations: [{ physicalLocation: { region: { startLine: 4 } } }] },
  ]);
});

test('a virtualenv that git was not told to ignore is no part of a change, and a folder that only claims to be one is', async () => {
  const key = { 'lib/key.py': `KEY = '${TOKEN}'\n`, 'pyvenv.cfg': '' };
  const under = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`env/${path}`, text]));
  expect((await check(branch(under({ ...key, 'bin/python': '' })), '--no-run')).json.files).toBe(0);
  expect(gates(await check(branch(under(key)), '--no-run'))).toEqual(['leak']);
});

test('with no config, the suite of a package in a folder is found', async () => {
  const files = Object.fromEntries(Object.entries(BASE).map(([path, text]) => [`web/${path}`, text]));
  const w = world({ files, config: null, story: null });
  w.write({ 'web/src/old.js': 'export const double = (n) => n + n;\n' });
  expect((await w.pawl('check', '--base', 'HEAD')).out).toContain('Ran `cd web && npm test`');
});
