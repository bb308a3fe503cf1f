import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import type { Entry, Event } from '../core/events.ts';
import { evolve } from '../core/evolve.ts';
import { type GoalState, initialState, objection } from '../core/state.ts';
import { Fault, messageOf } from '../core/stop.ts';
import type { Repository } from '../git/git.ts';
import { Anchor } from './anchor.ts';
import { breach, entryOf, GENESIS, type Head, link, type Row } from './chain.ts';

const FORMAT = 1;
const PAGE = 1000;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS events (
    seq INTEGER PRIMARY KEY, at TEXT NOT NULL, goal TEXT NOT NULL, type TEXT NOT NULL,
    data TEXT NOT NULL, prev TEXT NOT NULL, hash TEXT NOT NULL
  );
  PRAGMA user_version = ${FORMAT};`;

/** The ledger is not what pawl wrote. Nothing in it has authority. */
export class Tampered extends Error {}

/** The append-only log of one repository, and each goal's state folded from it. Safe for several processes. */
export class Ledger {
  private head: Head = GENESIS;
  private readonly goals = new Map<string, GoalState>();
  private readonly written = new Set<string>();
  private readonly anchor: Anchor;
  private readonly file: string;
  private database?: Database.Database;
  private anchored?: Head;

  constructor(
    repository: Repository,
    private readonly dir: string,
    private readonly now: () => number,
  ) {
    this.file = join(dir, 'ledger.db');
    this.anchor = new Anchor(repository, dir);
  }

  /** A goal's state as of now. The object is live: later reads and appends update it. Creates nothing on disk. */
  state(goal: string): GoalState {
    this.refresh();
    return this.folded(goal);
  }

  goalNames(): string[] {
    this.refresh();
    return [...this.written];
  }

  /** The row that the fold has reached. */
  get seq(): number {
    return this.head.seq;
  }

  /** Every entry, checked against the chain as it is read. */
  entries(): Entry[] {
    this.refresh();
    const entries: Entry[] = [];
    for (const row of this.head.seq === 0 ? [] : this.rows(1)) {
      const broken = breach(entries.at(-1) ?? GENESIS, row);
      if (broken) throw new Tampered(broken);
      entries.push(entryOf(row));
    }
    return entries;
  }

  refresh(): void {
    this.guarded(() => {
      if (existsSync(this.file)) this.catchUp();
      // Another process may be between moving the anchor and committing. Under the lock it can't be.
      if (this.anchorBreach() === undefined) return;
      if (existsSync(this.file)) this.locked(() => this.catchUp(true));
      else throw new Tampered(`${this.file} is gone, and ${this.anchorBreach()}`);
    });
  }

  append(goal: string, ...events: Event[]): void {
    this.transact(goal, () => events);
  }

  /** Appends what `decide` makes of the goal's state, with no other writer in between. */
  transact(goal: string, decide: (state: GoalState) => Event[]): void {
    this.guarded(() => {
      const settle = this.locked((database) => {
        this.catchUp(true);
        const events = decide(this.folded(goal));
        if (events.length === 0) return undefined;
        if (this.head.seq === 0) database.exec(SCHEMA);
        const from = this.head;
        const insert = database.prepare('INSERT INTO events VALUES (:seq, :at, :goal, :type, :data, :prev, :hash)');
        for (const event of events) {
          const reason = objection(this.folded(event.goal), event);
          if (reason) throw new Fault(`The ledger refused ${event.type}: ${reason}.`, `See \`pawl status ${goal}\`.`);
          const row = link(this.head, new Date(this.now()).toISOString(), event);
          insert.run(row);
          this.take(row);
        }
        return this.anchor.move(from, this.head);
      });
      settle?.();
      this.anchored = this.head;
    });
  }

  private folded(goal: string): GoalState {
    const state = this.goals.get(goal) ?? initialState(goal);
    this.goals.set(goal, state);
    return state;
  }

  /** In pages, so that a long ledger is never in memory whole. */
  private *rows(from: number): Generator<Row> {
    for (let next: number | undefined = from; next !== undefined; ) {
      const page: Row[] = select<Row>(
        this.open(),
        `SELECT * FROM events WHERE seq >= ${next} ORDER BY seq LIMIT ${PAGE}`,
      );
      yield* page;
      next = page[PAGE - 1] && (page[PAGE - 1]?.seq ?? 0) + 1;
    }
  }

  private anchorBreach(): string | undefined {
    const found = this.anchored === this.head ? undefined : this.anchor.breach(this.head);
    if (found === undefined) this.anchored = this.head;
    return found;
  }

  private take(row: Row): void {
    const broken = breach(this.head, row);
    if (broken) throw new Tampered(broken);
    const entry = entryOf(row);
    const reason = objection(this.folded(row.goal), entry.event);
    if (reason) throw new Tampered(`row ${row.seq} is forged: ${reason}`);
    evolve(this.folded(row.goal), entry);
    this.head = { seq: row.seq, hash: row.hash };
    this.written.add(row.goal);
  }

  private catchUp(holdsLock = false): void {
    const database = this.open();
    const [{ user_version: format = 0 } = {}] = select<{ user_version?: number }>(database, 'PRAGMA user_version');
    if (format > FORMAT) {
      throw new Fault(`${this.file} has format ${format}, and this pawl reads up to ${FORMAT}.`, 'Upgrade pawl.');
    }
    const { seq, hash } = this.head;
    const rows: Iterator<Row> & Iterable<Row> = format === 0 ? [].values() : this.rows(seq);
    if (seq > 0 && rows.next().value?.hash !== hash) throw new Tampered(`row ${seq} was dropped or replaced`);
    for (const row of rows) this.take(row);
    const unanchored = holdsLock ? this.anchorBreach() : undefined;
    if (unanchored) throw new Tampered(unanchored);
  }

  private open(): Database.Database {
    if (!this.database) {
      mkdirSync(this.dir, { recursive: true });
      this.database = new Database(this.file);
      this.database.exec('PRAGMA busy_timeout = 60000; PRAGMA synchronous = FULL');
    }
    return this.database;
  }

  private locked<T>(work: (database: Database.Database) => T): T {
    const database = this.open();
    database.exec('BEGIN IMMEDIATE');
    try {
      const result = work(database);
      database.exec('COMMIT');
      return result;
    } finally {
      if (database.inTransaction) database.exec('ROLLBACK');
    }
  }

  /** After any failure the fold may be ahead of the file, so it is dropped and made again on the next read. */
  private guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.head = GENESIS;
      this.written.clear();
      this.goals.clear();
      if (error instanceof Tampered || error instanceof Fault) throw error;
      const fix = 'Check that the disk has room and the file is writable, or restore it from a backup.';
      throw new Fault(`The ledger ${this.file} can't be used: ${messageOf(error)}.`, fix);
    }
  }
}

// The driver types no row. What it returns is checked against its hash before anything reads it.
const select = <T>(database: Database.Database, sql: string): T[] => database.prepare(sql).all() as T[];
