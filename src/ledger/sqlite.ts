import { accessSync, constants, existsSync, mkdirSync, readFileSync, renameSync, watch } from 'node:fs';
import { basename, join } from 'node:path';
import Database from 'libsql';
import { Queue } from '../core/turns.ts';
import type { Repository } from '../git/git.ts';
import { namesIn, writeWhole } from '../process/files.ts';
import { Anchor } from './anchor.ts';
import type { Head, Row } from './chain.ts';
import { isLocked, takeLock } from './lock.ts';
import { FORMAT, Newer, type ObjectStore, type Release, type Store } from './store.ts';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS events (
    seq INTEGER PRIMARY KEY, at TEXT NOT NULL, goal TEXT NOT NULL, type TEXT NOT NULL,
    data TEXT NOT NULL, prev TEXT NOT NULL, hash TEXT NOT NULL
  );
  PRAGMA user_version = ${FORMAT};`;

/** SQLite blocks the thread while it waits for a writer, so two writers in one process must never overlap. */
const writers = new Queue();

// The driver types no row. What it returns is checked against its hash before anything reads it.
const select = <T>(database: Database.Database, sql: string): T[] => database.prepare(sql).all() as T[];

function objectsIn(dir: string): ObjectStore {
  return {
    async read(hash) {
      try {
        return readFileSync(join(dir, hash));
      } catch {
        return undefined;
      }
    },
    write: async (hash, content) => writeWhole(join(dir, hash), content),
    hashes: async () => namesIn(dir).filter((name) => !name.includes('.')),
  };
}

/** The embedded store: a SQLite file and a folder of objects in `dir`, with the head in git. */
export class SqliteStore implements Store {
  readonly shared = false;
  readonly remedy =
    'Check that the disk has room and the file is writable. If it is damaged: pawl ledger import <backup> --replace';
  readonly name: string;
  readonly objects: ObjectStore;
  private readonly inGit: Anchor;
  private database?: Database.Database;
  private settle?: () => void;

  constructor(
    repository: Repository,
    private readonly dir: string,
  ) {
    this.name = join(dir, 'ledger.db');
    this.objects = objectsIn(join(dir, 'objects'));
    this.inGit = new Anchor(repository, dir);
  }

  exists(): boolean {
    return existsSync(this.name);
  }

  async page(from: number, most: number): Promise<Row[]> {
    if (!this.exists()) return [];
    const [{ user_version: format = 0 } = {}] = select<{ user_version?: number }>(this.open(), 'PRAGMA user_version');
    if (format > FORMAT) throw new Newer(this.name, format);
    return format === 0
      ? []
      : select(this.open(), `SELECT * FROM events WHERE seq >= ${from} ORDER BY seq LIMIT ${most}`);
  }

  async anchor(): Promise<Head> {
    return this.inGit.head();
  }

  async breach(head: Head): Promise<string | undefined> {
    return this.inGit.breach(head);
  }

  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return writers.run(async () => {
      const database = this.open();
      database.exec('BEGIN IMMEDIATE');
      try {
        const result = await work();
        database.exec('COMMIT');
        this.settle?.();
        return result;
      } finally {
        this.settle = undefined;
        if (database.inTransaction) database.exec('ROLLBACK');
      }
    });
  }

  async append(from: Head, rows: readonly Row[]): Promise<boolean> {
    const database = this.open();
    if (from.seq === 0) database.exec(SCHEMA);
    const insert = database.prepare('INSERT INTO events VALUES (:seq, :at, :goal, :type, :data, :prev, :hash)');
    for (const row of rows) insert.run(row);
    this.settle = await this.inGit.move(from, rows.at(-1) ?? from);
    return true;
  }

  async lock(name: string, waitMs?: number): Promise<Release | undefined> {
    // Making a folder on a read-only disk fails with an error that hides the cause.
    if (existsSync(this.dir)) accessSync(this.dir, constants.W_OK);
    return takeLock(this.lockFile(name), waitMs);
  }

  async isLocked(name: string): Promise<boolean> {
    return isLocked(this.lockFile(name));
  }

  watch(ring: () => void): () => void {
    try {
      const watcher = watch(this.dir, (_, changed) => changed === basename(this.name) && ring()).on('error', () => {});
      return () => watcher.close();
    } catch {
      // With no watch to be had, a sleeper's longest sleep is the delay.
      return () => {};
    }
  }

  async setAside(label: string): Promise<string> {
    this.database?.close();
    this.database = undefined;
    const aside = `${this.name}.${label}`;
    for (const end of ['', '-journal']) if (existsSync(this.name + end)) renameSync(this.name + end, aside + end);
    await this.inGit.drop();
    return aside;
  }

  /** All locks lie in one folder, so that a goal's name can't clash with that of a lock which is no goal's. */
  private lockFile(name: string): string {
    return join(this.dir, 'locks', name.replaceAll('/', '.'));
  }

  private open(): Database.Database {
    if (!this.database) {
      mkdirSync(this.dir, { recursive: true });
      this.database = new Database(this.name);
      this.database.exec('PRAGMA busy_timeout = 60000; PRAGMA synchronous = FULL');
    }
    return this.database;
  }
}
