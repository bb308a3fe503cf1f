// Holds the connection, on a thread of its own, so that the ledger can wait for an answer without an `await`.

import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { setTimeout } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';
import type pg from 'pg';
import { messageOf } from '../../core/stop.ts';
import { KEY, type Outcome, PATIENCE_MS, QUERY_MS, type Question, type Setup } from './protocol.ts';

const { driver, url, port, answered }: Setup = workerData;
const name = `pawl-${randomUUID()}`;
let client: pg.Client | undefined;
let everConnected = false;

class LockLost extends Error {}

/** A lost connection, or a server that is starting, stopping or full. Any other answer of a server is final. */
const passes = (error: unknown): boolean =>
  !(error instanceof LockLost) &&
  (!(error instanceof Error && 'severity' in error && 'code' in error) || /^(08|57P|53300)/.test(`${error.code}`));

async function connect(held: readonly string[]): Promise<pg.Client> {
  const { Client }: typeof pg = createRequire(driver)(driver);
  const fresh = new Client({
    connectionString: url,
    keepAlive: true,
    connectionTimeoutMillis: 10_000,
    query_timeout: QUERY_MS,
  });
  try {
    await fresh.on('error', () => {}).connect();
    // The server frees a dead machine's locks only once it finds the machine dead.
    await fresh.query(`SET application_name = '${name}'; SET synchronous_commit = on; SET lock_timeout = '10s';
      SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4`);
    if (everConnected) {
      const ghosts =
        'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1 AND pid <> pg_backend_pid()';
      await fresh.query(ghosts, [name]);
    }
    for (const lock of held) {
      await fresh.query(`SELECT pg_advisory_lock(${KEY})`, [lock]).catch((error) => {
        throw passes(error) ? error : new LockLost('the connection was lost, and another process has taken over');
      });
    }
    everConnected = true;
    return fresh;
  } catch (error) {
    fresh.end().catch(() => {});
    throw error;
  }
}

/** Every statement must be safe to repeat: one whose connection is lost may or may not have been done. */
async function answer({ sql, values, held, once }: Question): Promise<Outcome> {
  if (once && !client) return { rows: [] };
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(250)) {
    try {
      client ??= await connect(held);
      return { rows: (await client.query(sql, values)).rows ?? [] };
    } catch (error) {
      const code = error instanceof Error && 'code' in error ? `${error.code}` : undefined;
      if (passes(error)) client = void client?.end().catch(() => {});
      if (once || !passes(error) || !everConnected || Date.now() > deadline)
        return { error: messageOf(error) || `${code}`, code };
    }
  }
}

port.on('message', async (question: Question) => {
  port.postMessage(await answer(question));
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
});
