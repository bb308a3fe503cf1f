import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../process/files.ts';
import type { Repository } from './git.ts';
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
export async function workingTree({ git, gitDir }: Repository, leaveOut: readonly string[] = []): Promise<string> {
  const dir = mkdtempSync(join(tmpdir(), 'pawl-index-'));
  try {
    const index = join(dir, 'index');
    if (existsSync(join(gitDir, 'index'))) copyIndex(join(gitDir, 'index'), index);
    const own = git.with(['-c', 'core.safecrlf=false', '-c', 'core.splitIndex=false'], { GIT_INDEX_FILE: index });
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
    return await own.run(['write-tree']);
  } finally {
    removeTree(dir);
  }
}
