import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as z from 'zod';
import { Fault } from '../../core/stop.ts';
import { parseJson } from '../../core/text.ts';
import type { Repository } from '../../git/git.ts';
import { rootCommit } from '../../git/history.ts';
import { writeWhole } from '../../process/files.ts';
import { GENESIS, type Head, type Row } from '../chain.ts';
import { apart, FORMAT, Newer, type ObjectStore, type Release, type Store } from '../store.ts';
import { Connection, KEY, REMEDY } from './connection.ts';

/** What a clone remembers of a shared ledger, under pawl's state. */
export const MEMORY_FILE = 'postgres.json';

const POLL_MS = 1000;
const NO_TABLE = '42P01';
const LOCK_TIMED_OUT = '55P03';

const SCHEMA = `
  SELECT pg_advisory_xact_lock(hashtextextended('pawl schema', 0));
  CREATE TABLE IF NOT EXISTS pawl_ledgers (
    project text PRIMARY KEY, format integer NOT NULL, seq integer NOT NULL, hash text NOT NULL
  );
  CREATE TABLE IF NOT EXISTS pawl_events (
    project text, seq integer, at text NOT NULL, goal text NOT NULL, type text NOT NULL,
    data text NOT NULL, prev text NOT NULL, hash text NOT NULL, PRIMARY KEY (project, seq)
  );
  CREATE TABLE IF NOT EXISTS pawl_objects (project text, hash text, content bytea NOT NULL, PRIMARY KEY (project, hash));`;

/** The rows go in only if the head moves, and it moves only from where the writer saw it. */
const APPEND = `
  WITH moved AS (
    UPDATE pawl_ledgers SET seq = $3, hash = $4 WHERE project = $1 AND hash = $2 AND format = ${FORMAT} RETURNING project
  )
  INSERT INTO pawl_events SELECT moved.project, seq, at, goal, type, data, prev, hash
  FROM moved, json_to_recordset($5) AS rows (seq integer, at text, goal text, type text, data text, prev text, hash text)
  RETURNING seq`;

const memory = z.object({
  version: z.literal(1),
  project: z.string(),
  seen: z.object({ seq: z.number(), hash: z.string() }),
});

/** A ledger that several machines share. One database can hold many projects, each known by its first commit. */
export class PostgresStore implements Store {
  readonly shared = true;
  readonly remedy = REMEDY;
  readonly name: string;
  private readonly connection: Connection;
  /** The locks that it is in the middle of asking for. */
  private readonly wanted = new Set<string>();
  private known?: string;
  private state: 'unseen' | 'readable' | 'writable' = 'unseen';

  readonly objects: ObjectStore = {
    read: async (hash) => {
      const where = 'FROM pawl_objects WHERE project = $1 AND hash = $2';
      return (await this.select<{ content: Buffer }>(`content ${where}`, hash))[0]?.content;
    },
    write: async (hash, content) => {
      await this.create();
      const sql =
        'INSERT INTO pawl_objects VALUES ($1, $2, $3) ON CONFLICT (project, hash) DO UPDATE SET content = excluded.content';
      await this.connection.query(sql, [this.project, hash, content]);
    },
    hashes: async () => {
      const rows = await this.select<{ hash: string }>('hash FROM pawl_objects WHERE project = $1 ORDER BY hash');
      return rows.map(({ hash }) => hash);
    },
  };

  constructor(
    private readonly repository: Repository,
    private readonly dir: string,
    url: string | undefined,
  ) {
    this.connection = new Connection(url);
    this.name = this.connection.name;
  }

  exists(): boolean {
    return true;
  }

  async page(from: number, most: number): Promise<Row[]> {
    if (this.state === 'unseen') await this.head();
    const columns = 'seq, at, goal, type, data, prev, hash';
    return this.select<Row>(
      `${columns} FROM pawl_events WHERE project = $1 AND seq >= $2 ORDER BY seq LIMIT $3`,
      from,
      most,
    );
  }

  async anchor(): Promise<Head> {
    const [head, seen] = [await this.head(), this.remembered()?.seen ?? GENESIS];
    return seen.seq > head.seq ? seen : head;
  }

  /** The database has the head apart from the rows. Each clone has the newest row that it wrote, which shows a rewrite of both. */
  async breach(head: Head): Promise<string | undefined> {
    const [{ seen = GENESIS } = {}, kept] = [this.remembered(), await this.head()];
    // Another machine may have added rows since `head` was read.
    if (kept.hash !== head.hash && !(kept.seq > head.seq && (await this.has(kept))))
      return apart(head, kept, 'the database');
    return (await this.has(seen)) ? undefined : apart(seen.seq > head.seq ? head : seen, seen, 'this clone');
  }

  /** The lock only spares writers a second try, so one that a frozen machine has is not waited for long. */
  async exclusively<T>(work: () => Promise<T>): Promise<T> {
    const lock = `${this.project} append`;
    await this.connection.query(`SELECT pg_advisory_lock(${KEY})`, [lock], LOCK_TIMED_OUT);
    return work().finally(() => this.connection.release(lock));
  }

  async append(from: Head, rows: readonly Row[]): Promise<boolean> {
    const { seq, hash } = rows.at(-1) ?? from;
    await this.create();
    const added = await this.connection.query(APPEND, [this.project, from.hash, seq, hash, JSON.stringify(rows)]);
    // The statement may have been repeated, after a first try whose answer was lost.
    if (added.length === 0 && !(await this.has({ seq, hash }))) return false;
    this.remember({ seq, hash });
    return true;
  }

  async lock(name: string, waitMs = 500): Promise<Release | undefined> {
    const { connection, wanted } = this;
    const key = `${this.project} ${name}`;
    // The server would give one connection the same lock twice.
    if (connection.locks.has(key) || wanted.has(key)) return undefined;
    wanted.add(key);
    try {
      for (const deadline = performance.now() + waitMs; ; await setTimeout(50)) {
        const [row] = await connection.query<{ taken: boolean }>(`SELECT pg_try_advisory_lock(${KEY}) AS taken`, [key]);
        if (row?.taken) break;
        if (performance.now() >= deadline) return undefined;
      }
      connection.locks.add(key);
      return () => connection.release(key);
    } finally {
      wanted.delete(key);
    }
  }

  async isLocked(name: string): Promise<boolean> {
    const key = `${this.project} ${name}`;
    const sql = `SELECT CASE WHEN pg_try_advisory_lock_shared(${KEY}) THEN pg_advisory_unlock_shared(${KEY}) END AS free`;
    if (this.connection.locks.has(key)) return true;
    return !(await this.connection.query<{ free: boolean | null }>(sql, [key]))[0]?.free;
  }

  /** Asking also mends a lost connection, and so takes its locks again, while the process has nothing else to ask. */
  watch(ring: () => void): () => void {
    const stopped = new AbortController();
    const poll = async () => {
      for (let last: string | undefined; ; ) {
        await setTimeout(POLL_MS, undefined, { signal: stopped.signal });
        // After a fault the sleeper wakes, and meets the fault itself.
        const now = (await this.head().catch(() => undefined))?.hash;
        if (now === undefined || now !== last) ring();
        last = now;
      }
    };
    poll().catch(() => {});
    return () => stopped.abort();
  }

  async setAside(label: string): Promise<string> {
    const aside = `${this.project}.${label}`;
    const sql = `WITH moved AS (UPDATE pawl_events SET project = $2 WHERE project = $1)
      UPDATE pawl_ledgers SET project = $2 WHERE project = $1`;
    await this.connection.query(sql, [this.project, aside], NO_TABLE);
    this.state = 'unseen';
    this.remember(GENESIS);
    return `${this.name}, as the project ${aside}`;
  }

  stopWaiting(): void {
    this.connection.stopWaiting();
  }

  private async has({ seq, hash }: Head): Promise<boolean> {
    return seq === 0 || (await this.page(seq, 1))[0]?.hash === hash;
  }

  private get project(): string {
    this.known ??= this.remembered()?.project ?? this.firstCommit();
    return this.known;
  }

  private firstCommit(): string {
    const { git, commonDir } = this.repository;
    const first = rootCommit(git);
    if (first instanceof Fault || existsSync(join(commonDir, 'shallow'))) {
      const fix = first instanceof Fault ? 'Make a first commit.' : 'Fetch it: git fetch --unshallow';
      throw new Fault('A shared ledger knows a project by its first commit, which this clone lacks.', fix);
    }
    this.known = first;
    this.remember(GENESIS);
    return first;
  }

  private remembered(): z.infer<typeof memory> | undefined {
    const file = join(this.dir, MEMORY_FILE);
    return existsSync(file) ? memory.safeParse(parseJson(readFileSync(file, 'utf8'))).data : undefined;
  }

  private remember(seen: Head): void {
    writeWhole(join(this.dir, MEMORY_FILE), JSON.stringify({ version: 1, project: this.project, seen }));
  }

  private select<T extends object>(sql: string, ...values: unknown[]): Promise<T[]> {
    return this.connection.query(`SELECT ${sql}`, [this.project, ...values], NO_TABLE);
  }

  private async head(): Promise<Head> {
    const [row] = await this.select<Head & { format: number }>(
      'format, seq, hash FROM pawl_ledgers WHERE project = $1',
    );
    if (row && row.format > FORMAT) throw new Newer(this.name, row.format);
    if (this.state !== 'writable') this.state = row ? 'writable' : 'readable';
    return row ? { seq: row.seq, hash: row.hash } : GENESIS;
  }

  /** A role that may not create tables can still use those that are there. */
  private async create(): Promise<void> {
    if (this.state === 'writable') return;
    const [found] = await this.connection.query<{ name: string | null }>("SELECT to_regclass('pawl_objects') AS name");
    if (!found?.name) await this.connection.query(SCHEMA);
    const sql = 'INSERT INTO pawl_ledgers VALUES ($1, $2, 0, $3) ON CONFLICT DO NOTHING';
    await this.connection.query(sql, [this.project, FORMAT, GENESIS.hash]);
    this.state = 'writable';
  }
}
