import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../core/finding.ts';

/** Whatever pawl takes from a worktree stays in `.git` for good, refused or not, and is read into memory on the way. */
const MOST_CHANGE_MIB = 25;

/** Why the changed `paths` below `root` are too large to be stored, if they are. It reads only their sizes. */
export function oversizeFindings(root: string, paths: readonly string[]): Finding[] {
  const sizeOf = (path: string) => {
    try {
      return lstatSync(join(root, path)).size;
    } catch {
      return 0;
    }
  };
  const files = paths.map((path) => ({ path, mib: sizeOf(path) / 2 ** 20 })).sort((a, b) => b.mib - a.mib);
  const total = files.reduce((sum, { mib }) => sum + mib, 0);
  const [largest] = files;
  if (!largest || total <= MOST_CHANGE_MIB) return [];
  return [
    {
      gate: 'scope',
      severity: 'block',
      file: largest.path,
      message: `The changed files come to ${Math.ceil(total)} MiB, over the limit of ${MOST_CHANGE_MIB} MiB, so none was stored or judged. The largest is ${largest.path}, at ${Math.ceil(largest.mib)} MiB.`,
      fix: 'Remove what the task does not need. A person can commit a large file that it does need.',
    },
  ];
}
