import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Database from 'libsql';
import { Fault, messageOf } from '../core/stop.ts';
import type { Release } from './store.ts';

/**
 * Takes a lock that the operating system frees when this process ends, however it ends, so none is ever stale.
 * Returns the way to free it, or undefined if another process holds it.
 */
export function takeLock(file: string, waitMs = 500): (() => void) | undefined {
  mkdirSync(dirname(file), { recursive: true });
  let database: Database.Database | undefined;
  try {
    database = new Database(file);
    database.exec(`PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = OFF; BEGIN IMMEDIATE`);
  } catch (error) {
    database?.close();
    if (/locked|busy/i.test(messageOf(error))) return undefined;
    throw new Fault(
      `The lock ${file} can't be taken: ${messageOf(error)}.`,
      'Check that its folder is writable, and that the disk has room.',
    );
  }
  return () => {
    // Nothing was written, and so this needs no room on the disk.
    database.exec('ROLLBACK');
    database.close();
  };
}

export function isLocked(file: string): boolean {
  if (!existsSync(file)) return false;
  const release = takeLock(file, 20);
  release?.();
  return release === undefined;
}

/** Runs `work` under the lock that `take` tries for, and waits its turn without holding up the rest of this process. */
export async function withLock<T>(
  take: () => Promise<Release | undefined> | Release | undefined,
  work: () => Promise<T>,
): Promise<T> {
  for (;;) {
    const release = await take();
    if (release) return work().finally(release);
    await setTimeout(15);
  }
}
