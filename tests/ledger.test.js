import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { openProject } from '../src/engine/project.ts';
import { link } from '../src/ledger/chain.ts';
import { ROOT } from './support/tools.js';
import { world } from './support/world.js';

const tick = (ms) => ({ type: 'time.spent', goal: 'g', ms });

function filled() {
  const w = world();
  const { ledger } = openProject(w.root, w.env);
  for (const ms of [1, 2, 3]) ledger.append('g', tick(ms));
  const file = join(w.root, '.git/pawl/ledger.db');
  return { w, entries: ledger.entries(), file, database: new Database(file) };
}
const insert = (database, row) =>
  database.prepare('INSERT OR REPLACE INTO events VALUES (:seq, :at, :goal, :type, :data, :prev, :hash)').run(row);

test.each([
  [
    'an edited row',
    ({ database }) => database.exec(`UPDATE events SET data = '{"ms":9}' WHERE seq = 2`),
    'row 2 was edited',
  ],
  [
    'reordered rows',
    ({ database }) =>
      database.exec(
        'UPDATE events SET seq = 9 WHERE seq = 1; UPDATE events SET seq = 1 WHERE seq = 2; UPDATE events SET seq = 2 WHERE seq = 9',
      ),
    'row 1 was edited, moved',
  ],
  ['a dropped row', ({ database }) => database.exec('DELETE FROM events WHERE seq = 2'), 'row 2 is missing'],
  ['a dropped newest row', ({ database }) => database.exec('DELETE FROM events WHERE seq = 3'), 'row 3 is missing'],
  ['an emptied table', ({ database }) => database.exec('DELETE FROM events'), 'row 1 is missing'],
  ['a deleted file', ({ w }) => w.write({ '.git/pawl/ledger.db': null }), 'is gone'],
  ['a deleted head', ({ w }) => w.git('update-ref', '-d', 'refs/pawl/ledger'), 'refs/pawl/ledger, is gone'],
  [
    'a well-hashed row in the middle',
    ({ database, entries }) => insert(database, link(entries[0], '', tick(9))),
    "row 3 doesn't follow row 2",
  ],
  ['a well-hashed newest row', ({ database, entries }) => insert(database, link(entries[1], '', tick(9))), 'rewritten'],
  [
    'a well-hashed added row',
    ({ database, entries }) => insert(database, link(entries[2], '', tick(9))),
    'row 4 is forged',
  ],
])('verify catches %s', async (_what, damage, told) => {
  const made = filled();
  expect((await made.w.pawl('verify')).code).toBe(0);
  damage(made);
  const { code, json } = await made.w.pawl('verify', '--json');
  expect([code, json.problems[0].message]).toEqual([1, expect.stringContaining(told)]);
});

test('a crash between moving the head and committing the row is not taken for tampering', async () => {
  const { w, entries, database } = filled();
  const [, from, to] = entries;
  database.exec('DELETE FROM events WHERE seq = 3');
  w.write({ [`.git/pawl/appending/${from.hash}-${to.hash}`]: '' });
  expect((await w.pawl('verify')).code).toBe(0);
  await w.approve();
  expect([(await w.pawl('verify')).code, w.sh('ls .git/pawl/appending')]).toEqual([0, '']);
});

test('a newer format is refused and left untouched', async () => {
  const { w, database, file } = filled();
  database.exec('PRAGMA user_version = 2');
  const before = readFileSync(file);
  const { code, out } = await w.pawl('revoke');
  expect([code, out, readFileSync(file).equals(before)]).toEqual([4, expect.stringContaining('Upgrade pawl'), true]);
});

test('a file that is no database is a broken instrument, with no stack trace', async () => {
  const { w } = filled();
  w.write({ '.git/pawl/ledger.db': 'not a database, '.repeat(100) });
  const { code, out } = await w.pawl('status');
  expect([code, /can't be used/.test(out), /\n\s+at /.test(out)]).toEqual([4, true, false]);
});

test('several processes append and read at once, and lose nothing', async () => {
  const w = world();
  const contents = `import { openProject } from './src/engine/project.ts';
    const { ledger } = openProject('.', process.env);
    for (let n = 0; n < 40; n++) { ledger.append('g', { type: 'time.spent', goal: 'g', ms: 1 }); openProject('.', process.env).ledger.state('g'); }`;
  const outfile = join(w.dir, 'writer.cjs');
  buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, platform: 'node', external: ['libsql'], outfile });
  const env = { ...w.env, NODE_PATH: join(ROOT, 'node_modules') };
  await Promise.all([1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, [outfile], { cwd: w.root, env })));
  expect(openProject(w.root, w.env).ledger.state('g').spent.ms).toBe(160);
});
