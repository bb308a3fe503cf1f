// Questions about commits, and how they stand to each other.

import type { Fault } from '../core/stop.ts';
import type { Git } from './git.ts';

/** A commit with what its trailers say of it, which anybody could have written. */
export interface LoggedCommit {
  commit: string;
  tree: string;
  parents: string[];
  author: string;
  subject: string;
  message: string;
  goal?: string;
  task?: string;
  evidence?: string;
}

async function log(git: Git, words: readonly string[]): Promise<LoggedCommit[]> {
  const trailers = ['Goal', 'Task', 'Evidence'].map(
    (key) => `%(trailers:key=Pawl-${key},valueonly,unfold,separator=%x20)`,
  );
  const format = `--format=${['%H', '%T', '%P', '%an', '%s', ...trailers, '%B'].join('%n')}`;
  const rows = await git.list(['log', '-z', '--no-show-signature', format, ...words, '--']);
  return rows.map((row) => {
    const [commit = '', tree = '', parents = '', author = '', subject = '', ...rest] = row.split('\n');
    const [goal, task, evidence] = rest.splice(0, trailers.length).map((value) => value || undefined);
    const said = { subject, message: rest.join('\n'), goal, task, evidence: evidence?.replace('sha256:', '') };
    return { commit, tree, parents: parents.split(' ').filter(Boolean), author, ...said };
  });
}

/** The commits that `git log` lists for these revisions, each after its parents. */
export const readCommits = (git: Git, revisions: readonly string[]): Promise<LoggedCommit[]> =>
  log(git, ['--reverse', '--topo-order', ...revisions]);

export const readCommit = async (git: Git, commit: string): Promise<LoggedCommit | undefined> =>
  (await log(git, ['--max-count=1', commit]))[0];

/** The latest commits of a revision or a range, less merges, the newest first. */
export const latestCommits = (git: Git, range: string, most: number): Promise<LoggedCommit[]> =>
  log(git, ['--no-merges', `--max-count=${most}`, range]);

/** The ids that `git rev-list` gives, or undefined where the range names nothing. */
export const listCommits = async (git: Git, flags: readonly string[], range: string): Promise<string[] | undefined> =>
  (await git.tryRun(['rev-list', ...flags, '--end-of-options', range, '--']))?.split('\n').filter(Boolean);

/** The tree of each commit up to this one, the newest first. */
export const treesUpTo = async (git: Git, commit: string): Promise<string[]> =>
  (await git.run(['log', '--no-show-signature', '--format=%T', commit, '--'])).split('\n');

export const mergeBase = (git: Git, one: string, other: string): Promise<string | undefined> =>
  git.tryRun(['merge-base', '--end-of-options', one, other]);

/** Those of the commits that none of the others comes after. */
export const newestAmong = async (git: Git, commits: readonly string[]): Promise<readonly string[]> =>
  commits.length > 1 ? (await git.run(['merge-base', '--independent', ...commits])).split('\n') : commits;

/** Where HEAD's own line of commits begins. */
export function rootCommit(git: Git): string | Fault {
  return git.runSync(['rev-list', '--max-parents=0', '--first-parent', 'HEAD']);
}

/** Each version of a regular file that a commit of the range wrote. */
export async function filesWrittenIn(
  git: Git,
  range: string,
): Promise<{ commit: string; blob: string; path: string }[]> {
  const flags = ['--no-merges', '--no-renames', '--raw', '--no-abbrev', '--format=%H'];
  const log = await git.run(['-c', 'core.quotePath=false', 'log', ...flags, range]);
  let commit = '';
  return log.split('\n').flatMap((line) => {
    const [, blob, path] = /^:\d+ 100\d+ \w+ (\w+) [AM]\t(.+)/.exec(line) ?? [];
    if (/^\w+$/.test(line)) commit = line;
    return blob && path ? { commit, blob, path } : [];
  });
}

/** Who wrote each line of a file. A line that is not committed has nobody. */
export async function authorsOfLines(git: Git, path: string): Promise<string[]> {
  const blame = (await git.tryRun(['blame', '--line-porcelain', '--', path])) ?? '';
  return [...blame.matchAll(/^([0-9a-f]{40,}) .*\nauthor (.*)/gm)].map(([, id = '', name = '']) =>
    /^0+$/.test(id) ? '' : name,
  );
}

/** Commits as a person would look at them: each with its trailers, and the size of its change. */
export const describeCommits = (git: Git, range: string): Promise<string> =>
  git.run(['log', '--stat', '--reverse', '--format=%n%h %s%n%(trailers:only)', range]);

/** Every commit that a ref has pointed at, as far as git still remembers. */
export async function formerValuesOf(git: Git, ref: string): Promise<string[]> {
  const logged = (await listCommits(git, ['--walk-reflogs'], ref)) ?? [];
  // The log lists where each move led. A clone doesn't log where a remote's branch began.
  const first = logged.length > 0 ? await git.commitOf(`${ref}@{${logged.length}}`) : undefined;
  return [...new Set([...logged, ...(first ? [first] : [])])];
}

/** The commits that `head` has and none of `others` has, the newest first. */
export async function commitsOnlyIn(git: Git, head: string, others: readonly string[]): Promise<string[]> {
  const input = [head, ...others.map((commit) => `^${commit}`)].join('\n');
  return (await git.run(['rev-list', '--stdin'], { input: `${input}\n` })).split('\n').filter(Boolean);
}
