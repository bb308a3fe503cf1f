// Where a folder is in git's terms, read from the files alone. The commands that must start quickly can't wait for git.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** Left in the throwaway `.git` of a claimed worktree. It only says where to look: the ledger says who holds what. */
export const CLAIM_FILE = 'pawl-claim';

export interface Location {
  root: string;
  commonDir: string;
  /** It is a linked worktree, and not the repository's main checkout. */
  linked: boolean;
  claim?: { home: string; lease: string };
}

function textOf(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return undefined;
  }
}

export function locate(dir: string): Location | undefined {
  try {
    for (let root = realpathSync(dir); ; root = dirname(root)) {
      const dotGit = join(root, '.git');
      const stat = statSync(dotGit, { throwIfNoEntry: false });
      if (stat) {
        const gitDir = stat.isDirectory() ? dotGit : resolve(root, textOf(dotGit)?.replace(/^gitdir: /, '') ?? '');
        const common = textOf(join(gitDir, 'commondir'));
        const [lease, home] = textOf(join(gitDir, CLAIM_FILE))?.split('\n') ?? [];
        const claim = lease && home ? { home, lease } : undefined;
        return { root, commonDir: realpathSync(resolve(gitDir, common ?? '.')), linked: common !== undefined, claim };
      }
      if (root === dirname(root)) return undefined;
    }
  } catch {
    return undefined;
  }
}

/** The checkout that a folder answers to: its own, or for a claimed worktree the one that it was claimed from. */
export function homeOf(dir: string): Location | undefined {
  const here = locate(dir);
  return here?.claim ? locate(here.claim.home) : here;
}
