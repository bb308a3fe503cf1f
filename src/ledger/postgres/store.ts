import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Fault } from '../../core/stop.ts';
import { parseJson } from '../../core/text.ts';
import type { Repository } from '../../git/git.ts';
import { writeWhole } from '../../process/files.ts';
import type { Head, Row } from '../chain.ts';
import { GENESIS } from '../chain.ts';
import type { ObjectStore, Store } from '../store.ts';
import { apart, FORMAT, Newer } from '../store.ts';
import { Connection, REMEDY } from './connection.ts';
import { KEY } from './protocol.ts';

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
  private known?: string;
  private state: 'unseen' | 'readable' | 'writable' = 'unseen';

  readonly objects: ObjectStore = {
    read: (hash) => {
      const [row] = this.select<{ content: Uint8Array }>(
        'content FROM pawl_objects WHERE project = $1 AND hash = $2',
        hash,
      );
      return row && Buffer.from(row.content);
    },
    write: (hash, content) => {
      this.create();
      const sql =
        'INSERT INTO pawl_objects VALUES ($1, $2, $3) ON CONFLICT (project, hash) DO UPDATE SET content = excluded.content';
      this.connection.query(sql, [this.project, hash, content]);
    },
    hashes: () =>
      this.select<{ hash: string }>('hash FROM pawl_objects WHERE project = $1 ORDER BY hash').map(({ hash }) => hash),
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

  page(from: number, most: number): Row[] {
    if (this.state === 'unseen') this.head();
    const columns = 'seq, at, goal, type, data, prev, hash';
    return this.select(
      `${columns} FROM pawl_events WHERE project = $1 AND seq >= $2 ORDER BY seq LIMIT $3`,
      from,
      most,
    );
  }

  anchor(): Head {
    const [head, seen] = [this.head(), this.remembered()?.seen ?? GENESIS];
    return seen.seq > head.seq ? seen : head;
  }

  /** The database has the head apart from the rows. Each clone has the newest row that it wrote, which shows a rewrite of both. */
  breach(head: Head): string | undefined {
    const [{ seen = GENESIS } = {}, kept] = [this.remembered(), this.head()];
    const inChain = ({ seq, hash }: Head) => seq === 0 || this.page(seq, 1)[0]?.hash === hash;
    // Another machine may have added rows since `head` was read.
    if (kept.hash !== head.hash && !(kept.seq > head.seq && inChain(kept))) return apart(head, kept, 'the database');
    return inChain(seen) ? undefined : apart(seen.seq > head.seq ? head : seen, seen, 'this clone');
  }

  /** The lock only spares writers a second try, so one that a frozen machine holds is not waited for long. */
  exclusively<T>(work: () => T): T {
    const lock = `${this.project} append`;
    this.connection.query(`SELECT pg_advisory_lock(${KEY})`, [lock], LOCK_TIMED_OUT);
    try {
      return work();
    } finally {
      this.connection.release(lock);
    }
  }

  append(from: Head, rows: readonly Row[]): boolean {
    const { seq, hash } = rows.at(-1) ?? from;
    this.create();
    const added = this.connection.query(APPEND, [this.project, from.hash, seq, hash, JSON.stringify(rows)]);
    // The statement may have been repeated, after a first try whose answer was lost.
    if (added.length === 0 && this.page(seq, 1)[0]?.hash !== hash) return false;
    this.remember({ seq, hash });
    return true;
  }

  lock(name: string, waitMs = 500): (() => void) | undefined {
    const { connection } = this;
    const key = `${this.project} ${name}`;
    const take = () =>
      connection.query<{ taken: boolean }>(`SELECT pg_try_advisory_lock(${KEY}) AS taken`, [key])[0]?.taken;
    if (connection.held.has(key)) return undefined;
    for (const deadline = performance.now() + waitMs; !take(); connection.query('SELECT pg_sleep(0.05)')) {
      if (performance.now() >= deadline) return undefined;
    }
    connection.held.add(key);
    return () => connection.release(key);
  }

  isLocked(name: string): boolean {
    const key = `${this.project} ${name}`;
    const sql = `SELECT CASE WHEN pg_try_advisory_lock_shared(${KEY}) THEN pg_advisory_unlock_shared(${KEY}) END AS free`;
    return this.connection.held.has(key) || !this.connection.query<{ free: boolean | null }>(sql, [key])[0]?.free;
  }

  /** Asking also mends a lost connection, and so takes its locks again, while the process has nothing else to ask. */
  watch(ring: () => void): () => void {
    let last: string | undefined;
    const timer = setInterval(() => {
      const before = last;
      try {
        last = this.head().hash;
      } catch {
        // The sleeper wakes, and meets the fault itself.
        last = undefined;
      }
      if (last === undefined || last !== before) ring();
    }, POLL_MS);
    return () => clearInterval(timer);
  }

  setAside(label: string): string {
    const aside = `${this.project}.${label}`;
    const sql = `WITH moved AS (UPDATE pawl_events SET project = $2 WHERE project = $1)
      UPDATE pawl_ledgers SET project = $2 WHERE project = $1`;
    this.connection.query(sql, [this.project, aside], NO_TABLE);
    this.state = 'unseen';
    this.remember(GENESIS);
    return `${this.name}, as the project ${aside}`;
  }

  private get project(): string {
    this.known ??= this.remembered()?.project ?? this.firstCommit();
    return this.known;
  }

  private firstCommit(): string {
    const { git, commonDir } = this.repository;
    const first = git.runSync(['rev-list', '--max-parents=0', '--first-parent', 'HEAD']);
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

  private select<T>(sql: string, ...values: unknown[]): T[] {
    return this.connection.query(`SELECT ${sql}`, [this.project, ...values], NO_TABLE);
  }

  private head(): Head {
    const [row] = this.select<Head & { format: number }>('format, seq, hash FROM pawl_ledgers WHERE project = $1');
    if (row && row.format > FORMAT) throw new Newer(this.name, row.format);
    if (this.state !== 'writable') this.state = row ? 'writable' : 'readable';
    return row ? { seq: row.seq, hash: row.hash } : GENESIS;
  }

  /** A role that may not create tables can still use those that are there. */
  private create(): void {
    if (this.state === 'writable') return;
    const [found] = this.connection.query<{ name: string | null }>("SELECT to_regclass('pawl_objects') AS name");
    if (!found?.name) this.connection.query(SCHEMA);
    const sql = 'INSERT INTO pawl_ledgers VALUES ($1, $2, 0, $3) ON CONFLICT DO NOTHING';
    this.connection.query(sql, [this.project, FORMAT, GENESIS.hash]);
    this.state = 'writable';
  }
}
