import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Repository } from '../git/git.ts';
import { CLAIM_FILE } from '../git/locate.ts';
import { Worktree } from '../git/worktree.ts';
import type { Workspace } from './workspace.ts';

// A workspace that is lent to an outside agent outlives the process that made it.

export const claimsDir = (cacheDir: string): string => join(cacheDir, '.claims');

export function claimedRoot(cacheDir: string, lease: string, checkout: string): string {
  mkdirSync(claimsDir(cacheDir), { recursive: true });
  return join(realpathSync(claimsDir(cacheDir)), lease, 'work', basename(checkout));
}

export const claimDir = (root: string): string => dirname(dirname(root));

export function markClaimed({ root, provisionedPaths }: Workspace, lease: string, home: string): void {
  writeFileSync(join(claimDir(root), 'furniture.json'), JSON.stringify(provisionedPaths));
  writeFileSync(join(root, '.git', CLAIM_FILE), `${lease}\n${home}\n`);
}

export const isClaimedWorktree = (root: string): boolean =>
  root !== '' && existsSync(root) && existsSync(join(claimDir(root), 'furniture.json'));

/** The tree of what lies in a lent worktree, less what pawl put there and the untracked paths in `leaveOut`. */
export function claimedTree(repository: Repository, root: string, leaveOut: readonly string[] = []): Promise<string> {
  const provisionedPaths: string[] = JSON.parse(readFileSync(join(claimDir(root), 'furniture.json'), 'utf8'));
  return new Worktree(repository, root, claimDir(root)).snapshot([...provisionedPaths, ...leaveOut]);
}
