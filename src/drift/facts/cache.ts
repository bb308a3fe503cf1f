import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import type { Extract } from './extract.ts';

/** Raise it with any change to what `extract` gives. */
const FILE = 'facts-1.db';

const SCHEMA = `
  PRAGMA busy_timeout = 10000; PRAGMA synchronous = OFF;
  CREATE TABLE IF NOT EXISTS stems (key TEXT PRIMARY KEY, text TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS units (key TEXT PRIMARY KEY, text TEXT NOT NULL);
  BEGIN IMMEDIATE; PRAGMA user_version = 1; COMMIT;`;

function started(file: string): Database.Database {
  const database = new Database(file);
  database.exec(SCHEMA);
  return database;
}

function open(dir: string): Database.Database {
  for (const damaged of [false, true]) {
    try {
      mkdirSync(dir, { recursive: true });
      if (damaged) rmSync(join(dir, FILE), { force: true });
      return started(join(dir, FILE));
    } catch {
      // A damaged cache is made again, and one that can't be written is done without.
    }
  }
  return started(':memory:');
}

/** Facts by blob hash, for all of the user's repositories. */
export class FactCache {
  private readonly database: Database.Database;

  constructor(dir: string) {
    this.database = open(dir);
  }

  get(part: keyof Extract, keys: readonly string[]): Map<string, string> {
    const query = `SELECT key, text FROM ${part} WHERE key IN (SELECT value FROM json_each(?))`;
    // The driver types no row.
    return new Map(
      this.database
        .prepare(query)
        .raw()
        .all([JSON.stringify(keys)]) as [string, string][],
    );
  }

  put(extracts: readonly [key: string, Extract][]): void {
    this.database
      .transaction(() => {
        for (const part of ['stems', 'units'] as const) {
          const insert = this.database.prepare(`INSERT OR REPLACE INTO ${part} VALUES (?, ?)`);
          for (const [key, extract] of extracts) insert.run([key, extract[part]]);
        }
      })
      .immediate();
  }
}
