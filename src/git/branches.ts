import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { namesIn, removeTree } from '../process/files.ts';
import type { Git, Repository } from './git.ts';
import { changeHash, patchBetween, pathsBetween } from './trees.ts';

/** Where finished work usually goes, the likeliest first. */
export const DEFAULT_BRANCHES = [
  'refs/remotes/origin/HEAD',
  ...['main', 'master', 'trunk', 'develop'].flatMap((name) => [`refs/remotes/origin/${name}`, `refs/heads/${name}`]),
];

/** The object of each ref that one of the patterns names, or that lies below one. */
export async function refsUnder(git: Git, patterns: readonly string[]): Promise<Map<string, string>> {
  const rows = (await git.run(['for-each-ref', '--format=%(refname) %(objectname)', ...patterns])).split('\n');
  return new Map(rows.filter(Boolean).map((row) => [row.slice(0, row.indexOf(' ')), row.slice(row.indexOf(' ') + 1)]));
}

/** Deletes refs that only keep objects from being pruned. One that stays does no harm, so a failure is passed over. */
export async function dropRefs(git: Git, refs: readonly string[]): Promise<void> {
  if (refs.length > 0)
    await git.tryRun(['update-ref', '--stdin'], { input: refs.map((ref) => `delete ${ref}\n`).join('') });
}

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

/** Whether `target` has all that `patch` does. No object is written to find out. */
async function hasPatch(git: Git, target: string, patch: Buffer): Promise<boolean> {
  const dir = mkdtempSync(join(tmpdir(), 'pawl-index-'));
  const indexed = git.with(['-c', 'core.splitIndex=false'], { GIT_INDEX_FILE: join(dir, 'index') });
  try {
    await indexed.run(['read-tree', '--no-sparse-checkout', target]);
    return (await indexed.tryRun(['apply', '--cached', '--check', '--reverse'], { input: patch })) !== undefined;
  } finally {
    removeTree(dir);
  }
}

/** How many of the commits that touch a change's files are looked at, to find the one that brought it in. */
const MOST_LOOKED_AT = 200;

/** Whether `target` has the change from `base` to `tip`: by a merge, a rebase or a squash. */
export async function hasChange(git: Git, target: string, base: string, tip: string): Promise<boolean> {
  if (await git.isAncestor(tip, target)) return true;
  if (!(await git.commitOf(tip))) return false;
  const patch = await patchBetween(git, base, tip);
  if (await hasPatch(git, target, patch)) return true;

  // Later work may have changed those lines again. A rebased commit still names the tip's evidence, and a squashed one
  // still changes the same files.
  const range = `${base}..${target}`;
  const evidence = (await git.run(['show', '-s', '--format=%(trailers:key=Pawl-Evidence,valueonly)', tip])).trim();
  const named = evidence ? await git.run(['log', '--format=%H', '--fixed-strings', `--grep=${evidence}`, range]) : '';
  const paths = await pathsBetween(git, base, tip);
  const listing = ['--format=%x01%H', '--name-only', '--no-renames', '--full-diff', '-z', `-${MOST_LOOKED_AT}`];
  const touching = await git.run(['log', ...listing, range, '--', `:(literal)${paths[0] ?? ''}`]);
  const squashed = touching.split('\x01').flatMap((entry) => {
    const [commit, ...files] = entry.split(/\0\n?/).filter(Boolean);
    return commit && paths.every((path) => files.includes(path)) ? commit : [];
  });
  const hash = squashed.length > 0 ? await changeHash(git, base, tip) : undefined;
  for (const commit of new Set([...named.split('\n').filter(Boolean), ...squashed])) {
    const parent = await git.commitOf(`${commit}^`);
    if (parent && (await changeHash(git, parent, commit)) === hash) return true;
    if (await hasPatch(git, commit, patch)) return true;
  }
  return false;
}

/** Whether the change from `base` to `tip` is in a default branch or the current one. */
export async function isMerged(git: Git, base: string, tip: string): Promise<boolean> {
  const current = await git.tryRun(['symbolic-ref', '--quiet', 'HEAD']);
  const own = current && !current.startsWith('refs/heads/pawl/') ? [current] : [];
  const targets = new Set((await refsUnder(git, [...DEFAULT_BRANCHES, ...own])).values());
  targets.delete(base);
  for (const target of targets) if (await hasChange(git, target, base, tip)) return true;
  return false;
}

export interface Upstream {
  /** As a person would name it, such as `origin/main`. */
  name: string;
  /** The branch's own name, such as `main`. */
  branch: string;
  commit: string;
}

/**
 * The branch that work which began at `base` is meant for: a default branch that has `base`, or else the current one if it
 * has, or else any default branch. It is the remote's copy where that is ahead.
 */
export async function upstreamOf(git: Git, base: string): Promise<Upstream | undefined> {
  const named = async (ref: string) => (await git.tryRun(['symbolic-ref', '--quiet', ref])) ?? [];
  const branchIn = (ref: string) => ref.replace(/^refs\/(heads|remotes\/origin)\//, '');
  const refs = [await named('refs/remotes/origin/HEAD'), DEFAULT_BRANCHES.slice(1), await named('HEAD')].flat();
  const branches = [...new Set(refs.map(branchIn))].filter((branch) => !branch.startsWith('pawl/'));
  const commits = await refsUnder(
    git,
    branches.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`]),
  );
  const found: Upstream[] = [];
  for (const branch of branches) {
    const [local, remote] = [commits.get(`refs/heads/${branch}`), commits.get(`refs/remotes/origin/${branch}`)];
    if (remote && remote !== local && (!local || (await git.isAncestor(local, remote))))
      found.push({ name: `origin/${branch}`, branch, commit: remote });
    else if (local) found.push({ name: branch, branch, commit: local });
  }
  for (const upstream of found) if (await git.isAncestor(base, upstream.commit)) return upstream;
  return found[0];
}
