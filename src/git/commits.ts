import { messageOf } from '../core/stop.ts';
import type { Env } from '../process/env.ts';
import type { Git } from './git.ts';
import { readBlobs } from './trees.ts';

const PAWL_IDENTITY: Env = {
  GIT_AUTHOR_NAME: 'pawl',
  GIT_AUTHOR_EMAIL: 'pawl@localhost',
  GIT_COMMITTER_NAME: 'pawl',
  GIT_COMMITTER_EMAIL: 'pawl@localhost',
};

/** Runs a command that makes a commit: as the user, or as pawl where git knows no user. */
export async function authored(git: Git, args: string[], input?: string): Promise<string> {
  return (await git.tryRun(args, { input })) ?? git.run(args, { input, env: PAWL_IDENTITY });
}

export const commitTree = (git: Git, tree: string, parent: string | undefined, message: string): Promise<string> =>
  authored(git, ['commit-tree', tree, ...(parent ? ['-p', parent] : [])], message);

/** A commit that only serves a calculation, and that no ref will ever name. */
export const passingCommit = (git: Git, tree: string, parents: readonly string[]): Promise<string> =>
  git.run(['commit-tree', `${tree}^{tree}`, ...parents.flatMap((parent) => ['-p', parent])], { env: PAWL_IDENTITY });

const SIGNING_MS = 30_000;

/** A commit that is to last. It is signed if the user's own are. Nobody may be there to unlock a key, and then it says why not. */
export async function lastingCommit(
  git: Git,
  tree: string,
  parent: string,
  message: string,
): Promise<{ commit: string; unsigned?: string }> {
  let unsigned: string | undefined;
  try {
    if ((await git.tryRun(['config', '--bool', 'commit.gpgsign'])) === 'true')
      return {
        commit: await git.run(['commit-tree', '-S', tree, '-p', parent], { input: message, timeoutMs: SIGNING_MS }),
      };
  } catch (error) {
    unsigned = `commit.gpgsign is set, and a commit could not be signed (${messageOf(error).split('\n')[0]}). It lands unsigned. To bring it in under your own signature: git merge --squash`;
  }
  return { commit: await commitTree(git, tree, parent, message), unsigned };
}

/** A person's commit on another parent, still under their name. It was not measured, so it keeps no trailer of pawl's. */
export async function copyCommit(git: Git, commit: string, tree: string, parent: string): Promise<string> {
  const fields = await git.run([
    'show',
    '-s',
    '--no-show-signature',
    '--format=%an%x00%ae%x00%aI%x00%T%x00%P%x00%B',
    commit,
  ]);
  const [name, email, date, oldTree, oldParent, message = ''] = fields.split('\0');
  if (oldTree === tree && oldParent === parent) return commit;
  const asAuthor = git.with([], { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date });
  return (await lastingCommit(asAuthor, tree, parent, message.replace(/^Pawl-.*\n?/gm, ''))).commit;
}

export const NOTES_REF = 'refs/notes/pawl';

export const addNote = (git: Git, commit: string, note: string): Promise<string> =>
  authored(git, ['notes', '--ref', NOTES_REF, 'add', '--force', '--file', '-', commit], note);

export const readNote = (git: Git, commit: string): Promise<string | undefined> =>
  git.tryRun(['notes', '--ref', NOTES_REF, 'show', commit]);

/** The text of every note, whether or not this clone has the commit that it is on. */
export async function readAllNotes(git: Git): Promise<string[]> {
  const listed = (await git.tryRun(['notes', '--ref', NOTES_REF, 'list'])) ?? '';
  return [...(await readBlobs(git, listed.match(/^\w+/gm) ?? [])).values()];
}

/** A commit with what its trailers say of it, which anybody could have written. */
export interface LoggedCommit {
  commit: string;
  parents: string[];
  goal?: string;
  task?: string;
  evidence?: string;
}

/** The commits that `git log` lists for these revisions, each after its parents. */
export async function readCommits(git: Git, revisions: readonly string[]): Promise<LoggedCommit[]> {
  const trailers = ['Goal', 'Task', 'Evidence'].map((key) => `%(trailers:key=Pawl-${key},valueonly,separator=%x20)`);
  const format = `--format=${['%H', '%P', ...trailers].join('%x00')}`;
  const listed = await git.run(['log', '--reverse', '--topo-order', '--no-show-signature', format, ...revisions, '--']);
  return listed
    .split('\n')
    .filter(Boolean)
    .map((row) => {
      const [commit = '', parents = '', goal, task, evidence] = row.split('\0').map((field) => field || undefined);
      return {
        commit,
        parents: parents.split(' ').filter(Boolean),
        goal,
        task,
        evidence: evidence?.replace('sha256:', ''),
      };
    });
}

/** The subjects of the latest commits up to `commit`, less merges and what bots wrote. */
export async function latestSubjects(git: Git, commit: string, most: number): Promise<string[]> {
  const rows = await git.tryRun([
    'log',
    '--no-merges',
    '--no-show-signature',
    `--max-count=${most}`,
    '--format=%an%x00%s',
    commit,
    '--',
  ]);
  return (rows?.split('\n') ?? [])
    .filter((row) => !row.includes('[bot]\0'))
    .map((row) => row.slice(row.indexOf('\0') + 1));
}
