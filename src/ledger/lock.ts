import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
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
