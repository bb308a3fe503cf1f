// The reviewer's counterexamples and mutants are run, and only what they show counts. The reviewer here is scripted.
import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  BASE,
  blockers,
  FEW_PROBES,
  nodeTest,
  ONCE,
  quickWorld,
  STORY as STORY_FILE,
  until,
} from '../support/world.js';

const PROSE = '1. Shipping costs five euros for a small order.\n2. It is free from fifty euros up.';
const STORY = `## a: Charge for shipping\n- files: src/fee.js\n- tests: test/fee.test.js\n\n${PROSE}\n`;
const spec = (...cases) => nodeTest("import { fee } from '../src/fee.js';", ...cases);
const [SMALL, LARGE, EDGE] = [
  ['a small order pays', 'assert.equal(fee(10), 5)'],
  ['a large order is free', 'assert.equal(fee(80), 0)'],
  ['fifty is free', 'assert.equal(fee(50), 0)'],
];
const [WEAK, STRONG] = [
  [SMALL, LARGE],
  [SMALL, LARGE, EDGE],
].map((cases) => ({ write: { 'test/fee.test.js': spec(...cases) } }));
const code = (test) => ({
  write: { 'src/fee.js': `export function fee(euros) {\n  if (${test}) return 0;\n  return 5;\n}\n` },
});
const [RIGHT, WRONG] = [code('euros >= 50'), code('euros > 50')];
const mutant = (old, changed, path = 'src/fee.js') => ({ met: true, mutant: { path, old, new: changed } });
const counter = (path = 'test/edge.test.js', text = spec(EDGE)) => ({
  met: false,
  why: 'Fifty pays.',
  counterexample: { path, text },
});
const [PAYS, FREE] = [mutant('return 5;', 'return 6;'), mutant('>= 50', '> 50')];
const says = (criteria, more) => ({
  print: JSON.stringify({ approve: true, reason: 'It costs a query.', criteria, ...more }),
});

const shop = (script, options) => quickWorld({ story: STORY, config: { reviewer: true }, script, ...options });
const proofOf = ({ json }) => (json.tasks?.[0] ?? json).criteria.map(({ status, basis }) => basis ?? status);
const roles = (w) =>
  w
    .calls()
    .map(({ role }) => role)
    .join(' ');

test('a counterexample is mended and lands as a test, and a sync and a rerun set the exam again with no reviewer', async () => {
  const w = shop({
    tester: WEAK,
    'builder a 1': WRONG,
    builder: RIGHT,
    'reviewer a 1': says({ 1: PAYS, 2: counter() }),
    reviewer: says({ 1: PAYS, 2: FREE }),
  });
  const ran = await w.approveAndRun();
  expect([proofOf(ran), ran.json.tasks[0].criteria[1].tests]).toEqual([['mutant', 'mutant'], ['fifty is free']]);
  expect(w.calls('builder')[1].prompt).toMatch(/test\/edge.test.js.*are frozen.*Criterion 2 is not met.*Fifty pays/s);
  for (const shown of [ran, await w.pawl('status'), await w.pawl('report', '--format', 'markdown')])
    expect(shown.out).toContain('It costs a query.');
  expect((await w.pawl('status')).out).toMatch(
    /Basis: mutant.*Mutant of src\/fee.js \(a test fails on it\):\s+- >= 50\s+\+ > 50/s,
  );

  w.git('commit', '-q', '--allow-empty', '-m', 'main moves');
  expect([proofOf(await w.pawl('sync', '--json')), roles(w)]).toEqual([
    ['mutant', 'mutant'],
    'tester builder reviewer builder reviewer',
  ]);
  expect(w.git('show', 'pawl/g:test/edge.test.js')).toContain('fee(50)');
  w.write({ '../record.json': w.git('notes', '--ref', 'pawl', 'show', 'pawl/g') });
  expect((await w.pawl('evidence', 'verify', '../record.json', '--rerun', '--json')).json).toMatchObject({
    ok: true,
    reran: true,
  });

  w.write({ [STORY_FILE]: STORY.replace('1. Ship', '1. A negative amount is rejected.\n1. Ship') });
  await w.approve();
  w.git('commit', '-q', '--allow-empty', '-m', 'main moves again');
  expect(proofOf(await w.pawl('sync', '--json'))).toEqual(['unproven', 'mutant', 'mutant']);
});

test('a mutant that another task has masked by the time that the work lands proves nothing', async () => {
  const settings = 'export const FEES = { small: 5 };\n';
  const reading = "import { FEES } from './fees.js';\nexport const fee = () => ({ small: 5, ...FEES }).small;\n";
  const w = shop(
    {
      tester: { write: { 'test/fee.test.js': spec(SMALL) } },
      builder: { write: { 'src/fee.js': reading } },
      reviewer: {
        ...says({ 1: mutant('small: 5', 'small: 6') }),
        sh: 'touch $OUT/asked; until [ -e $OUT/moved ]; do sleep 0.1; done',
      },
    },
    { files: { ...BASE, 'src/fees.js': 'export const FEES = {};\n' } },
  );
  const running = w.approveAndRun();
  await until(() => w.exists('../out/asked'));
  w.sh('git worktree add -q ../by-hand pawl/g');
  w.write({ '../by-hand/src/fees.js': settings });
  w.sh(
    'cd ../by-hand && git commit -qam "Set the fee" && cd - && git worktree remove ../by-hand && touch ../out/moved',
  );
  expect((await running).json.tasks[0].criteria[0]).toMatchObject({
    status: 'unproven',
    experiment: { outcome: 'passed' },
  });
});

test.for([
  ['catches it, and the criterion is proven', STRONG, 'mutant'],
  ["doesn't, and the task lands unproven", WEAK, 'unproven'],
  ['is refused, and the task lands with the tests that it had', { write: { 'stray.txt': '' } }, 'unproven'],
])('a survivor goes to the tester once, at no cost. Its test %s', async ([, second, proof]) => {
  const w = shop(
    {
      'tester a 1': WEAK,
      tester: { ...second, sh: 'test -e src/fee.js' },
      builder: RIGHT,
      reviewer: says({ 1: PAYS, 2: FREE }),
    },
    { intake: ONCE },
  );
  const ran = await w.approveAndRun();
  expect([ran.code, proofOf(ran), roles(w)]).toEqual([0, ['mutant', proof], 'tester builder reviewer tester']);
  expect(w.calls('tester')[1].prompt).toMatch(/criterion 2 is broken like this:\s+- >= 50/);
});

test("only the tester's first turn at a survivor is free", async () => {
  const broken = { write: { 'test/fee.test.js': spec(SMALL, LARGE, ['edge', 'assert.equal(feeOf(50), 0)']) } };
  const w = shop({ 'tester a 1': WEAK, tester: broken, builder: RIGHT, reviewer: says({ 2: FREE }) }, { intake: ONCE });
  expect([(await w.approveAndRun()).json.tasks[0].state, w.calls('tester').length < 4]).toEqual(['waiting', true]);
});

test('a builder that disputes a counterexample has the tester remove it', async () => {
  const wrong = counter('test/edge.test.js', spec(['nought is free', 'assert.equal(fee(0), 0)']));
  const disputes = { write: { 'PAWL_ASK.md': 'Dispute: test/edge.test.js asks for more than the story.' } };
  const w = shop({
    tester: STRONG,
    'tester a 2': { write: { 'test/edge.test.js': null } },
    builder: RIGHT,
    'builder a 2': disputes,
    'reviewer a 1': says({ 1: wrong }),
    reviewer: says({ 1: PAYS }),
  });
  expect([(await w.approveAndRun()).code, w.git('diff', '--name-only', 'main', 'pawl/g')]).toEqual([
    0,
    'src/fee.js\ntest/fee.test.js',
  ]);
});

test('a refactor is examined by its old tests, and a counterexample lands with it', async () => {
  const files = { ...BASE, ...code('50 <= euros').write, ...WEAK.write };
  const story = STORY.replace('- tests: test/fee.test.js', '- kind: refactor');
  const w = shop(
    {
      'builder a 1': WRONG,
      builder: RIGHT,
      'reviewer a 1': says({ 2: counter() }),
      reviewer: says({ 1: PAYS, 2: FREE }),
    },
    { files, story },
  );
  expect(proofOf(await w.approveAndRun())).toEqual(['mutant', 'mutant']);
  w.write({ 'test/edge.test.js': spec(SMALL) });
  w.commit("Take the counterexample's name");
  expect((await w.pawl('sync')).code).toBe(0);
});

test('an outside agent is refused by a counterexample, and need not copy it to land', async () => {
  const w = shop({ 'reviewer a 1': says({ 2: counter() }), reviewer: says({ 2: FREE }) });
  await w.approve();
  const { worktree } = (await w.pawl('claim', 'g', 'a', '--json')).json;
  const submit = async ({ write }) => {
    w.write(
      Object.fromEntries(
        Object.entries({ ...WEAK.write, ...write }).map(([path, text]) => [
          `${relative(w.root, worktree)}/${path}`,
          text,
        ]),
      ),
    );
    return (await w.pawlWith({ cwd: worktree }, 'submit', 'g', 'a', '--json')).json.verdict;
  };
  expect([
    await submit(WRONG),
    await submit(RIGHT),
    w.git('ls-tree', '--name-only', 'pawl/g', 'test/edge.test.js'),
  ]).toEqual(['refused', 'passed', 'test/edge.test.js']);
});

test("an experiment that can't be trusted shows nothing, and refuses nothing", async () => {
  const useless = [
    [{ met: true }, 'set no experiment'],
    [counter(), 'passes'],
    [counter('test/b.test.js', spec(['x', 'assert.equal(nowhere(50), 0)'])), "can't run the code"],
    [counter('test/c.test.js', "import 'nowhere';"), 'does not load'],
    [counter('test/d.test.js', spec(['x', "assert.fail('no')"])), 'can never pass'],
    [counter('test/fee.test.js'), 'not a new file'],
    [counter('test/../../e.test.js'), 'no name for a test file'],
    [counter('src/f.js'), 'no name for a test file'],
    [counter('other/g.test.js'), "outside the goal's scope"],
    [counter('test/h.test.js', ' '.repeat(70_000)), 'longer than'],
    [mutant('>= 50', '>= ('), 'did not run'],
    [mutant('return', 'throw'), 'stands 2 times'],
    [mutant('return 5;', 'process.exit(3);'), 'did not run'],
    [mutant('fee(10), 5', 'fee(10), 6', 'test/fee.test.js'), "not the product's own code"],
    [mutant('"module"', '"commonjs"', 'package.json'), "not the product's own code"],
    [mutant('a', 'b', '../../etc/hostname'), 'no text file'],
    [mutant('a', 'b', 'x'.repeat(100_000)), 'no text file'],
    [PAYS, 'fails on'],
    [PAYS, 'has it already'],
  ];
  const story = STORY.replace(PROSE, useless.map((_, at) => `${at + 1}. It holds.`).join('\n'));
  const w = shop(
    { tester: STRONG, builder: RIGHT, reviewer: says(useless.map(([answer]) => answer)) },
    { story, intake: 'scope: [src/**, test/**]' },
  );
  const { code: exit, json } = await w.approveAndRun();
  expect([exit, json.tasks[0].criteria.map(({ reason }) => reason)]).toEqual([
    0,
    useless.map(([, reason]) => expect.stringContaining(reason)),
  ]);
  expect(json.tasks[0].criteria.filter(({ status }) => status === 'proven')).toHaveLength(1);
  expect(JSON.stringify(json).length).toBeLessThan(20_000);
});

test("a template's mutant and an old test prove what no syntax tree could", async () => {
  const reads = "import fs from 'node:fs';\nconst page = fs.readFileSync('page.html', 'utf8');";
  const files = {
    ...BASE,
    'page.html': '<h1>Shop</h1>\r\n',
    'test/title.test.js': nodeTest(reads, ['has its title', 'assert.match(page, /Shop/)']),
  };
  const w = shop(
    {
      tester: { write: { 'test/page.test.js': nodeTest(reads, ['has a basket', 'assert.match(page, /Basket/)']) } },
      builder: { write: { 'page.html': '<h1>Shop</h1>\r\n<a>Basket</a>\r\n' } },
      reviewer: says({
        1: mutant('</h1>\n<a>Basket', '</h1>\n<a>', 'page.html'),
        2: mutant('Shop', 'Store', 'page.html'),
      }),
    },
    {
      files,
      story:
        '## a: Link\n- files: page.html\n- tests: test/page.test.js\n\n1. It links to the basket.\n2. The title stays.\n',
    },
  );
  expect((await w.approveAndRun()).json.tasks[0].criteria.map(({ tests }) => tests)).toEqual([
    ['has a basket'],
    ['has its title'],
  ]);
});

test('tests that depend on nothing are still refused where the exam leaves their function open', async () => {
  const idle = { write: { 'test/fee.test.js': spec(['is a number', "assert.equal(typeof fee(1), 'number')"]) } };
  const w = shop({ tester: idle, builder: RIGHT, reviewer: says({}) }, { intake: ONCE });
  expect(blockers((await w.approveAndRun()).json)).toEqual(['criteria']);
});

test('work that landed with no reviewer is examined by a sync, once there is one', async () => {
  const w = shop({ tester: STRONG, builder: RIGHT, reviewer: says({ 1: PAYS, 2: FREE }) }, { config: {} });
  await w.approveAndRun();
  w.configure({ ...FEW_PROBES, reviewer: true });
  await w.approve();
  w.git('commit', '-q', '--allow-empty', '-m', 'main moves');
  expect([proofOf(await w.pawl('sync', '--json')), roles(w)]).toEqual([
    ['mutant', 'mutant'],
    'tester builder reviewer',
  ]);
});

describe('check --review', () => {
  function branch(reviewer, { files = BASE, change = { ...WEAK.write, ...WRONG.write } } = {}) {
    const w = shop({ reviewer }, { story: null, files });
    w.commit();
    w.write(change);
    w.commit('Charge for shipping\n\nIt is free from\nfifty euros up.');
    return Object.assign(w, { check: (...flags) => w.pawl('check', '--base', 'HEAD^', '--review', ...flags) });
  }

  test("prints a story's counterexample ready to commit, and writes nothing", async () => {
    const w = branch(says({ 1: PAYS, 2: counter() }, { approve: false }));
    w.write({ '../story.md': PROSE });
    const { code: exit, stdout } = await w.check('--story', '../story.md');
    expect([exit, w.git('status', '--porcelain')]).toEqual([1, '']);
    expect(stdout).toContain(`ready to commit as test/edge.test.js:\n\n${spec(EDGE).trimEnd()}`);
    expect(stdout).not.toContain('With no failing test');
    expect((await w.check('--no-run')).code).toBe(2);
  });

  test("takes criteria from the commit messages, drops one whose words are not there, and refuses on no one's word", async () => {
    const quoting = (quote, answer) => ({ text: 'Free from fifty.', quote, ...answer });
    const invented = await branch(
      says(
        { 1: quoting('free from forty euros', counter()), 2: quoting('Charge for shipping', { met: false }) },
        { approve: false },
      ),
    ).check('--json');
    expect([
      invented.code,
      proofOf(invented),
      invented.json.findings.filter(({ gate }) => gate === 'review').length,
    ]).toEqual([0, ['unproven'], 3]);
    const quoted = await branch(says({ 1: quoting('free from fifty euros up', counter()) })).check('--json');
    expect([quoted.code, quoted.json.criteria]).toMatchObject([
      1,
      [{ status: 'unmet', quote: 'free from fifty euros up' }],
    ]);
  });

  test("a dropped criterion's exam is not run, though it has the number of the story's own", async () => {
    const w = branch(says({ 1: { text: 'Free from forty.', quote: 'free from forty euros', ...counter() } }));
    w.write({ '../story.md': 'Shipping is free from fifty euros up.\n' });
    const checked = await w.check('--story', '../story.md', '--json');
    expect([checked.code, proofOf(checked)]).toEqual([0, ['unproven']]);
  });

  test('warns of a regression, and only if its test passes on the base', async () => {
    const checkFrom = (before) =>
      branch(says({}, { regression: counter() }), { files: { ...BASE, ...before.write }, change: WRONG.write }).check();
    const broke = await checkFrom(RIGHT);
    expect([broke.code, broke.stdout]).toEqual([
      0,
      expect.stringMatching(/fails with it\. Fifty pays.*ready to commit/s),
    ]);
    expect((await checkFrom(code('euros > 60'))).stdout).not.toContain('test/edge.test.js');
  });

  test('finds an installed agent where there is no config, and says so where there is none', async () => {
    const w = quickWorld({ config: null, story: null });
    w.write({ ...WEAK.write, ...WRONG.write, '../story.md': PROSE });
    w.sh('mkdir ../bin && for tool in git node npm sh env; do ln -s "$(command -v $tool)" ../bin; done');
    const check = () =>
      w.pawlWith({ env: { PATH: `${w.dir}/bin` } }, 'check', '--base', 'HEAD', '--review', '--story', '../story.md');
    expect(await check()).toMatchObject({ code: 4, out: expect.stringContaining('none is installed') });
    const result = JSON.stringify({ type: 'result', result: says({ 2: counter() }).print });
    w.write({ '../bin/claude': `#!/usr/bin/env node\nconsole.log(${JSON.stringify(result)});\n` });
    expect((await check()).code).toBe(1);
  });
});
