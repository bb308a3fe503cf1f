import { copyFileSync, existsSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileChange } from '../core/change.ts';
import { type Judged, refused } from '../core/outcome.ts';
import { configHome } from '../process/env.ts';
import { removeTree } from '../process/files.ts';
import { oversizeFindings } from './change-size.ts';
import type { Git, Repository } from './git.ts';

// Settings under which git would trust a cache, or skip files, and so miss what an agent changed.
const EXACT = [
  'core.sparseCheckout=false',
  'index.sparse=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.safecrlf=false',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

/** A first checkout writes its files on every core. */
const PARALLEL = ['-c', 'checkout.workers=0'];

/** What tools leave behind. It is no part of a change, even where the repository forgot to ignore it. */
export const LITTER = [
  'node_modules',
  '__pycache__/',
  '*.egg-info/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.hypothesis/',
  '.nyc_output/',
  '.coverage',
  '.DS_Store',
];

/** Untracked files, less those of a virtualenv: before Python 3.13 one doesn't have git ignore it. */
export function outsideVenvs(untracked: readonly string[]): string[] {
  const venvs = untracked
    .flatMap((path) => /^(.+\/)pyvenv\.cfg$/.exec(path)?.[1] ?? [])
    .filter((dir) => untracked.some((path) => path.startsWith(`${dir}bin/`)));
  return untracked.filter((path) => !venvs.some((dir) => path.startsWith(dir)));
}

export type Written = Pick<FileChange, 'path' | 'status'>;

/** By the tags of `git ls-files -t`. */
const STATUSES: Record<string, Written['status']> = { '?': 'added', R: 'removed', C: 'modified' };

const anchored = (path: string): string => `/${path.replace(/[\\*?[\] ]/g, '\\$&')}`;

async function personalIgnores(git: Git): Promise<string> {
  const fallback = join(configHome(git.env), 'git/ignore');
  const file = (await git.tryRun(['config', '--path', 'core.excludesFile'])) ?? fallback;
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}

/**
 * A folder that holds one commit at a time.
 *
 * Its `.git` is a throwaway repository that borrows the user's objects, so an agent can commit, stash or configure
 * without touching the user's refs. pawl never reads that `.git`: it looks at the files through an index of its own,
 * kept in `privateDir`.
 */
export class Worktree {
  private readonly git: Git;
  private readonly index: string;
  private readonly excludes: string;
  private ignores?: Promise<string>;

  constructor(
    private readonly repository: Repository,
    readonly dir: string,
    privateDir: string,
  ) {
    this.index = join(privateDir, 'index');
    this.excludes = join(privateDir, 'excludes');
    const flags = [`--git-dir=${repository.gitDir}`, `--work-tree=${dir}`, '-c', `core.excludesFile=${this.excludes}`];
    this.git = repository.git.with([...EXACT, ...PARALLEL, ...flags], { GIT_INDEX_FILE: this.index }, dir);
  }

  /** Makes the folder hold exactly `commit`, and nothing else but `toKeep`, which can be worked out meanwhile. */
  async reset(commit: string, toKeep: Promise<readonly string[]> | readonly string[]): Promise<void> {
    mkdirSync(this.dir, { recursive: true });
    removeTree(join(this.dir, '.git'));
    const [keep] = await Promise.all([toKeep, this.lay(commit)]);
    await this.git.run(['clean', '-ffdxq', ...keep.map((path) => `--exclude=${anchored(path)}`)]);

    const { commonDir } = this.repository;
    const format = commit.length === 64 ? '1\n[extensions]\nobjectformat = sha256' : '0';
    const files = {
      HEAD: `${commit}\n`,
      config: `[core]\nrepositoryformatversion = ${format}\n[user]\nname = pawl\nemail = pawl@localhost\n[commit]\ngpgsign = false\n`,
      'objects/info/alternates': `${join(commonDir, 'objects')}\n`,
      'refs/heads/.keep': '',
      'info/exclude': [...LITTER, ...keep.map(anchored)].join('\n'),
    };
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.dir, '.git', name)), { recursive: true });
      writeFileSync(join(this.dir, '.git', name), content);
    }
    copyIndex(this.index, join(this.dir, '.git/index'));
    if (existsSync(join(commonDir, 'shallow')))
      copyFileSync(join(commonDir, 'shallow'), join(this.dir, '.git/shallow'));
  }

  /** Changes the tracked files to those of `tree`, as an agent might have. */
  async lay(tree: string): Promise<void> {
    await this.git.run(['read-tree', '--reset', '-u', tree]);
  }

  /** What differs from the last `reset` or `snapshot`, less ignored files and the untracked paths in `leaveOut`. Nothing is stored. */
  async changes(leaveOut: readonly string[] = []): Promise<Written[]> {
    this.ignores ??= personalIgnores(this.repository.git);
    writeFileSync(this.excludes, [await this.ignores, ...LITTER, ...leaveOut.map(anchored), ''].join('\n'));
    mkdirSync(this.dir, { recursive: true });
    const rows = await this.git.list([
      'ls-files',
      '-z',
      '-t',
      '--others',
      '--modified',
      '--deleted',
      '--exclude-standard',
    ]);
    // A removed file is listed twice, the second time as changed. A repository inside this one ends in a slash.
    const statuses = new Map(rows.toReversed().map((row) => [row.slice(2).replace(/\/$/, ''), STATUSES[row[0] ?? '']]));
    return [...statuses].reverse().map(([path, status = 'modified']) => ({ path, status }));
  }

  /** The tree of what lies in the folder now, as `changes` sees it, or why that is too large to be stored. */
  async snapshot(leaveOut: readonly string[] = []): Promise<string | Judged> {
    const changes = await this.changes(leaveOut);
    // What was removed goes first, since a folder may have taken a file's place, or a file a folder's.
    const paths = (removed: boolean) =>
      changes.filter((one) => (one.status === 'removed') === removed).map(({ path }) => path);
    const oversize = oversizeFindings(this.dir, paths(false));
    if (oversize.length > 0) return refused(oversize);
    const update = (flags: string[], some: string[]) =>
      some.length > 0 && this.git.run(['update-index', '-z', ...flags, '--stdin'], { input: some.join('\0') });
    await update(['--force-remove'], paths(true));
    await update(['--add', '--remove', '--replace'], paths(false));
    return this.git.run(['write-tree']);
  }

  untracked(): Promise<string[]> {
    return untrackedIn(this.git);
  }
}

/** The copy keeps its time, by which git knows which entries are too recent to trust. */
export function copyIndex(from: string, to: string): void {
  const { atime, mtime } = statSync(from);
  copyFileSync(from, to);
  utimesSync(to, atime, mtime);
}

/** Every path that git doesn't track, ignored or not. A folder stands for all that is in it. */
export async function untrackedIn(git: Git, ...filters: string[]): Promise<string[]> {
  const paths = await git.list(['ls-files', '-z', '--others', '--directory', ...filters]);
  return paths.map((path) => path.replace(/\/$/, ''));
}
