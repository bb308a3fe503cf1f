import { randomUUID } from 'node:crypto';
import { messageOf } from '../core/stop.ts';
import type { Env } from '../process/env.ts';
import { dropRefs, updateRefs } from './branches.ts';
import type { Git } from './git.ts';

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

/** A commit that only serves a calculation or a measurement, and that no branch will ever have. */
export const temporaryCommit = (git: Git, tree: string, parents: readonly string[], input = ''): Promise<string> =>
  git.run(['commit-tree', `${tree}^{tree}`, ...parents.flatMap((parent) => ['-p', parent])], {
    input,
    env: PAWL_IDENTITY,
  });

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

/** Each ref below this ends in the id of its process, by which it is known once abandoned. */
export const SCRATCH_REFS = 'refs/pawl/scratch';

/** Makes a commit of a tree that is only to be worked on or measured. */
export type MakeScratchCommit = (tree: string, parent: string) => Promise<string>;

/** The commits that `work` makes have a ref until it ends, so that a person's `git gc` can't prune them from under it. */
export async function withScratchCommits<T>(git: Git, work: (make: MakeScratchCommit) => Promise<T>): Promise<T> {
  const refs: string[] = [];
  try {
    return await work(async (tree, parent) => {
      const commit = await temporaryCommit(git, tree, [parent], 'Work in progress');
      const ref = `${SCRATCH_REFS}/${randomUUID().slice(0, 8)}-${process.pid}`;
      refs.push(ref);
      await updateRefs(git, [`update ${ref} ${commit}`]);
      return commit;
    });
  } finally {
    await dropRefs(git, refs);
  }
}
