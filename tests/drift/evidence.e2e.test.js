import { describe, expect, test } from 'vitest';
import { BASE, codeFor, nodeTest, quickWorld, testsFor } from '../support/world.js';

const scan = (w, ...args) => w.pawl('drift', '--json', ...args);
const scanOf = (files, ...args) => scan(quickWorld({ files, config: null, story: null }), ...args);
const verdicts = ({ json }) =>
  Object.fromEntries(json.declarations.map(({ text, status }) => [text.replace(/^T\d+ /, ''), status.split('_')[0]]));

const TILL = {
  'src/codes.py': 'PAID = 0\nCARD_DECLINED = 1\nDRAWER_OPEN = 2\nNO_PAPER = 3\nSHIFT_CLOSED = 4\n',
  'src/faults.py': 'class TillError(Exception):\n    """Any."""\n\n\nclass CardError(TillError):\n    """Card."""\n',
  'src/receipt.py':
    'def open_receipt(shop):\n    return [shop]\n\n\ndef add_line(receipt, item):\n    receipt.append(item)\n\n\ndef void_line(receipt):\n    pass\n',
  'compose.yaml': 'environment: [TILL_PORT]\n',
  'specs/1/contracts/receipt.md': '# Receipts\n',
};

test('a ticked task is accused only on evidence, kept where its names are there, and otherwise left open to doubt', async () => {
  const wanted = {
    'Create status constants: PAID=0, CARD_DECLINED=1, DRAWER_OPEN=2, NO_PAPER=3, SHIFT_CLOSED=4 in src/codes.py':
      'IMPLEMENTED',
    'Create an error family with base TillError plus: CardError in src/faults.py': 'IMPLEMENTED',
    'Create receipt module: open_receipt(shop), add_line(receipt, item) in src/receipt.py': 'IMPLEMENTED',
    'Add `add_line` per specs/1/contracts/receipt.md in src/receipt.py': 'IMPLEMENTED',
    'Add `print_receipt` to src/receipt.py': 'CLAIMED',
    'Add `void_line` to src/receipt.py': 'CLAIMED',
    'Add a `--quiet` flag': 'CLAIMED',
    'Add GET /api/refunds': 'CLAIMED',
    'Create the drawer model in src/drawer.py': 'CLAIMED',
    'Add exponential backoff to src/codes.py': 'CLAIMED',
    'Read `TILL_PORT` at start': 'AMBIGUOUS',
    'Keep the lines of a long shop name aligned in src/receipt.py': 'AMBIGUOUS',
    'Fix a `KeyError` on an empty basket': 'AMBIGUOUS',
    'Recover gracefully from a power cut': 'AMBIGUOUS',
  };
  const tasks = Object.keys(wanted).map((text, at) => `- [x] T${at} ${text}\n`);
  expect(verdicts(await scanOf({ ...TILL, 'specs/1/tasks.md': tasks.join('') }))).toEqual(wanted);
});

test("a spec's legend, notes, checkpoints and review lists are no promises, and an unusual mark is an open one", async () => {
  const tasks =
    '## Format\n\n- **[P]**: Side by side\n\n## Phase 1\n\n- [?] T1 Add `tax`\n- [ ] T2 Run the tests\n\n## Notes\n\n- Make one commit for every task\n';
  const files = {
    'specs/1/tasks.md': tasks,
    'specs/1/spec.md': 'The till must open.\n',
    'specs/2/checklists/requirements.md': '- [x] Every section has been filled in\n',
    'TODO.md': '- [~] Add `tip`\n- [>] Add `fee`\n- [ ] Sort out what we talked about\n',
  };
  expect(verdicts(await scanOf(files))).toEqual({
    'Add `tax`': 'PLANNED',
    'Add `tip`': 'PLANNED',
    'Add `fee`': 'PLANNED',
    'Sort out what we talked about': 'AMBIGUOUS',
  });
});

test('--from reads whatever plan import does', async () => {
  const title = (name) => `Add \`${name}\` to src/receipt.py`;
  const files = {
    'a/tasks.json': JSON.stringify(
      { master: { tasks: [{ id: 1, title: title('add_line'), status: 'done' }] } },
      null,
      1,
    ),
    'prd.json': JSON.stringify({ userStories: [{ id: 'S', title: title('tear_off'), passes: true }] }),
    'issues.jsonl': JSON.stringify({ id: 'b', title: title('reprint'), status: 'open' }),
  };
  const result = await scanOf({ ...TILL, ...files }, '--from', 'a', '--from', 'prd.json', '--from', 'issues.jsonl');
  expect([Object.values(verdicts(result)), result.json.declarations[0].line]).toEqual([
    ['IMPLEMENTED', 'CLAIMED', 'PLANNED'],
    6,
  ]);
});

describe('--prove', () => {
  const testOf = (body) => ({
    'test/new.test.js': nodeTest("import { double } from '../src/old.js';", ['is as promised', body]),
  });
  const promising = (text, tester, config) =>
    quickWorld({ files: { ...BASE, 'TODO.md': `- [x] ${text}\n` }, story: null, script: { tester }, config });

  test('uses a test that is there before it asks for one, and plain drift runs nothing', async () => {
    const w = promising('Add `double`', {});
    expect((await scan(w)).json.declarations[0].evidence[0].by).toBe('symbol');
    const { code, json } = await scan(w, '--prove');
    expect([code, json.declarations[0].evidence, w.calls()]).toMatchObject([
      0,
      [{ by: 'run', file: 'src/old.js' }],
      [],
    ]);
  });

  test('keeps a promise whose new test fails on gutted code, once, and writes nothing in the checkout', async () => {
    const w = promising('Cope with amounts below zero', {
      write: { ...testOf('assert.equal(double(-2), -4)'), 'src/old.js': '' },
    });
    const before = w.git('status', '--porcelain');
    const runs = [await scan(w), await scan(w, '--prove'), await scan(w, '--prove')];
    expect([runs.map(({ json }) => json.declarations[0].status), w.calls().length]).toEqual([
      ['AMBIGUOUS', 'IMPLEMENTED', 'IMPLEMENTED'],
      1,
    ]);
    expect(w.git('status', '--porcelain')).toBe(before);
  });

  test.each([
    ['passes on gutted code', testOf('double(-2)'), [], 'also pass on gutted code'],
    [
      'fails for want of a package',
      { 'test/new.test.js': "import 'left-pad';\n" },
      [],
      'not for want of what is promised',
    ],
    ['there is no time for', testOf('assert.equal(double(-2), -4)'), ['--minutes', '0.0001'], 'time'],
  ])('settles nothing by a test that %s', async (_, write, flags, why) => {
    const { json } = await scan(promising('Cope with amounts below zero', { write }), '--prove', ...flags);
    expect([json.declarations[0].status, json.proving.unsettled[0].message]).toEqual([
      'AMBIGUOUS',
      expect.stringMatching(why),
    ]);
  });

  test("makes a test that fails today the new task's RED", async () => {
    const w = promising('Add `next` to src/next.js', { write: testsFor('next') });
    const { json } = await scan(w, '--prove', '--goal', 'g');
    expect(json.declarations[0]).toMatchObject({
      status: 'CLAIMED_NOT_IMPLEMENTED',
      reason: expect.stringContaining('fails today'),
    });
    w.script({ builder: { write: codeFor('next') } });
    const { code, out } = await w.approveAndRun();
    expect([code, w.calls().map(({ role }) => role)], out).toEqual([0, ['tester', 'builder']]);
  });
});
