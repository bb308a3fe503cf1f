import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type pg from 'pg';
import { Fault, messageOf } from '../../core/stop.ts';
import { Queue } from '../../core/turns.ts';
import { installCommand, load } from '../../process/optional.ts';

export const REMEDY = 'Check PAWL_DATABASE_URL, and that the server is up.';

/** The number of the lock whose name is a statement's first value. */
export const KEY = 'hashtextextended($1, 0)';

/** How long a connection that has worked is tried again, which covers a restart or a failover. */
const RECONNECT_MS = 120_000;
const QUERY_MS = 60_000;
/** How long a statement may still take once the process has been told to stop. */
const STOPPING_MS = 2000;

/** The driver has these two methods, and its published types lack them. */
type Client = pg.Client & { ref?(): void; unref?(): void };

class LockLost extends Error {}

const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error ? `${error.code}` : undefined;

/** A lost connection, or a server that is starting, stopping or full. Any other answer of a server is final. */
function isTemporary(error: unknown): boolean {
  if (error instanceof LockLost) return false;
  const fromServer = error instanceof Error && 'severity' in error;
  return !fromServer || /^(08|57P|53300)/.test(`${codeOf(error)}`);
}

/** One connection to PostgreSQL, which is made at the first query and made again when it is lost. */
export class Connection {
  /** The session locks that it has taken. A new connection takes them again before it does anything else. */
  readonly locks = new Set<string>();
  readonly name: string;
  private readonly application = `pawl-${randomUUID()}`;
  private readonly queue = new Queue();
  private readonly stopping = new AbortController();
  private client?: Client;
  private everConnected = false;

  constructor(private readonly url: string | undefined) {
    const { host, pathname } = URL.canParse(url ?? '') ? new URL(url ?? '') : { host: '', pathname: '' };
    this.name = `postgres://${host}${pathname}`;
  }

  /**
   * Every statement must be safe to repeat: one whose connection is lost may or may not have been done.
   * `harmless` is the code of an error that stands for no rows.
   */
  query<Row extends pg.QueryResultRow>(sql: string, values?: unknown[], harmless?: string): Promise<Row[]> {
    return this.queue.run(async () => {
      for (const deadline = Date.now() + RECONNECT_MS; ; await setTimeout(250)) {
        try {
          return await this.send<Row>(sql, values);
        } catch (error) {
          if (error instanceof Fault) throw error;
          if (harmless && codeOf(error) === harmless) return [];
          const waits = isTemporary(error) && this.everConnected && !this.stopping.signal.aborted;
          if (waits && Date.now() < deadline) continue;
          throw new Fault(`The ledger ${this.name} can't be used: ${messageOf(error) || codeOf(error)}.`, REMEDY);
        }
      }
    });
  }

  /** It can't fail: a connection that is lost has no lock. */
  async release(lock: string): Promise<void> {
    this.locks.delete(lock);
    await this.queue
      .run(async () => this.client && this.send(`SELECT pg_advisory_unlock(${KEY})`, [lock]))
      .catch(() => {});
  }

  /** From now on, a server that is away or silent is a failure, and is not waited for. */
  stopWaiting(): void {
    this.stopping.abort();
  }

  private async send<Row extends pg.QueryResultRow>(sql: string, values?: unknown[]): Promise<Row[]> {
    const client = this.client ?? this.newClient();
    const hangUp = () => client.connection.stream.destroy(new Error('it does not answer, and pawl was told to stop'));
    let timer: NodeJS.Timeout | undefined;
    const hangUpSoon = () => {
      timer = globalThis.setTimeout(hangUp, STOPPING_MS);
    };
    if (this.stopping.signal.aborted) hangUpSoon();
    this.stopping.signal.addEventListener('abort', hangUpSoon);
    try {
      if (this.client) client.ref?.();
      else await this.connect(client);
      return (await client.query<Row>(sql, values)).rows ?? [];
    } catch (error) {
      if (isTemporary(error) || !this.client) {
        this.client = undefined;
        client.connection.stream.destroy();
      }
      throw error;
    } finally {
      clearTimeout(timer);
      this.stopping.signal.removeEventListener('abort', hangUpSoon);
      // An idle connection must not keep the process alive.
      client.unref?.();
    }
  }

  private newClient(): Client {
    const { url } = this;
    if (!url || !/^postgres(ql)?:\/\//.test(url)) {
      throw new Fault(
        `The ledger is in PostgreSQL, and PAWL_DATABASE_URL is ${url ? 'no such address' : 'not set'}.`,
        'Set it in the environment, as postgres://user:password@host/database.',
      );
    }
    const install = installCommand(['pg']);
    if (install) throw new Fault('The ledger is in PostgreSQL, which needs an optional package.', install);
    const settings = { connectionString: url, keepAlive: true, connectionTimeoutMillis: 10_000 };
    return new (load<typeof pg>('pg').Client)({ ...settings, query_timeout: QUERY_MS }).on('error', () => {});
  }

  private async connect(client: Client): Promise<void> {
    await client.connect();
    // The server frees a dead machine's locks only once it finds the machine dead.
    await client.query(`SET application_name = '${this.application}'; SET synchronous_commit = on;
      SET lock_timeout = '10s'; SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4`);
    if (this.everConnected) {
      const endEarlierConnections =
        'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1 AND pid <> pg_backend_pid()';
      await client.query(endEarlierConnections, [this.application]);
    }
    for (const lock of this.locks) {
      await client.query(`SELECT pg_advisory_lock(${KEY})`, [lock]).catch((error) => {
        throw isTemporary(error) ? error : new LockLost('the connection was lost, and another process has taken over');
      });
    }
    this.everConnected = true;
    this.client = client;
  }
}
