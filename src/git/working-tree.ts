import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withScratchIndex } from './edit-trees.ts';
import type { Git, Repository } from './git.ts';
import { copyIndex, LITTER, outsideVenvs } from './worktree.ts';

/** The files of a checkout that differ from its index, or that git doesn't track and would. */
export const unstagedPaths = ({ git }: Repository): Promise<string[]> =>
  git.list([
    'ls-files',
    '-z',
    '--others',
    '--modified',
    '--exclude-standard',
    ...LITTER.map((name) => `--exclude=${name}`),
  ]);

/**
 * The tree of the user's checkout as it lies, uncommitted and untracked files included, less the paths in `leaveOut`.
 * It is built in a copy of their index, which stays as it was.
 */
export function workingTree({ git, gitDir }: Repository, leaveOut: readonly string[] = []): Promise<string> {
  return withScratchIndex(git, async (own, dir) => {
    if (existsSync(join(gitDir, 'index'))) copyIndex(join(gitDir, 'index'), join(dir, 'index'));
    const update = (flag: string, paths: readonly string[]) =>
      paths.length > 0 && own.run(['update-index', '-z', ...flag.split(' '), '--stdin'], { input: paths.join('\0') });

    const [untracked, listed] = await Promise.all([
      own.list(['ls-files', '-z', '--others', '--exclude-standard', ...LITTER.map((name) => `--exclude=${name}`)]),
      own.run(['ls-files', '-z', '-v']),
      own.run(['add', '--update']),
    ]);
    // An edit to a file that git was told not to look at is an edit all the same.
    const unwatched = [...`\0${listed}`.matchAll(/\0[a-zS] ([^\0]+)/g)].flatMap(([, path = '']) =>
      existsSync(join(git.cwd, path)) ? path : [],
    );
    await update('--no-assume-unchanged', unwatched);
    await update('--no-skip-worktree', unwatched);
    if (unwatched.length > 0) await own.run(['add', '--update']);
    await update(
      '--add --replace',
      outsideVenvs(untracked).filter((path) => !path.endsWith('/')),
    );
    await update('--force-remove', leaveOut);
    return own.run(['write-tree']);
  });
}

/** The files that a checkout tracks, or would. */
export const checkoutFiles = (git: Git): Promise<string[]> =>
  git.list(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);

/** The tracked files that have one of these names, in any folder. */
export const trackedFilesNamed = (git: Git, names: readonly string[]): Promise<string[]> =>
  git.list(['ls-files', '-z', '--', ...names.map((name) => `:(glob)**/${name}`)]);

export async function submodulePaths(git: Git): Promise<string[]> {
  const listed = await git.tryRun(['config', '--file', '.gitmodules', '--get-regexp', '\\.path$']);
  return [...(listed ?? '').matchAll(/\.path (.+)/g)].flatMap(([, path]) => path ?? []);
}
