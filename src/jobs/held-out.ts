import { decode } from '../core/text.ts';
import type { Git } from '../git/git.ts';
import { readFiles } from '../git/trees.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { findFiles } from '../process/files.ts';
import type { Workspace } from '../workspace/workspace.ts';

/**
 * Takes the tester's held-out tests out of the worktree. This comes before the snapshot, so they never become git objects,
 * which a builder could read.
 */
export async function takeHeldOut(
  git: Git,
  workspace: Workspace,
  tip: string,
): Promise<Record<string, string> | undefined> {
  const paths = findFiles(workspace.root, ['**/*[hH]eld{,_,-}[oO]ut*']).filter(
    (path) => isTestPath(path) && !/site-packages|__pycache__/.test(path),
  );
  const tracked = await readFiles(git, tip, paths);
  const taken = paths
    .filter((path) => !tracked.has(path))
    .map((path) => [path, decode(workspace.take(path) ?? Buffer.alloc(0))]);
  return taken.length > 0 ? Object.fromEntries(taken) : undefined;
}
