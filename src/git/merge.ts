// Git's own three-way merge, with no checkout.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emptyDir, inTemporaryDir } from '../process/files.ts';
import { temporaryCommit } from './commits.ts';
import { withScratchIndex } from './edit-trees.ts';
import type { Git } from './git.ts';

/** The same merge for git before 2.38, whose only command for it wants an index and a folder. */
async function mergeInScratchFolder(git: Git, ours: string, theirs: string): Promise<string | undefined> {
  const [gitDir, bases = ''] = [
    await git.run(['rev-parse', '--absolute-git-dir']),
    await git.tryRun(['merge-base', '--all', ours, theirs]),
  ];
  return withScratchIndex(git, async (indexed, dir) => {
    const folder = emptyDir(join(dir, 'work'));
    const scratch = indexed.with(
      [`--git-dir=${gitDir}`, `--work-tree=${folder}`, '-c', 'core.sparseCheckout=false'],
      {},
      folder,
    );
    await scratch.run(['read-tree', ours]);
    const merge = ['merge-recursive', '--histogram', ...bases.split('\n').filter(Boolean), '--', ours, theirs];
    return (await scratch.tryRun(merge)) === undefined ? undefined : scratch.run(['write-tree']);
  });
}

/** The merge of a file's own version, its base and the other side's, or undefined if they conflict. Bytes pass through as Latin-1. */
export function mergeTexts(git: Git, flags: readonly string[], sides: readonly Buffer[]): Promise<string | undefined> {
  return inTemporaryDir(async (dir) => {
    for (const [at, bytes] of sides.entries()) writeFileSync(join(dir, `${at}`), bytes);
    const isMerged = await git.tryRun(['merge-file', ...flags, ...sides.map((_, at) => join(dir, `${at}`))]);
    return isMerged === undefined ? undefined : readFileSync(join(dir, '0'), 'latin1');
  });
}

/** The tree that merging two commits gives, or undefined if they conflict. */
export async function mergeCommits(git: Git, ours: string, theirs: string): Promise<string | undefined> {
  const merge = ['merge-tree', '--write-tree', '--allow-unrelated-histories', ours, theirs];
  const answer = await git.tryRun(merge, { answers: [0, 1] });
  if (answer === undefined) return mergeInScratchFolder(git, ours, theirs);
  // After a conflict, more follows the tree.
  return /^\w+$/.test(answer) ? answer : undefined;
}

/** The tree that has both the change from `base` to `ours` and that from `base` to `theirs`, or undefined if they conflict. */
export async function mergeTrees(git: Git, base: string, ours: string, theirs: string): Promise<string | undefined> {
  const root = await temporaryCommit(git, base, []);
  const [left, right] = await Promise.all([temporaryCommit(git, ours, [root]), temporaryCommit(git, theirs, [root])]);
  return mergeCommits(git, left, right);
}
