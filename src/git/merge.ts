// Git's own three-way merge, with no checkout.

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { emptyDir, removeTree } from '../process/files.ts';
import { passingCommit } from './commits.ts';
import type { Git } from './git.ts';

/** The same merge for git before 2.38, whose only command for it wants an index and a folder. */
async function mergeInScratchFolder(git: Git, ours: string, theirs: string): Promise<string | undefined> {
  const [gitDir, bases = ''] = [
    await git.run(['rev-parse', '--absolute-git-dir']),
    await git.tryRun(['merge-base', '--all', ours, theirs]),
  ];
  const dir = mkdtempSync(join(tmpdir(), 'pawl-merge-'));
  const folder = emptyDir(join(dir, 'work'));
  const flags = [
    `--git-dir=${gitDir}`,
    `--work-tree=${folder}`,
    '-c',
    'core.splitIndex=false',
    '-c',
    'core.sparseCheckout=false',
  ];
  const scratch = git.with(flags, { GIT_INDEX_FILE: join(dir, 'index') }, folder);
  try {
    await scratch.run(['read-tree', ours]);
    const merge = ['merge-recursive', '--histogram', ...bases.split('\n').filter(Boolean), '--', ours, theirs];
    return (await scratch.tryRun(merge)) === undefined ? undefined : await scratch.run(['write-tree']);
  } finally {
    removeTree(dir);
  }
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
  const root = await passingCommit(git, base, []);
  const [left, right] = await Promise.all([passingCommit(git, ours, [root]), passingCommit(git, theirs, [root])]);
  return mergeCommits(git, left, right);
}
