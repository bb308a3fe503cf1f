import { createHash } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from '../core/text.ts';
import type { Git } from './git.ts';
import { readBlobs } from './trees.ts';
import { outsideVenvs } from './worktree.ts';

/** The regular files of a checkout or of a commit, read without writing anything to the repository. */
export interface Snapshot {
  paths: readonly string[];
  /** The size of a file in bytes, or undefined if there is none. */
  size(path: string): number | undefined;
  blob(path: string): string;
  read(paths: readonly string[]): Promise<Map<string, string>>;
}

const blobHash = (bytes: Buffer): string =>
  createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

/** What lies in the checkout, untracked files included and ignored ones left out. */
export async function checkoutSnapshot(git: Git): Promise<Snapshot> {
  const [staged, edited, untracked] = await Promise.all([
    git.list(['ls-files', '-z', '--stage', '-v']),
    git.list(['diff-files', '-z', '--name-only', '--ignore-submodules']),
    git.list(['ls-files', '-z', '--others', '--exclude-standard', '--exclude=node_modules']),
  ]);
  const indexed = new Map(
    staged.map((row) => [row.slice(row.indexOf('\t') + 1), row.startsWith('H') ? row.split(' ')[2] : undefined]),
  );
  for (const path of [...edited, ...outsideVenvs(untracked)]) indexed.set(path, undefined);
  const sizes = new Map<string, number>();
  for (const path of [...indexed.keys()].sort()) {
    const stat = path.endsWith('/') ? undefined : lstatOf(join(git.cwd, path));
    if (stat?.isFile()) sizes.set(path, stat.size);
  }
  const bytes = (path: string) => readFileSync(join(git.cwd, path));
  return {
    paths: [...sizes.keys()],
    size: (path) => sizes.get(path),
    blob: (path) => indexed.get(path) ?? blobHash(bytes(path)),
    read: async (paths) => new Map(paths.map((path) => [path, decode(bytes(path))])),
  };
}

function lstatOf(path: string) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

export async function commitSnapshot(git: Git, commit: string): Promise<Snapshot> {
  const rows = await git.list(['ls-tree', '-r', '-z', '-l', commit]);
  const files = new Map(
    rows.flatMap((row) => {
      const [, blob = '', size, path] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(row) ?? [];
      return path === undefined ? [] : [[path, { blob, size: Number(size) }] as const];
    }),
  );
  const blob = (path: string) => files.get(path)?.blob ?? '';
  return {
    paths: [...files.keys()],
    size: (path) => files.get(path)?.size,
    blob,
    async read(paths) {
      const texts = await readBlobs(git, paths.map(blob));
      return new Map(paths.map((path) => [path, texts.get(blob(path)) ?? '']));
    },
  };
}
