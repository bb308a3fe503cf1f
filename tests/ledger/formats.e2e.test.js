// What a release stored must open in every later one. Add a folder for each new format, and never change one.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CONFIG, INTAKE, world } from '../support/world.js';

const FIXTURES = join(import.meta.dirname, '../fixtures');

describe.each(readdirSync(FIXTURES))('%s', (format) => {
  const fixture = (name) => join(FIXTURES, format, name);
  function restored(refs) {
    const w = world({ config: null, story: null });
    w.git(
      'fetch',
      '-q',
      '--update-head-ok',
      fixture('repository.bundle'),
      ...refs.map((ref) => `+refs/${ref}:refs/${ref}`),
    );
    w.git('reset', '-q', '--hard');
    return w;
  }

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
    const w = restored(['*']);
    for (const name of ['ledger.db', 'objects'])
      cpSync(fixture(name), join(w.root, '.git/pawl', name), { recursive: true });
    await goesOn(w);
  });

  test('its export imports, and the goal goes on', async () => {
    const w = restored(['heads/*', 'notes/*']);
    expect((await w.pawl('ledger', 'import', fixture('ledger.jsonl'))).code).toBe(0);
    await goesOn(w);
  });

  test("its command's record holds, and one of a newer format is refused", async () => {
    const w = restored(['heads/*']);
    expect((await w.pawl('evidence', 'verify', fixture('evidence.json'), '--rerun')).code).toBe(0);
    w.write({ '../newer.json': readFileSync(fixture('evidence.json'), 'utf8').replace(/:v\d+"/, ':v99"') });
    expect(await w.pawl('evidence', 'verify', '../newer.json')).toMatchObject({
      code: 1,
      out: expect.stringContaining('and this pawl reads'),
    });
  });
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
