import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Repository } from '../git/git.ts';
import { CLAIM_FILE } from '../git/locate.ts';
import { Worktree } from '../git/worktree.ts';
import type { Workspace } from './workspace.ts';

// A workspace that is lent to an outside agent outlives the process that made it.

export const claimsDir = (cacheDir: string): string => join(cacheDir, '.claims');

export function lentRoot(cacheDir: string, lease: string, checkout: string): string {
  mkdirSync(claimsDir(cacheDir), { recursive: true });
  return join(realpathSync(claimsDir(cacheDir)), lease, 'work', basename(checkout));
}

export const lentDir = (root: string): string => dirname(dirname(root));

export function lend({ root, furniture }: Workspace, lease: string, home: string): void {
  writeFileSync(join(lentDir(root), 'furniture.json'), JSON.stringify(furniture));
  writeFileSync(join(root, '.git', CLAIM_FILE), `${lease}\n${home}\n`);
}

export const isLent = (root: string): boolean =>
  root !== '' && existsSync(root) && existsSync(join(lentDir(root), 'furniture.json'));

/** The tree of what lies in a lent worktree, less what pawl put there and the untracked paths in `leaveOut`. */
export function lentTree(repository: Repository, root: string, leaveOut: readonly string[] = []): Promise<string> {
  const furniture: string[] = JSON.parse(readFileSync(join(lentDir(root), 'furniture.json'), 'utf8'));
  return new Worktree(repository, root, lentDir(root)).snapshot([...furniture, ...leaveOut]);
}
