import { execFile, spawnSync } from 'node:child_process';
import {
  chmodSync,
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';

/** Removes a path and all below it, read-only folders too. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    spawnSync('chmod', ['-R', 'u+rwX', path]);
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The same for a folder that may be huge. Progress is shown, and signals are heard, meanwhile. */
export async function removeLargeTree(path: string): Promise<void> {
  // What `rm` can't remove is for `removeTree` to make writable, or to report.
  if (existsSync(path)) await new Promise((resolve) => execFile('rm', ['-rf', '--', path], resolve));
  removeTree(path);
}

export function emptyDir(path: string): string {
  removeTree(path);
  mkdirSync(path, { recursive: true });
  return path;
}

/** The names in a folder, sorted, or none if it can't be read. */
export function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir).sort();
  } catch {
    return [];
  }
}

/** Writes a file so that a reader, or a crash, finds the old content or the new and never a part. */
export function writeWhole(path: string, content: string | Uint8Array, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { flush: true, mode });
    // The mode that a new file gets is narrowed by the umask.
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Waits until those of the files and folders that exist are on the disk, where a power cut can't undo them. */
export function syncToDisk(...paths: string[]): void {
  for (const path of paths.filter((one) => existsSync(one))) {
    const file = openSync(path, 'r');
    try {
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
  }
}

export const isInside = (dir: string, path: string): boolean => path === dir || path.startsWith(`${dir}/`);

/** The files below `root` that match the globs, sorted. Links are not followed. */
export const findFiles = (root: string, globs: readonly string[]): string[] =>
  globSync([...globs], {
    cwd: root,
    dot: true,
    followSymbolicLinks: false,
    ignore: ['**/node_modules', '.git'],
  }).sort();

export async function inTemporaryDir<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), 'pawl-'));
  try {
    return await work(dir);
  } finally {
    removeTree(dir);
  }
}

export function quietly(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}
