import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { namesIn } from '../process/files.ts';
import type { Git, Repository } from './git.ts';

const USUAL_NAMES = ['main', 'master', 'trunk', 'develop'];

/** Where finished work usually goes, the likeliest first. `upstream` is the project that `origin` may be a fork of. */
export const DEFAULT_BRANCHES = [
  'refs/remotes/origin/HEAD',
  ...USUAL_NAMES.flatMap((name) => [`refs/remotes/origin/${name}`, `refs/heads/${name}`]),
  ...USUAL_NAMES.map((name) => `refs/remotes/upstream/${name}`),
];

/** The object of each ref that one of the patterns names, or that lies below one. */
export async function refsUnder(git: Git, patterns: readonly string[]): Promise<Map<string, string>> {
  const rows = (await git.run(['for-each-ref', '--format=%(refname) %(objectname)', ...patterns])).split('\n');
  return new Map(rows.filter(Boolean).map((row) => [row.slice(0, row.indexOf(' ')), row.slice(row.indexOf(' ') + 1)]));
}

/** Carries out instructions of `git update-ref --stdin`, all or none. A `durable` change is on the disk when it returns. */
export async function updateRefs(git: Git, instructions: readonly string[], { durable = false } = {}): Promise<void> {
  const settings = ['-c', 'core.filesRefLockTimeout=1000', ...(durable ? ['-c', 'core.fsync=reference'] : [])];
  const args = [...settings, 'update-ref', '-m', 'pawl', '--stdin'];
  const input = `${['start', ...instructions, 'commit'].join('\n')}\n`;
  // An older git says nothing until its input ends.
  await ((await git.isAtLeast('2.34')) ? git.ask(args, input, 'commit: ok\n') : git.run(args, { input }));
}

/** Deletes refs that only keep objects from being pruned. One that stays does no harm, so a failure is passed over. */
export async function dropRefs(git: Git, refs: readonly string[]): Promise<void> {
  if (refs.length > 0)
    await updateRefs(
      git,
      refs.map((ref) => `delete ${ref}`),
    ).catch(() => {});
}

/** The ref that a symbolic one, such as HEAD, stands for. */
export const refBehind = (git: Git, ref: string): Promise<string | undefined> =>
  git.tryRun(['symbolic-ref', '--quiet', ref]);

/** The files in which git notes the branch that it will return to, while HEAD is detached. */
const OPERATIONS = {
  'rebase-merge/head-name': 'rebased',
  'rebase-merge/update-refs': 'rebased',
  'rebase-apply/head-name': 'rebased',
  BISECT_START: 'bisected',
};

const linesOf = (file: string): string[] => (existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []);

/** How and where a person is using a branch, if they are, as in "checked out in /src/shop". git would not move it either. */
export async function branchUse({ git, commonDir }: Repository, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const listed = (await git.run(['worktree', 'list', '--porcelain'])).split('\n\n').map((block) => block.split('\n'));
  const folderOf = (block: string[] | undefined) => block?.[0]?.replace(/^worktree /, '');
  const checkout = folderOf(listed.find((block) => block.includes(`branch ${ref}`)));
  if (checkout !== undefined) return `checked out in ${checkout}`;

  const linked = namesIn(join(commonDir, 'worktrees')).map((name) => join(commonDir, 'worktrees', name));
  for (const gitDir of [commonDir, ...linked]) {
    for (const [file, operation] of Object.entries(OPERATIONS)) {
      if (!linesOf(join(gitDir, file)).some((line) => line === ref || line === branch)) continue;
      const [dotGit] = linesOf(join(gitDir, 'gitdir'));
      return `being ${operation} in ${dotGit ? dirname(dotGit) : folderOf(listed[0])}`;
    }
  }
  return undefined;
}
