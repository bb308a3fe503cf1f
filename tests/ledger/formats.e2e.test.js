// What a release stored must open in every later one. Add a folder for each new format, and never change one.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CONFIG, INTAKE, world } from '../support/world.js';

const FIXTURES = join(import.meta.dirname, '../fixtures');

function restored(folder, refs) {
  const w = world({ config: null, story: null });
  const bundle = join(FIXTURES, folder, 'repository.bundle');
  w.git('fetch', '-q', '--update-head-ok', bundle, ...refs.map((ref) => `+refs/${ref}:refs/${ref}`));
  w.git('reset', '-q', '--hard');
  return w;
}

function restoredWithLedger(folder) {
  const w = restored(folder, ['*']);
  for (const name of ['ledger.db', 'objects'])
    cpSync(join(FIXTURES, folder, name), join(w.root, '.git/pawl', name), { recursive: true });
  return w;
}

describe.each(readdirSync(FIXTURES).filter((name) => name.startsWith('format-')))('%s', (format) => {
  const fixture = (name) => join(FIXTURES, format, name);
  async function goesOn(w) {
    // Only the pinned plan is left.
    w.write({ '.pawl/goals': null });
    const { tasks } = await w.status();
    expect(tasks.map(({ id, state, attempts }) => [id, state, attempts])).toEqual([
      ['a', 'landed', 3],
      ['b', 'waiting', 1],
    ]);
    await w.pawl('say', 'either');
    expect([(await w.run()).code, w.landed()]).toEqual([0, ['a', 'b']]);
    for (const range of [[], ['main..pawl/g']]) expect((await w.pawl('verify', ...range)).code).toBe(0);
  }

  test('its ledger, pinned plan and evidence open, and the goal goes on', async () => {
    await goesOn(restoredWithLedger(format));
  });

  test('its export imports, and the goal goes on', async () => {
    const w = restored(format, ['heads/*', 'notes/*']);
    expect((await w.pawl('ledger', 'import', fixture('ledger.jsonl'))).code).toBe(0);
    await goesOn(w);
  });

  test("its command's record holds, and one of a newer format is refused", async () => {
    const w = restored(format, ['heads/*']);
    expect((await w.pawl('evidence', 'verify', fixture('evidence.json'), '--rerun')).code).toBe(0);
    w.write({ '../newer.json': readFileSync(fixture('evidence.json'), 'utf8').replace(/:v\d+"/, ':v99"') });
    expect(await w.pawl('evidence', 'verify', '../newer.json')).toMatchObject({
      code: 1,
      out: expect.stringContaining('and this pawl reads'),
    });
  });
});

test('a goal that b69687c left in the middle of a sync, with a question open and a line of a person in a merge, goes on', async () => {
  const w = restoredWithLedger('release-b69687c');
  const statusOf = async (...command) => (await w.pawl(...command, 'checkout', '--json')).json;
  const statesOf = ({ tasks }) => tasks.map(({ state }) => state);
  const found = await statusOf('status');
  expect([statesOf(found), found.tasks[0].criteria.length, (await w.pawl('verify')).code]).toEqual([
    ['landed', 'waiting', 'waiting'],
    1,
    0,
  ]);

  await w.pawl('say', 'checkout', '--task', 'b', 'both');
  expect(statesOf(await statusOf('sync'))).toEqual(['landed', 'landed', 'waiting']);
  await w.pawl('say', 'checkout', '--task', 'c', 'either');
  expect([(await statusOf('run')).state, (await w.pawl('verify')).code]).toEqual(['done', 0]);
  expect(w.git('show', 'pawl/checkout:NOTES.md', 'pawl/checkout:b.txt')).toMatch(/line 28, by hand.*theirs\ndone/s);
  const proofsOf = async (range) => (await w.pawl('verify', range, '--json')).json.commits.map(({ status }) => status);
  expect(await proofsOf('main..pawl/checkout')).toEqual(['proven', 'proven', 'unproven', 'proven']);
  // Its loops left no note, which is not to say that anybody has altered them.
  expect(await proofsOf(w.git('for-each-ref', '--format=%(refname)', 'refs/heads/pawl/loop*'))).toEqual(['unproven']);
});

test.each([
  [CONFIG, 'version: 2\nsuite: x\n'],
  [INTAKE, '---\nversion: 2\nlimits: x\n---\n'],
])('a newer %s is refused as newer, and left as it is', async (path, text) => {
  const w = world();
  w.write({ [path]: text });
  await w.pawl('init');
  expect([await w.pawl('plan', 'show'), w.read(path)]).toMatchObject([
    { code: 2, out: expect.stringContaining('Upgrade pawl') },
    text,
  ]);
});
