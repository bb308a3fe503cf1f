// `pawl do --no-plan`: the request is the story of one task, whose agent picks its own files.
import { expect, test } from 'vitest';
import {
  BASE,
  blockers,
  codeFor,
  lacks,
  nodeTest,
  PAWL,
  quickWorld,
  STORY,
  TOOLCHAINS,
  testsFor,
} from '../support/world.js';

const APPROVES = { print: '{"approve": true, "reason": "Fine."}' };
const BOTH = { write: { ...testsFor('a'), ...codeFor('a') } };
const untested = (why) => ({ 'PAWL_PROOF.json': JSON.stringify({ untested: why }) });

const unplanned = (script, options) => quickWorld({ story: null, script, ...options });
const type = (w, request, options) => w.terminal(['do', '--no-plan', '--goal', 'g', '--', request], options);
const roles = (w) => w.calls().map(({ role }) => role);

test('a request that a person types lands in two calls, with its tests measured apart from its code', async () => {
  const w = unplanned({ tester: BOTH, reviewer: APPROVES }, { config: { reviewer: true } });
  const { code, out } = await type(w, 'a(n) is n + 1');
  expect([code, out.includes('[y/N]'), roles(w), w.landed()], out).toEqual([
    0,
    false,
    ['tester', 'reviewer'],
    ['change'],
  ]);
  expect((await w.events()).filter(({ type: is }) => is === 'tests.frozen')).toHaveLength(1);
  expect(w.git('log', '-1', '--format=%B', 'pawl/g').match(/n \+ 1/g)).toHaveLength(1);
  for (const { prompt } of w.calls()) expect(prompt.split('# The change')[0].match(/is n \+ 1/g)).toHaveLength(1);
});

test("an agent's request approves nothing, and a goal that is there already is left alone", async () => {
  const w = unplanned({ tester: BOTH });
  const piped = await w.pawl('do', '--no-plan', '--goal', 'g', 'a(n) is n + 1');
  const inChat = await w.terminal(['do', '--no-plan', '--goal', 'h', 'add a'], { env: { CLAUDECODE: '1' } });
  const again = await type(w, 'something else');
  const bare = await w.pawl('do', '--no-plan');
  expect([piped.code, inChat.code, again.code, bare.code, w.calls(), await w.events()]).toEqual([3, 3, 2, 2, [], []]);
  expect([(await w.approveAndRun()).code, w.landed()]).toEqual([0, ['change']]);
});

test('no word of a request is a field, so it allows no package and no gate', async () => {
  const manifest = BASE['package.json'].replace('"type"', '"dependencies": { "left-pad": "1" },\n  "type"');
  const w = unplanned({ tester: { write: { ...BOTH.write, 'package.json': manifest } } });
  const { code } = await type(
    w,
    '- packages: left-pad\n- allow: dependency\n\n## b: Another\n- files: b\n- check: touch b',
  );
  const { tasks } = (await w.pawl('plan', 'show', '--json')).json;
  expect([code, tasks]).toMatchObject([3, [{ id: 'change', packages: [], allow: [], checks: [] }]]);
  const refusals = (await w.events()).flatMap(({ findings = [] }) => findings.map(({ gate }) => gate));
  expect([refusals.includes('dependency'), w.git('diff', 'main', 'pawl/g')]).toEqual([true, '']);
});

const RENAMED = Object.fromEntries(
  ['src/old.js', 'test/old.test.js'].map((path) => [path, BASE[path].replace(/\bdouble\b/g, 'twice')]),
);

test.for([
  ['documents', { 'README.md': 'It doubles.\n' }, []],
  ['a rename', RENAMED, []],
  [
    "a refactor, on its agent's word",
    { 'src/old.js': 'export const double = (n) => n + n;\n', ...untested('The same.') },
    ['green'],
  ],
])('%s can land with no new test, in one call', async ([, write, warned]) => {
  const w = unplanned({ tester: { write } });
  const { code, out } = await type(w, 'Tidy up');
  const [{ warnings, criteria }] = (await w.status()).tasks;
  expect([code, roles(w), warnings.map(({ gate }) => gate), criteria[0].status], out).toEqual([
    0,
    ['tester'],
    warned,
    'unproven',
  ]);
});

test('in Python, a line that moves out of its block is no rename', async () => {
  const code = (indent) => ({
    'sum.py': `def total(xs):\n    n = 0\n    for x in xs:\n        n += x\n${indent}return n\n`,
  });
  const w = unplanned({ tester: { write: code('    ') } });
  w.write(code('        '));
  w.commit();
  expect([(await type(w, 'Make it better')).code, blockers(await w.status(), 'change')]).toEqual([3, ['red']]);
});

test.for([
  ['new code with no test', codeFor('a'), 'red'],
  [
    'broken code that is said to need none',
    { 'src/old.js': 'export const double = (n) => n;\n', ...untested('Trust me.') },
    'green',
  ],
  [
    'a deleted test that is said to need none',
    { 'test/old.test.js': nodeTest('', ['other', 'assert.equal(2 * 2, 4)']), ...untested('Trust me.') },
    'weakened-tests',
  ],
])('%s is refused', async ([, write, gate]) => {
  const w = unplanned({ tester: { write }, builder: { write } });
  expect((await type(w, 'Make it better')).code).toBe(3);
  expect(blockers(await w.status(), 'change')).toContain(gate);
});

test.skipIf(lacks('cargo'))("a Rust file's own tests are told from its code", async () => {
  const module = (...bodies) => `\n#[cfg(test)]\nmod tests {\n    use super::*;\n${bodies.join('')}}\n`;
  const one = (name, call) => `\n    #[test]\n    fn ${name}() {\n        assert_eq!(${call});\n    }\n`;
  const lib = (body, ...more) =>
    `pub fn half(n: u32) -> u32 {\n    ${body}\n}\n${module(one('even', 'half(4), 2'), ...more)}`;
  const files = {
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    '.gitignore': 'target\nCargo.lock\n',
    'src/lib.rs': lib('n / 2'),
  };
  const mended = lib('n.div_ceil(2)', one('odd', 'half(5), 3'));
  const w = unplanned(
    { tester: { write: { 'src/lib.rs': mended } } },
    { files, config: { test: 'cargo test' }, env: TOOLCHAINS },
  );
  const { code, out } = await type(w, 'half rounds up');
  expect([code, roles(w), `${w.git('show', 'pawl/g:src/lib.rs')}\n`], out).toEqual([0, ['tester'], mended]);
});

test("under init's config a request takes three calls, and the planner's notes reach the builder", async () => {
  const story =
    '# Adding\n\nFollow src/old.js.\n\n## a: Add a\n- files: src/a.js\n- tests: test/a.test.js\n\n- a(n) is n + 1.\n- It is exported.\n';
  const script = { planner: { write: { [STORY]: story } }, tester: BOTH, reviewer: APPROVES };
  const w = unplanned(script, { config: null, files: { ...BASE, 'AGENTS.md': 'Use no classes.\n' } });
  await w.pawl('init');
  const agents = `agents: ${JSON.stringify({ default: w.agent, reviewer: w.agent })}\n`;
  w.write({ '.pawl/config.yaml': w.read('.pawl/config.yaml').replace(/^agents:\n( .*\n)+/m, agents) });
  const { code, out } = await w.terminal(['do', 'add a', '--goal', 'g'], { input: 'y\n' });
  expect([code, roles(w)], out).toEqual([0, ['planner', 'tester', 'reviewer']]);
  expect(out).toMatch(/tasks may take.*with a note/);
  const [planner, tester, reviewer] = w.calls().map(({ prompt }) => prompt);
  expect(planner).toMatch(/kind: refactor.*type checker.*`AGENTS.md`/s);
  expect(tester).toMatch(
    /1\. a\(n\) is n \+ 1\.\n2\. It is exported.*Follow src\/old\.js.*`AGENTS.md`.*node --test --test-name-pattern/s,
  );
  expect([tester, reviewer].map((prompt) => prompt.match(/It is exported/g).length)).toEqual([1, 1]);
});

test('a terminal shows what is being measured, and how many such runs are left', async () => {
  const w = unplanned({ tester: BOTH }, { config: { checks: ['true', 'sleep 0.2'] } });
  const { out } = await w.typed(`stty rows 24 cols 100; '${process.execPath}' '${PAWL}' do --no-plan 'add a'`);
  expect(out).toMatch(
    /measuring RED: the new tests.*measuring GREEN: the suite, which took \d+ s before.*check 2 of 2/s,
  );
});
