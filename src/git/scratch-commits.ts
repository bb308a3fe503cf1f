import { randomUUID } from 'node:crypto';
import { dropRefs } from './branches.ts';
import { commitTree } from './commits.ts';
import type { Git } from './git.ts';

/** Each ref below this ends in the id of its process, by which it is known once abandoned. */
export const SCRATCH_REFS = 'refs/pawl/scratch';

/** Makes a commit of a tree that is only to be worked on or measured. */
export type MakeScratchCommit = (tree: string, parent: string) => Promise<string>;

/** The commits that `work` makes have a ref until it ends, so that a person's `git gc` can't prune them from under it. */
export async function withScratchCommits<T>(git: Git, work: (make: MakeScratchCommit) => Promise<T>): Promise<T> {
  const refs: string[] = [];
  try {
    return await work(async (tree, parent) => {
      const commit = await commitTree(git, tree, parent, 'Work in progress');
      const ref = `${SCRATCH_REFS}/${randomUUID().slice(0, 8)}-${process.pid}`;
      refs.push(ref);
      await git.run(['update-ref', ref, commit]);
      return commit;
    });
  } finally {
    await dropRefs(git, refs);
  }
}
