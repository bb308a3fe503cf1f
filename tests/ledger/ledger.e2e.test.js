// One suite, which both stores must pass.

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Database from 'libsql';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { link } from '../../src/ledger/chain.ts';
import { openProject } from '../../src/project/project.ts';
import { bundled } from '../support/bundle.js';
import { PASSWORD, postgres } from '../support/servers.js';
import { CHORES, chore, lacks, until, world } from '../support/world.js';

const tick = (ms) => ({ type: 'time.spent', goal: 'g', ms });

let server;
beforeAll(async () => {
  if (!lacks('postgres')) server = await postgres();
});
afterAll(() => server?.close());

/** A world on a store, with `sql` to go behind pawl's back. */
async function on(ledger, options = {}) {
  const url = ledger === 'postgres' ? await server.database() : undefined;
  const w = world({ ...options, config: { ledger, ...options.config }, env: { PAWL_DATABASE_URL: url } });
  const file = join(w.root, '.git/pawl/ledger.db');
  const sql = (statement) =>
    url ? server.sql(url, statement.replaceAll('events', 'pawl_events')) : new Database(file).exec(statement);
  const put = async ({ seq, at, goal, type, data, prev, hash }) => {
    const project = url ? '(SELECT project FROM pawl_ledgers), ' : '';
    await sql(`DELETE FROM events WHERE seq = ${seq}`);
    await sql(`INSERT INTO events VALUES (${project}${seq}, '${[at, goal, type, data, prev, hash].join("', '")}')`);
  };
  return { ...w, file, sql, put, open: () => openProject(w.root, w.env) };
}

async function filled(store) {
  const w = await on(store);
  const { ledger } = w.open();
  for (const ms of [1, 2, 3]) await ledger.append('g', tick(ms));
  return { ...w, entries: await ledger.entries() };
}

const problemOf = async (w) => (await w.pawl('verify', '--json')).json.problems[0]?.message;

describe.for(['sqlite', 'postgres'])('on %s', (store) => {
  const it = test.skipIf(store === 'postgres' && lacks('postgres'));

  it.each([
    ['an edited row', (w) => w.sql(`UPDATE events SET data = '{"ms":9}' WHERE seq = 2`), 'row 2 was edited'],
    [
      'reordered rows',
      (w) =>
        w.sql(
          'UPDATE events SET seq = 9 WHERE seq = 1; UPDATE events SET seq = 1 WHERE seq = 2; UPDATE events SET seq = 2 WHERE seq = 9',
        ),
      'row 1 was edited, moved',
    ],
    ['a dropped row', (w) => w.sql('DELETE FROM events WHERE seq = 2'), 'row 2 is missing'],
    ['a dropped newest row', (w) => w.sql('DELETE FROM events WHERE seq = 3'), 'row 3 is missing'],
    ['an emptied table', (w) => w.sql('DELETE FROM events'), 'row 1 is missing'],
    ['a well-hashed row in the middle', (w) => w.put(link(w.entries[0], '', tick(9))), "row 3 doesn't follow row 2"],
    ['a well-hashed newest row', (w) => w.put(link(w.entries[1], '', tick(9))), 'rewritten'],
    ['a well-hashed added row', (w) => w.put(link(w.entries[2], '', tick(9))), 'row 4 is forged'],
  ])('verify catches %s', async (_what, damage, told) => {
    const w = await filled(store);
    expect(await w.open().ledger.entries()).toHaveLength(3);
    await damage(w);
    const { code, json } = await w.pawl('verify', '--json');
    expect([code, json.problems[0].message]).toEqual([1, expect.stringContaining(told)]);
  });

  it('a newer format is refused and left untouched, by an import too', async () => {
    const w = await filled(store);
    await w.pawl('ledger', 'export', '../backup');
    const format = (version) =>
      w.sql(store === 'sqlite' ? `PRAGMA user_version = ${version}` : `UPDATE pawl_ledgers SET format = ${version}`);
    await format(2);
    for (const args of [['pause'], ['ledger', 'import', '../backup', '--replace']])
      expect(await w.pawl(...args)).toMatchObject({ code: 4, out: expect.stringContaining('Upgrade pawl') });
    await format(1);
    expect(await w.open().ledger.entries()).toEqual(w.entries);
  });

  it('a batch with an event that the loop forbids adds nothing', async () => {
    const w = await filled(store);
    const { ledger } = w.open();
    await expect(ledger.append('g', tick(4), { type: 'goal.unpaused', goal: 'g' })).rejects.toThrow('refused');
    expect([(await ledger.state('g')).spent.ms, await w.open().ledger.entries()]).toEqual([6, w.entries]);
  });

  it('any text and any bytes come back as they went in', async () => {
    const w = await on(store);
    const [text, bytes] = [
      "'); DROP TABLE events; -- \0 \ud800 \\u0000 ✓",
      Buffer.from(Array.from({ length: 256 }, (_, n) => n)),
    ];
    await w.open().ledger.append('g', { type: 'message.said', goal: 'g', text });
    const hashes = await Promise.all([bytes, Buffer.alloc(0)].map((content) => w.open().objects.put(content)));
    const { ledger, objects } = w.open();
    expect([
      (await ledger.state('g')).messages[0].text,
      ...(await Promise.all(hashes.map((hash) => objects.get(hash)))),
    ]).toEqual([text, bytes, Buffer.alloc(0)]);
    expect(await objects.damage('0'.repeat(64))).toContain('missing');
  });

  it('a lock has one holder, and others can see that it has', async () => {
    const w = await on(store);
    const [one, other] = [w.open().store, w.open().store];
    const release = await one.lock('g.run');
    expect([
      await one.lock('g.run', 0),
      await other.lock('g.run', 0),
      await one.isLocked('g.run'),
      await other.isLocked('g.run'),
      await other.isLocked('h.run'),
    ]).toEqual([undefined, undefined, true, true, false]);
    await release();
    expect([await other.isLocked('g.run'), typeof (await other.lock('g.run', 0))]).toEqual([false, 'function']);
  });

  it("a watcher hears of another's row", async () => {
    const w = await filled(store);
    const { store: watched, ledger } = w.open();
    let heard = 0;
    const stop = watched.watch(async () => {
      heard = (await ledger.state('g')).spent.ms;
    });
    await w.open().ledger.append('g', tick(4));
    await until(() => heard > 6);
    stop();
    expect(heard).toBe(10);
  });

  it('several processes append and read at once, and lose nothing', async () => {
    const w = await on(store);
    const contents = `import { openProject } from './src/project/project.ts';
      const [writer, reader] = [1, 2].map(() => openProject('.', process.env).ledger);
      (async () => { for (let n = 0; n < 40; n++) { await writer.append('g', { type: 'time.spent', goal: 'g', ms: 1 }); await reader.state('g'); } })();`;
    const built = bundled(contents, w.dir);
    const env = { ...w.env, ...built.env };
    await Promise.all(
      [1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, [built.script], { cwd: w.root, env })),
    );
    expect((await w.open().ledger.state('g')).spent.ms).toBe(160);
  });

  it('an export is a backup: it mends a damaged ledger, and forgets a later row only when told to', async () => {
    const w = await on(store, { story: chore('a'), script: CHORES, config: { test: 'true' } });
    await w.approveAndRun();
    const events = await w.events();
    await w.pawl('ledger', 'export', '../backup');
    await w.sql('DELETE FROM events WHERE seq = 2');
    expect((await w.pawl('ledger', 'import', '../backup', '--json')).json).toMatchObject({
      added: events.length,
      aside: expect.any(String),
    });
    expect([await w.events(), await problemOf(w)]).toEqual([events, undefined]);
    expect((await w.pawl('ledger', 'import', '../backup', '--json')).json.added).toBe(0);

    await w.pawl('revoke');
    expect([(await w.pawl('ledger', 'import', '../backup')).code, (await w.status()).grant]).toEqual([1, 'revoked']);
    expect((await w.pawlWith({ env: { CLAUDECODE: '1' } }, 'ledger', 'import', '../backup', '--replace')).code).toBe(3);
    expect([(await w.pawl('ledger', 'import', '../backup', '--replace')).code, (await w.status()).state]).toEqual([
      0,
      'done',
    ]);
  });
});

test('an export that is edited, cut short or newer is refused by its line, and one saved on Windows is not', async () => {
  const from = await filled('sqlite');
  await from.open().objects.put('pinned');
  const { stdout } = await from.pawl('ledger', 'export');
  const w = world();
  const told = async (stdin) => (await w.pawlWith({ stdin }, 'ledger', 'import')).out;
  expect(await told(stdout.replace('{\\"ms\\":2}', '{\\"ms\\":5}'))).toMatch(
    /stdin:3\s+The chain does not hold: row 2 was edited/,
  );
  expect(await told(stdout.replace(/.*"seq":3,"at".*\n/, ''))).toMatch(
    /stdin:5\s+Rows or objects before this are missing/,
  );
  expect(await told(stdout.replace(/.*\n$/, ''))).toContain('cut short');
  expect(await told(stdout.replace('"base64":"c', '"base64":"d'))).toMatch(/stdin:5\s+This object/);
  expect(await told(stdout.replace('"version":1', '"version":2'))).toContain('Upgrade pawl');
  expect(await w.events()).toEqual([]);
  expect(await told(`\ufeff${stdout.replaceAll('\n', '\r\n\r\n')}`)).toContain('3 events');
});

describe('the SQLite store', () => {
  test.each([
    ['file', (w) => w.write({ '.git/pawl/ledger.db': null }), 'is gone'],
    ['head', (w) => w.git('update-ref', '-d', 'refs/pawl/ledger'), 'refs/pawl/ledger, is gone'],
  ])('shows a deleted %s', async (_what, damage, told) => {
    const w = await filled('sqlite');
    damage(w);
    expect(await problemOf(w)).toContain(told);
  });

  test('takes a crash between moving the head and committing the row for no tampering', async () => {
    const w = await filled('sqlite');
    const [, from, to] = w.entries;
    w.sql('DELETE FROM events WHERE seq = 3');
    w.write({ [`.git/pawl/appending/${from.hash}-${to.hash}`]: '' });
    expect(await problemOf(w)).toBeUndefined();
    await w.approve();
    expect([await problemOf(w), w.sh('ls .git/pawl/appending')]).toEqual([undefined, '']);
  });

  test('that is no database is a broken instrument, with a way back', async () => {
    const w = await filled('sqlite');
    await w.pawl('ledger', 'export', '../backup');
    writeFileSync(w.file, 'not a database, '.repeat(100));
    const { code, out } = await w.pawl('status');
    expect([code, /can't be used.*ledger import/s.test(out), /\n\s+at /.test(out)]).toEqual([4, true, false]);
    const { aside } = (await w.pawl('ledger', 'import', '../backup', '--json')).json;
    expect([await w.open().ledger.entries(), readFileSync(aside, 'utf8')]).toEqual([
      w.entries,
      'not a database, '.repeat(100),
    ]);
  });
});

describe.skipIf(lacks('postgres'))('the PostgreSQL store', () => {
  test('takes a project in mid-goal and gives it back, with the same chain', async () => {
    const w = await on('postgres', {
      story: chore('a') + chore('b', '- after: a'),
      config: { ledger: 'sqlite', test: 'true' },
      script: { ...CHORES, 'builder b 1': { write: { 'PAWL_ASK.md': 'Question: which?' } } },
    });
    await w.approveAndRun();
    const move = async (from, to) => {
      const { stdout: stdin } = await w.pawl('ledger', 'export');
      w.write({ '.pawl/config.yaml': w.read('.pawl/config.yaml').replace(from, to) });
      expect((await w.pawlWith({ stdin }, 'ledger', 'import')).code).toBe(0);
      expect((await w.pawl('ledger', 'export')).stdout).toBe(stdin);
    };
    await move('ledger: sqlite', 'ledger: postgres');
    await w.pawl('say', 'either');
    expect((await w.run()).json.state).toBe('done');
    await move('ledger: postgres', 'ledger: sqlite');
    expect([(await w.status()).state, await problemOf(w), w.landed()]).toEqual(['done', undefined, ['a', 'b']]);
  });

  test('is one authority for clones: one approves, another claims and lands, and the first goes on from there', async () => {
    const w = await on('postgres', {
      story: chore('a') + chore('b', '- after: a'),
      config: { test: 'true' },
      intake: 'waves: flow',
    });
    w.commit();
    const other = w.clone('other');
    await w.approve();
    const { worktree } = (await other.pawl('claim', 'a', '--agent', 'far', '--json')).json;
    expect(await w.pawl('claim', 'a', '--agent', 'near')).toMatchObject({
      code: 1,
      out: expect.stringContaining('far holds it'),
    });
    writeFileSync(join(worktree, 'a.txt'), 'done');
    expect((await other.pawl('submit', 'a', '--agent', 'far')).code).toBe(0);
    w.script({ builder: { sh: 'echo "url:$PAWL_DATABASE_URL" > b.txt' } });
    expect([(await w.run()).code, w.landed(), w.git('show', 'pawl/g:b.txt')]).toEqual([0, ['a', 'b'], 'url:']);
    expect([(await w.pawl('verify', 'main..pawl/g')).code, (await other.pawl('verify')).code]).toEqual([0, 0]);
    expect((await other.pawl('status', '--json')).json.state).toBe('done');
  });

  test('shows a clone that its rows were dropped together with the head', async () => {
    const w = await filled('postgres');
    await w.sql(`DELETE FROM events WHERE seq = 3; UPDATE pawl_ledgers SET seq = 2, hash = '${w.entries[1].hash}'`);
    expect(await problemOf(w)).toContain('row 3 is missing: this clone has the head at row 3');
  });

  test('decides again where its connection was cut and another writer got in', async () => {
    const w = await filled('postgres');
    const [one, other] = [w.open(), w.open()];
    const seen = [];
    await one.ledger.transact('g', async ({ spent }, append) => {
      if (seen.push(spent.ms) === 1) {
        await other.store.connection.query(
          "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database ON database = oid WHERE locktype = 'advisory' AND datname = current_database()",
        );
        await other.ledger.append('g', tick(4));
      }
      append(tick(5));
    });
    expect([seen, (await w.open().ledger.state('g')).spent.ms]).toEqual([[6, 10], 15]);
  });

  test('does not block Ctrl-C while its server is silent', async () => {
    const w = await on('postgres');
    const silent = createServer(() => {}).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const PAWL_DATABASE_URL = `postgres://pawl@127.0.0.1:${silent.address().port}/pawl`;
    const run = w.pawlWith({ env: { PAWL_DATABASE_URL } }, 'run');
    const [socket] = await once(silent, 'connection');
    run.child.kill('SIGINT');
    expect((await run).code ?? 130).toBe(130);
    socket.destroy();
    silent.close();
  });

  test('says what is wrong with an address, and never shows its password', async () => {
    const w = await on('postgres');
    const url = w.env.PAWL_DATABASE_URL;
    const told = async (PAWL_DATABASE_URL) => (await w.pawlWith({ env: { PAWL_DATABASE_URL } }, 'status')).out;
    expect(await told('')).toContain('PAWL_DATABASE_URL is not set');
    expect(await told(url.replace(/&sslrootcert.*/, ''))).toMatch(/self.signed/);
    const wrong = await told(url.replace(PASSWORD, `${PASSWORD}x`));
    expect([wrong.includes('password authentication failed'), wrong.includes(PASSWORD)]).toEqual([true, false]);
    w.configure({ ledger: url });
    const { out } = await w.pawl('plan', 'show');
    expect([out.includes('does not belong in a file'), out.includes(PASSWORD)]).toEqual([true, false]);
  });
});
