import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Judged } from '../core/outcome.ts';
import type { Repository } from '../git/git.ts';
import { CLAIM_FILE } from '../git/locate.ts';
import { copyIndex, Worktree } from '../git/worktree.ts';
import { removeTree } from '../process/files.ts';
import type { Workspace } from './workspace.ts';

// A workspace that an outside agent has claimed outlives the process that made it.

/** Lists what pawl put in the worktree beside the commit. */
const PROVISIONED_FILE = 'furniture.json';

/** Keeps the commit that a claimed worktree began as from being pruned. */
export const CLAIM_REFS = 'refs/pawl/claims';

export const claimsDir = (cacheDir: string): string => join(cacheDir, '.claims');

export function claimedRoot(cacheDir: string, lease: string, checkout: string): string {
  mkdirSync(claimsDir(cacheDir), { recursive: true });
  return join(realpathSync(claimsDir(cacheDir)), lease, 'work', basename(checkout));
}

export const claimDir = (root: string): string => dirname(dirname(root));

export function markClaimed({ root, provisionedPaths }: Workspace, lease: string, home: string): void {
  writeFileSync(join(claimDir(root), PROVISIONED_FILE), JSON.stringify(provisionedPaths));
  writeFileSync(join(root, '.git', CLAIM_FILE), `${lease}\n${home}\n`);
}

export const isClaimedWorktree = (root: string): boolean =>
  root !== '' && existsSync(root) && existsSync(join(claimDir(root), PROVISIONED_FILE));

/** The tree of what lies in a claimed worktree, less what pawl put there and the untracked paths in `leaveOut`. */
export async function claimedTree(
  repository: Repository,
  root: string,
  leaveOut: readonly string[] = [],
): Promise<string | Judged> {
  const dir = claimDir(root);
  const provisionedPaths: string[] = JSON.parse(readFileSync(join(dir, PROVISIONED_FILE), 'utf8'));
  // The claim's own index stays as it began, so that it names no object which `git gc` could have pruned since.
  const scratch = mkdtempSync(join(dir, 'snapshot-'));
  try {
    copyIndex(join(dir, 'index'), join(scratch, 'index'));
    return await new Worktree(repository, root, scratch).snapshot([...provisionedPaths, ...leaveOut]);
  } finally {
    removeTree(scratch);
  }
}

/** Whether anything was written in a claimed worktree. */
export async function hasWork(repository: Repository, root: string): Promise<boolean> {
  const provisionedPaths: string[] = JSON.parse(readFileSync(join(claimDir(root), PROVISIONED_FILE), 'utf8'));
  return (await new Worktree(repository, root, claimDir(root)).changes(provisionedPaths)).length > 0;
}
