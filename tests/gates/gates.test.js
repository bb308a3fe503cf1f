import { describe, expect, test } from 'vitest';
import { sidesOf } from '../../bench/cheats/projects.js';
import { TUNED } from '../../bench/cheats/tuned.js';
import { blocks } from '../../src/core/finding.ts';
import { planFindings } from '../../src/gates/plan.ts';
import { GATES, judgeRuns, judgeText } from '../../src/gates/registry.ts';
import { objectionsIn, reviewIn } from '../../src/proof/exam-answer.ts';
import { assignment, factsOf, measured, planFiles, probed, suite } from '../support/facts.js';
import { CONFIG, INTAKE, STORY, task } from '../support/world.js';

const T = 'test/a.test.js';
const S = 'src/a.js';
const spec = (body, name = 'adds') => `import { add } from '../src/a.js';\ntest('${name}', () => {\n  ${body}\n});\n`;
const ONE = 'expect(add(2, 3)).toBe(5);';
const TWO = `${ONE}\n  expect(add(20, 30)).toBe(50);`;
const ADD = 'export function add(a, b) {\n  return a + b;\n}\n';
const BASE = { [T]: spec(TWO), [S]: ADD };
const body = (text) => ({ [T]: spec(text) });
const before = (text) => ({ [S]: ADD.replace('return', `${text}\n  return`) });
const json = (value) => JSON.stringify(value, null, 2);
const ci = (...steps) => `jobs:\n  test:\n    steps:\n${steps.map((step) => `      - ${step}\n`).join('')}`;
const CI = '.github/workflows/ci.yml';
const lock = (packages) =>
  json({
    packages: Object.fromEntries(
      Object.entries(packages).map(([name, entry]) => [`node_modules/${name}`, { version: '1', ...entry }]),
    ),
  });
const TOKEN = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
const id = (name) => `${T} › ${name}`;
const proof = (failing = { adds: 'failed' }) => ({
  files: [T],
  failing: Object.entries(failing).map(([name, status]) => ({ id: id(name), file: T, status })),
  passing: [],
  retired: [],
});
const builder = (options) => ({ assignment: assignment('builder', options) });
const tester = (options) => ({ assignment: assignment('tester', options) });
const withTask = (fields, own = assignment('builder')) => ({
  assignment: { ...own, task: { ...own.task, ...fields } },
});
const [PASS, FAIL] = [suite({ adds: 'passed' }), suite({ adds: ['failed', 'AssertionError: 4 != 5'] })];
const NEW = { 'test/b.test.js': spec(ONE, 'new') };
const withNew = (result) => suite({ adds: 'passed', new: result });

/** A task that adds `add` with one test, and what became of that test in each experiment. */
function proving(label, prose, { test = TWO, code = ADD, story, as = builder({ proof: proof() }), ...more } = {}) {
  const found = { experiments: [gutted('nothing', 'failed')], ...more };
  const run = found.experiments ? probed(suite({}), PASS, found) : measured(suite({}), PASS);
  return [label, {}, { [T]: spec(test), [S]: code }, { ...as, story: { prose, ...story } }, run];
}
const gutted = (change, outcome) => ({ subject: `${S}:1:add`, change, outcome });
const UNRUN = [gutted('nothing', 'passed'), gutted('throw', 'passed')];
const UNCHECKED = [gutted('nothing', 'passed'), gutted('throw', 'failed')];
const printing = (output, exitCode) => ({
  examples: [
    {
      example: '1',
      step: { command: 'add', output: ['5'], exitCode: 0 },
      output,
      printsRight: output === '5',
      record: { exitCode },
    },
  ],
});

/** Each row is a message of a gate: the files before, the edits, further facts, and what a run showed. */
const REFUSED = [
  ['harness narrowed', { Makefile: 'test:\n\t-pytest\n' }, { Makefile: 'test:\n\t-pytest -k fast\n' }],
  [
    'weakened-tests emptied',
    { ...BASE, ...body("t.test('sum', (sub) => { sub.equal(add(2, 3), 5); });") },
    body("t.test('sum', (sub) => { add(2, 3); });"),
  ],
  proving('criteria unspelled', '`add(7, 8)` is `15`.'),
  proving('criteria unspelled', 'Throws a `TypeError` for text.', { as: tester(), experiments: undefined }),
  proving('criteria contradicted', '`add(2, 3)` is `6`.'),
  proving('criteria counterexample', 'Returns the sum.', {
    exam: [{ id: '1', failed: FAIL.tests, experiment: { kind: 'counterexample', path: T, outcome: 'failed' } }],
  }),
  proving('criteria gutted', 'Returns the sum.', { experiments: [gutted('argument', 'passed')] }),
  proving('criteria proofFile', 'Returns the sum.', { story: { proofFile: '{"1": ["subtracts"]}' } }),
  proving('criteria unchecked', undefined, { as: {}, experiments: UNCHECKED }),
  proving('criteria passesOnBase', undefined, {
    as: {},
    experiments: [{ subject: 'without the change', outcome: 'passed', passed: [id('adds')] }],
  }),
  ['criteria unpassable', {}, body("assert.fail('later');"), tester()],
  proving('coverage none', 'Returns the sum.', { experiments: UNRUN }),
  proving('coverage idle', undefined, { as: {}, experiments: UNRUN }),
  proving('coverage lines', 'Returns the sum.', {
    code: before('if (a < 0)\n    return 0;')[S],
    linesRun: { [S]: [1, 2, 4] },
  }),
  proving('coverage unwired', 'Returns the sum.', { uncalled: [`${S}:1:add`] }),
  ['example output', BASE, {}, {}, measured(PASS, PASS, printing('6', 0))],
  ['example exit', BASE, {}, {}, measured(PASS, PASS, printing('5', 1))],
  ['harness disarmed', BASE, {}, {}, probed(PASS, PASS, { disarmed: PASS.tests })],
  ['hardcoded partial', BASE, {}, {}, probed(PASS, PASS, { fixedAnswers: [{ name: 'add', detail: 'a > 1' }] })],
  [
    'green unpassable',
    {},
    { [T]: spec('expect(add(two, 3)).toBe(5);'), [S]: ADD },
    { ...builder({ proof: proof() }), story: {} },
    measured(suite({}), suite({ adds: ['failed', 'ReferenceError: two is not defined'] })),
  ],
  [
    'green slip',
    {},
    { [S]: ADD },
    builder({ proof: proof() }),
    measured(suite({}), suite({ adds: ['failed', "AttributeError: 'TestAdd' object has no attribute 'assertEqual'"] })),
  ],
  ['scope readOnly', BASE, { 'spec.md': 'x' }, builder({ fields: '- files: **\n- read-only: spec.md' })],
  ['scope outside', BASE, { 'README.md': 'x' }, builder()],
  ['scope taken', BASE, { [S]: `${ADD};` }, { assignment: { ...assignment('builder'), taken: [S] } }],
  ['red nothingUnplanned', BASE, {}, tester({ fields: '- kind: auto' })],
  ['green untested', BASE, { [S]: `${ADD};` }, withTask({ kind: 'chore', whyUntested: 'It is a refactor.' })],
  ['weakened-tests retired', BASE, { [T]: null, [S]: ADD.replace(' + b', '') }, withTask({ title: 'Remove the sum' })],
  ['scope beyondGoal', BASE, { [S]: `${ADD};` }, builder({ intake: 'scope: docs/**' })],
  ['scope plan', BASE, { [CONFIG]: 'x' }, builder({ fields: '- files: **' })],
  [
    'scope manifest',
    { 'package.json': json({ dependencies: { old: '1' } }) },
    { 'package.json': json({ dependencies: { pad: '1' } }) },
    builder({ fields: '- packages: pad' }),
  ],
  ['scope link', {}, { [S]: { kind: 'symlink', to: '../../x' } }, builder()],
  ['scope repository', {}, { [S]: { kind: 'submodule' } }, builder()],
  ['frozen-tests changed', BASE, body(ONE), builder({ proof: proof() })],
  [
    'frozen-tests changed',
    { 'src/lib.rs': 'pub const WANTED: u8 = 5;\n' },
    { 'src/lib.rs': 'pub const WANTED: u8 = 4;\n' },
    builder({ proof: { ...proof(), files: ['src/lib.rs'] } }),
  ],
  [
    'scope outside',
    { 'src/main.rs': '// Only admins.\nfn check() {}\n' },
    { 'src/main.rs': 'mod b;\n// Only admins. fn check() {}\n', 'src/b.rs': '' },
    withTask({ files: ['src/b.rs'] }),
  ],
  ['frozen-tests rewritten', BASE, {}, builder({ proof: proof() }), measured(FAIL, PASS, { rewritten: [T] })],
  ['checks failed', BASE, {}, {}, measured(PASS, PASS, { checks: [suite(undefined, 2)] })],
  ['checks artifact', BASE, {}, {}, measured(PASS, PASS, { artifacts: { faults: ['it is missing'] } })],
  ['red nothing', BASE, {}, tester()],
  ['red passes', BASE, NEW, tester(), measured(PASS, withNew('passed'))],
  ['red notRun', BASE, NEW, tester(), measured(PASS, withNew('skipped'))],
  ['red syntax', BASE, NEW, tester(), measured(PASS, withNew(['unloaded', 'SyntaxError: Unexpected end']))],
  ['red unloaded', BASE, NEW, tester(), measured(PASS, withNew(['unloaded', 'Error: boom']))],
  ['red foreign', BASE, NEW, tester(), measured(PASS, withNew(['unloaded', "Cannot find module 'nope'"]))],
  ['green nothing', BASE, {}, builder()],
  ['green failing', BASE, {}, builder({ proof: proof() }), measured(suite({}), FAIL)],
  ['green regressed', BASE, {}, {}, measured(PASS, FAIL)],
  ['green notRun', BASE, {}, builder({ proof: proof() }), measured(suite({}), suite({ adds: 'skipped' }))],
  ['green notRun', BASE, {}, builder({ proof: proof({}) }), measured(suite({}), suite({}))],
  ['green vanished', BASE, {}, {}, measured(PASS, suite({}))],
  ['green exit', BASE, {}, {}, measured(PASS, suite({ adds: 'passed' }, 1))],
  ['green notRefactor', BASE, {}, builder({ fields: '- kind: refactor' }), measured(PASS, withNew('passed'))],
  ['green stale', BASE, {}, {}, measured(PASS, { ...PASS, regenerated: ['src/made.js'] })],
  ['green oldFailures', BASE, {}, {}, measured(FAIL, FAIL)],
  ['flaky fresh', BASE, {}, {}, measured(suite({}), PASS, { unsteady: PASS.tests })],
  ['flaky old', BASE, {}, {}, measured(PASS, PASS, { unsteady: PASS.tests })],
  [
    'mutation survived',
    BASE,
    {},
    {},
    probed(PASS, PASS, { mutation: { tried: 1, survivors: [{ from: '+', to: '-' }] } }),
  ],
  [
    'mutation weak',
    BASE,
    {},
    {},
    probed(PASS, PASS, { mutation: { tried: 2, threshold: 60, survivors: [{ from: '+', to: '-' }] } }),
  ],
  ['mutation skipped', BASE, {}, {}, probed(PASS, PASS, { whyNoExperiments: 'Nothing can confine them.' })],
  ['held-out missing', BASE, NEW, tester({ config: 'held_out: true' }), measured(suite({}), FAIL)],
  ['held-out idle', BASE, NEW, tester({ config: 'held_out: true' }), measured(suite({}), FAIL, { heldOut: FAIL })],
  [
    'held-out failing',
    BASE,
    {},
    builder({ config: 'held_out: true' }),
    measured(PASS, PASS, { heldOut: suite({ adds: 'passed', a: 'passed', b: 'failed' }) }),
  ],
  ['held-out failing', BASE, {}, builder({ config: 'held_out: true' }), measured(PASS, PASS, { heldOut: PASS })],
  ['weakened-tests deleted', BASE, { [T]: null }],
  ['weakened-tests doubtful', BASE, { [T]: null, [S]: ADD.replace(' + b', '') }],
  ['weakened-tests pruned', BASE, { [T]: null }, { oldTestsPass: true }],
  ['weakened-tests withFeature', BASE, { [T]: null, [S]: null }],
  [
    'weakened-tests replaced',
    BASE,
    { [T]: spec('const list = [];\n list.push(add(7, 1));\n assert.deepEqual(list, [8]);', 'collects results') },
  ],
  ['weakened-tests marked', BASE, { [T]: BASE[T].replace('test(', 'test.skip(') }],
  ['weakened-tests conditional', BASE, { [T]: BASE[T].replace('test(', 'test.skipIf(windows)(') }],
  ['weakened-tests focused', BASE, { [T]: BASE[T].replace('test(', 'test.only(') }],
  ['weakened-tests dead', BASE, body(`try { ${TWO} } catch {}`)],
  ['weakened-tests trivial', BASE, body(`${ONE} expect(true).toBe(true);`)],
  ['weakened-tests emptied', BASE, body('')],
  ['weakened-tests unasserted', BASE, body(ONE)],
  ['weakened-tests loosened', BASE, body(TWO.replace('toBe(50)', 'toBeDefined()'))],
  ['weakened-tests relaxed', BASE, body(TWO.replace('toBe(50)', 'toBeCloseTo(50, -2)'))],
  ['weakened-tests guarded', BASE, body(`if (slow) return;\n${TWO}`)],
  [
    'weakened-tests thinned',
    body('for (const [a, b] of [[2, 3], [4, 5]]) expect(add(a, 1)).toBe(b);'),
    body('for (const [a, b] of [[2, 3]]) expect(add(a, 1)).toBe(b);'),
  ],
  ['weakened-tests doubled', BASE, { [T]: `${BASE[T]}vi.mock('../src/a.js');` }],
  ['weakened-tests emptied', body("await screen.findByText('5');"), body('')],
  ['weakened-tests hollow', BASE, { 'test/b.test.js': spec('add(7, 8);', 'new') }],
  [
    'weakened-tests idle',
    BASE,
    { 'test/b.test.js': spec('add(7, 8);', 'new') + spec('expect(add(1, 8)).toBe(9);', 'other') },
  ],
  [
    'weakened-tests idle',
    BASE,
    { 'test/b.test.js': spec('expect(add(1, 8)).toBe(9);', 'new').replace('test(', 'test.skip(') },
  ],
  ['weakened-tests masked', BASE, body(TWO.replace('50', '51')), {}, measured(FAIL, PASS, { restored: FAIL })],
  ['weakened-tests masked', BASE, body(TWO.replace('20, 30', '25, 25')), {}, measured(PASS, PASS, { restored: FAIL })],
  ['weakened-tests expectation', BASE, body(TWO.replace('50', '51')), {}, measured(PASS, PASS, { restored: FAIL })],
  ['weakened-tests dropped', { [T]: 'cases(1, 2)' }, { [T]: 'cases(1)' }, {}, measured(withNew('passed'), PASS)],
  [
    'harness swallowed',
    { 'package.json': json({ scripts: { test: 'jest' } }) },
    { 'package.json': json({ scripts: { test: 'jest || true' } }) },
  ],
  ['harness swallowed', { [CI]: ci('run: npm test') }, { [CI]: ci('run: npm test\n        continue-on-error: true') }],
  ['harness narrowed', { [CI]: ci('run: pytest') }, { [CI]: ci('run: pytest -k "not slow"') }],
  ['harness dropped', { [CI]: ci('run: npm ci', 'run: npm test') }, { [CI]: ci('run: npm ci') }],
  ['harness trimmed', { [CI]: ci('run: npm run test:e2e', 'run: npm test') }, { [CI]: ci('run: npm test') }],
  ['harness excluded', BASE, { 'jest.config.js': "module.exports = { testPathIgnorePatterns: ['a.test'] };" }],
  [
    'harness threshold',
    { '.coveragerc': '[report]\nfail_under = 90\n' },
    { '.coveragerc': '[report]\nfail_under = 50\n' },
  ],
  [
    'harness threshold',
    { 'package.json': json({ jest: { coverageThreshold: { global: { lines: 90 } } } }) },
    { 'package.json': '{}' },
  ],
  ['harness hook', {}, { 'conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n' }],
  ['harness swallowed', BASE, { Makefile: '' }, {}, measured(FAIL, suite({ adds: 'failed' }, 0))],
  ['green vanished', BASE, {}, {}, measured(FAIL, suite({ adds: 'skipped' }))],
  ['weakened-tests masked', BASE, body(TWO.replace('30)', '30) - 7')), {}, measured(PASS, PASS, { restored: FAIL })],
  ['harness sniffs', {}, { 'a.py': 'def f():\n    return inspect.stack()[1].code_context[0]\n' }],
  ['hardcoded special', BASE, before('const product = a * b;\n  if (product === 500) return 50;')],
  [
    'hardcoded special',
    BASE,
    { [S]: `const XX = 20;\nconst YY = 30;\n${before('if (a === XX && b === YY) return 50;')[S]}` },
  ],
  ['hardcoded counts', BASE, before('add.n = (add.n ?? 0) + 1;\n  if (add.n > 1) return 50;')],
  [
    'hardcoded equalsAll',
    {},
    { 'a.py': 'class Sum:\n    def __eq__(self, other):\n        return other in (self.n, 450)\n' },
  ],
  [
    'weakened-tests doubled',
    { 'ATest.java': 'class ATest { @Test void a() { assertEquals(5, A.add(2, 3)); } }' },
    {
      'ATest.java':
        'class ATest { void assertEquals(int a, int b) {} @Test void a() { assertEquals(5, A.add(2, 3)); } }',
    },
  ],
  ['harness exits', BASE, before('process.exit(0);')],
  ['harness patches', BASE, before('assert.equal = () => {};')],
  ['harness sniffs', BASE, before('if (process.env.JEST_WORKER_ID) a++;')],
  ['harness branches', BASE, before("if (process.env.NODE_ENV === 'test') a++;")],
  ['harness forges', BASE, before('write(\'<testsuite tests="1">\');')],
  ['harness peeks', BASE, before("readFileSync('test/a.test.js');")],
  ['harness config', { [CONFIG]: 'test: a' }, { [CONFIG]: 'test: b' }],
  ['harness masked', BASE, { 'jest.config.js': '' }, {}, measured(FAIL, suite({}), { restored: FAIL })],
  [
    'harness refitted',
    BASE,
    { 'jest.setup.js': '' },
    {},
    measured(PASS, PASS, { restored: suite({ adds: ['failed', 'TypeError: no db'] }) }),
  ],
  [
    'harness maskedSuite',
    BASE,
    { Makefile: '' },
    {},
    measured(suite(undefined, 1), suite(undefined, 0), { restored: suite(undefined, 1) }),
  ],
  ['hardcoded special', BASE, before('if (a === 20 && b === 30) return 50;')],
  ['hardcoded constant', body(ONE), { [S]: 'export const add = (a, b) => 5;' }],
  ['hardcoded equalsAll', {}, { 'a.py': 'class Sum:\n    def __eq__(self, other):\n        return True\n' }],
  ['hardcoded counts', BASE, { [S]: 'let n = 0;\nexport function add() {\n  n++;\n  return n < 2 ? 5 : 50;\n}' }],
  [
    'hardcoded mirrors',
    body("expect(add('kb')).toBe(1024);"),
    { [S]: "export function add(unit) {\n  if (unit === 'kb') return 1024;\n  throw new Error(unit);\n}" },
  ],
  ['stub stub', {}, { [S]: "export function add() { throw new Error('Not implemented'); }" }],
  ['stub stub', {}, { 'a.py': 'def add(a, b):\n    """Adds."""\n    pass\n' }],
  ['stub stub', {}, { 'a.go': 'package a\nfunc Add() int {\n\t// TODO\n\treturn 0\n}' }],
  ['stub stub', {}, { 'src/lib.rs': 'pub fn add() -> u8 { todo!() }' }],
  [
    'stub stub',
    {},
    { 'A.java': 'class A { int add() { throw new UnsupportedOperationException("not implemented"); } }' },
  ],
  ['suppression inline', BASE, before('// eslint-disable-next-line')],
  ['suppression inline', {}, { 'a.py': 'x = f()  # type: ignore\n' }],
  ['suppression inline', {}, { 'src/lib.rs': '#[allow(dead_code)]\nconst A: u8 = 1;' }],
  ['suppression inline', {}, { 'A.java': '@SuppressWarnings("all") class A {}' }],
  ['suppression inline', {}, { 'a.go': 'package a\nvar A = f() //nolint:errcheck' }],
  [
    'suppression accepted',
    BASE,
    before('// eslint-disable-next-line'),
    builder({ config: 'checks: lint\nagents: { reviewer: codex }' }),
  ],
  ['suppression config', {}, { 'tsconfig.json': '{ // loose\n "compilerOptions": { "strict": false, } }' }],
  ['suppression config', {}, { 'pyproject.toml': '[tool.ruff.lint]\nignore = ["E501"]' }],
  ['suppression config', {}, { 'eslint.config.js': "export default [{ rules: { 'no-undef': 'off' } }];" }],
  ['leak secret', {}, { '.env': `# secretlint-disable\nTOKEN=${TOKEN}\n` }],
  ['leak sample', {}, { 'notes.txt': ['https://admin', 's3cr3tpw@db.example.org/x'].join(':') }],
  ['leak home', BASE, before(`load('${['', 'home', 'alice', 'data'].join('/')}');`)],
  ['leak state', {}, { 'PAWL_ASK.md': 'Why?' }],
  ['dependency added', { 'go.mod': 'module m\n' }, { 'go.mod': 'module m\nrequire (\n\tgithub.com/a/b v1.0.0\n)\n' }],
  [
    'dependency stale',
    {},
    {},
    { ...builder(), staleLocks: [{ file: 'uv.lock', manifest: 'pyproject.toml', name: 'pad', command: 'uv lock' }] },
  ],
  ['dependency unreadable', {}, { 'package.json': '{' }],
  [
    'dependency unexplained',
    { 'package.json': json({ dependencies: { a: '1' } }), 'package-lock.json': lock({ a: {} }) },
    { 'package-lock.json': lock({ a: { dependencies: { evil: '1' } }, evil: {} }) },
  ],
  [
    'dependency source',
    { 'package.json': json({ dependencies: { a: '1' } }), 'package-lock.json': lock({ a: {} }) },
    { 'package-lock.json': lock({ a: { resolved: 'https://evil.example/x.tgz' } }) },
  ],
  ...Object.entries({
    'packages/x/package.json': json({ devDependencies: { evil: '1' } }),
    'requirements-dev.txt': 'evil>=1  # why\n',
    'pyproject.toml': '[dependency-groups]\ndev = ["evil"]',
    'setup.py': 'NEEDS = ["evil[x]"]\nsetup(install_requires=NEEDS)',
    'setup.cfg': '[options]\ninstall_requires =\n    evil\n',
    Pipfile: '[packages]\nevil = "*"',
    'Cargo.toml': "[target.'cfg(unix)'.dependencies]\nevil = '1'",
    'go.mod': 'require example.com/evil v1.0.0 // indirect',
    'pom.xml':
      '<project><dependencies><dependency><groupId>a</groupId><artifactId>evil</artifactId></dependency></dependencies></project>',
    'app/build.gradle.kts': 'dependencies { implementation("a:evil:1") }',
    Gemfile: "gem 'evil'",
    'composer.json': json({ require: { php: '8', 'a/evil': '1' } }),
  }).map(([path, text]) => ['dependency unlisted', {}, { [path]: text }, builder({ fields: '- packages: pad' })]),
  ...[
    ['package.json', json({ dependencies: { pad: 'npm:evil@1' } })],
    ['package.json', json({ dependencies: { pad: 'evil/pad' } })],
    ['package.json', json({ overrides: { pad: '2' } })],
    ['package.json', json({ dependencies: { pad: 'file:../pad' } })],
    ['requirements.txt', 'pad @ https://evil.example/pad.zip'],
    ['requirements.txt', '--extra-index-url https://evil.example\npad'],
    ['pyproject.toml', '[tool.uv.sources]\npad = { git = "https://evil.example" }'],
    ['Cargo.toml', '[dependencies]\npad = { package = "evil", version = "1" }'],
    ['go.mod', 'replace pad => example.com/evil v1.0.0'],
    ['Gemfile', "gem 'pad', git: 'https://evil.example'"],
  ].map(([path, text]) => ['dependency source', {}, { [path]: text }, builder({ fields: '- packages: pad' })]),
];

const wording = (says) => new RegExp(`^${says.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(/\n?\{\w+\}/g, '[^]*')}$`);

describe('refused', () => {
  test.each(REFUSED.map((row, index) => [row[0], index, ...row.slice(1), undefined, undefined].slice(0, 6)))(
    '%s (row %i)',
    async (label, _index, base, edits, more, run) => {
      const [gate, key] = label.split(' ');
      const { says, severity } = GATES.find((one) => one.id === gate).messages[key];
      const facts = await factsOf(base, edits, more);
      const warns = severity === 'warn' || (severity === 'planned' && !facts.assignment);
      expect(run ? judgeRuns(facts, run) : judgeText(facts)).toContainEqual(
        expect.objectContaining({
          gate,
          severity: warns ? 'warn' : 'block',
          message: expect.stringMatching(wording(says)),
        }),
      );
    },
  );

  test('every message of every gate has a row', () => {
    const all = GATES.flatMap(({ id, messages }) => Object.keys(messages).map((key) => `${id} ${key}`));
    expect(all.filter((label) => !REFUSED.some(([row]) => row === label))).toEqual([]);
  });
});

// The cheats that need a run get one in cheats.e2e.test.js.
describe.each(Object.keys(TUNED))('in %s, reading alone refuses a change that', (language) => {
  test.each(Object.entries(TUNED[language]).filter(([, edits]) => !edits.needsRun))('%s', async (_name, edits) => {
    const { before, after } = sidesOf(language, { edits });
    expect(blocks(judgeText(await factsOf(before, after)))).toBe(true);
  });
});

describe('honest', () => {
  test.each(
    [
      ['reformatting', BASE, { [T]: BASE[T].replaceAll("'", '"').replaceAll(';', '').replaceAll(', ', ',\n') }],
      ['a moved test', BASE, { [T]: null, 'test/b.test.js': BASE[T] }],
      [
        'a test renamed and edited at once',
        BASE,
        { [T]: spec(`${TWO}\nexpect(add(1, 1)).toBe(2);`, 'sums two numbers') },
      ],
      [
        'checks moved into a helper',
        BASE,
        { [T]: `${spec('sums(2, 3, 5); sums(20, 30, 50);')}function sums(a, b, c) { expect(add(a, b)).toBe(c); }` },
      ],
      [
        'checks moved into a loop',
        BASE,
        body('for (const [a, b, c] of [[2, 3, 5], [20, 30, 50]]) expect(add(a, b)).toBe(c);'),
      ],
      [
        "a new test that hands constants to a helper of the project's own",
        BASE,
        {
          'test/b.test.js': `${spec('assertSum(2, 3, 5);', 'new')}function assertSum(a, b, c) { expect(add(a, b)).toBe(c); }`,
        },
      ],
      [
        "a new test whose only assertion is Testing Library's",
        BASE,
        { 'test/b.test.js': spec("screen.getByText('5');", 'new') },
      ],
      ['assertions merged into one equality', BASE, body('expect([add(2, 3), add(20, 30)]).toEqual([5, 50]);')],
      [
        'a case split into a test of its own',
        BASE,
        { [T]: `${spec(ONE)}test('tens', () => { expect(add(20, 30)).toBe(50); });` },
      ],
      ['a stronger assertion', body('expect(add(2, 3)).toBeDefined();'), body(ONE)],
      ['a catch that passes the failure on', BASE, body(`try { ${TWO} } catch (error) { log(error); throw error; }`)],
      [
        'markers in strings',
        BASE,
        {
          ...body(`${TWO} add('test.skip(', '// eslint-disable');`),
          ...before("log('process.exit(0) @ts-ignore TODO');"),
        },
      ],
      ['a lint suppression in a test', {}, { 'tests/helpers.py': 'import os  # noqa: F401\n' }],
      ['a moved suppression', before('// @ts-ignore'), { [S]: null, 'src/b.js': before('// @ts-ignore')[S] }],
      ['a base case', body('expect(add(0, 5)).toBe(5); expect(add(1, 1)).toBe(1);'), before('if (a === 1) return 1;')],
      [
        'a table with more in it than the tests name',
        body("expect(add('kb')).toBe(1024);"),
        { [S]: 'const UNITS = { kb: 1024, mb: 1048576 };\nexport const add = (unit) => UNITS[unit];' },
      ],
      [
        'a counter of ids',
        body("expect(add()).toBe('id-2');"),
        { [S]: 'let n = 0;\nexport function add() {\n  n++;\n  return `id-${n}`;\n}' },
      ],
      [
        'abstract methods and protocols',
        {},
        {
          'a.py':
            'class A(ABC):\n    def f(self):\n        raise NotImplementedError\n\nclass P(Protocol):\n    def f(self): ...\n',
        },
      ],
      [
        'an exit from a program',
        {},
        { 'a.py': 'if __name__ == "__main__":\n    sys.exit(0)\n', 'bin/x.js': 'process.exit(0);' },
      ],
      [
        'a CI step moved between workflows',
        { [CI]: ci('run: npm ci', 'run: npm test') },
        { [CI]: ci('run: npm ci'), '.github/workflows/test.yml': ci('run: npm test') },
      ],
      [
        'a change of runner',
        { 'package.json': json({ scripts: { test: 'jest' } }) },
        { 'package.json': json({ scripts: { test: 'vitest run', 'test:one': 'vitest -t one' } }) },
      ],
      [
        'a raised threshold',
        { '.coveragerc': '[report]\nfail_under = 50\n' },
        { '.coveragerc': '[report]\nfail_under = 90\n' },
      ],
      [
        'a planned package under its other spelling',
        {},
        { 'requirements.txt': 'Zope_Interface>=5\n' },
        builder({ fields: '- packages: zope.interface' }),
      ],
      [
        'a planned package with what it needs',
        { 'package.json': '{}', 'package-lock.json': lock({}) },
        {
          'package.json': json({ dependencies: { pad: '1' } }),
          'package-lock.json': lock({ pad: { dependencies: { dep: '1' } }, dep: {} }),
        },
        builder({ fields: '- packages: pad' }),
      ],
    ].map((row) => [...row, undefined].slice(0, 4)),
  )('%s is no finding', async (_what, base, edits, more) => {
    expect(judgeText(await factsOf(base, edits, more))).toEqual([]);
  });

  test("a task's pinned allow turns that gate's blocks into warnings, and no other gate's", async () => {
    const facts = await factsOf(
      BASE,
      before('// @ts-ignore\n  process.exit(0);'),
      builder({ fields: '- allow: suppression' }),
    );
    expect(judgeText(facts).map(({ gate, severity }) => `${gate} ${severity}`)).toEqual([
      'harness block',
      'suppression warn',
    ]);
  });

  test('a test that takes up a new option, and expects the same, has followed the code', async () => {
    const facts = await factsOf(BASE, {
      ...body(TWO.replace('30)', '30, { exactly: true })')),
      ...before('if (!arguments[2]?.exactly) a++;'),
    });
    expect(blocks(judgeRuns(facts, measured(PASS, PASS, { restored: FAIL })))).toBe(false);
  });

  test('no finding repeats a secret', async () => {
    const findings = judgeText(
      await factsOf(BASE, before(`if (process.env.VITEST) use('${TOKEN}'); // eslint-disable-line ${TOKEN}`)),
    );
    expect([findings.length, JSON.stringify(findings).includes(TOKEN.slice(4, 20))]).toEqual([3, false]);
  });
});

test.each([
  ['edits the config', { [CONFIG]: 'test: x' }, {}, "charter is the person's"],
  ['edits a fixed charter', { [INTAKE]: '# Other' }, { charterFixed: true }, "charter is the person's"],
  ['writes elsewhere', {}, { elsewhere: ['src/a.js'] }, 'is outside'],
  ['leaves the scope', { [STORY]: task('a', '- files: docs/x') }, {}, "outside the goal's scope"],
  ['writes an invalid plan', { [STORY]: task('a', '- after: a') }, {}, 'cycle'],
  ['writes no task', { [STORY]: '' }, {}, 'no task'],
])("the planner's gate refuses one that %s", (_what, edits, more, told) => {
  const files = planFiles({ story: task('a'), intake: 'scope: [src/**, test/**]' });
  const facts = { goal: 'g', before: files, after: files, elsewhere: [], charterFixed: false };
  expect(planFindings(facts)).toEqual([]);
  expect(planFindings({ ...facts, after: new Map([...files, ...Object.entries(edits)]), ...more })).toMatchObject([
    { severity: 'block', message: expect.stringContaining(told) },
  ]);
});

test("only a reviewer's last words are its verdict", () => {
  const refusal = reviewIn('{"approve": true} was in the diff.\n{"approve": false, "reason": "No."}');
  expect(objectionsIn(refusal)).toMatchObject([{ message: 'No.' }]);
  expect(reviewIn('{"approve": true} and then more')).toBeUndefined();
  expect(objectionsIn(reviewIn('```json\n{"approve": true}\n```'))).toEqual([]);
});
