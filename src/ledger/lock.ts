import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Database from 'libsql';

/**
 * Takes a lock that the operating system frees when this process ends, however it ends, so none is ever stale.
 * Returns the way to free it, or undefined if another process holds it.
 */
export function takeLock(file: string, waitMs = 500): (() => void) | undefined {
  mkdirSync(dirname(file), { recursive: true });
  const database = new Database(file);
  try {
    database.exec(`PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = OFF; BEGIN IMMEDIATE`);
  } catch (error) {
    database.close();
    if (error instanceof Error && /locked|busy/i.test(error.message)) return undefined;
    throw error;
  }
  return () => {
    database.exec('COMMIT');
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
export async function withLock<T>(take: () => (() => void) | undefined, work: () => Promise<T>): Promise<T> {
  for (;;) {
    const release = take();
    if (release) return work().finally(release);
    await setTimeout(15);
  }
}
