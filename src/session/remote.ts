import { dropRefs, refsUnder } from '../git/branches.ts';
import { fetch, hasRemote, push } from '../git/remote.ts';
import type { Project } from '../project/project.ts';

/** A ref for each commit, so that a machine which loses the race to land takes nothing from the one that wins. */
const tipRef = (goal: string, commit: string): string => `refs/pawl/tips/${goal}/${commit}`;

const shares = async ({ shared, git }: Project): Promise<boolean> => shared && hasRemote(git);

/** `parent` must be an ancestor of `commit`, and so needs its own ref no longer. */
export async function publish(project: Project, goal: string, commit: string, parent?: string): Promise<void> {
  if (await shares(project))
    await push(project.git, { [tipRef(goal, commit)]: commit }, parent ? [tipRef(goal, parent)] : []);
}

/** Fetches a tip of the goal's that another machine made. */
export async function obtain(project: Project, goal: string, commit: string): Promise<void> {
  const { git } = project;
  if (!project.shared || (await git.commitOf(commit)) || !(await hasRemote(git))) return;
  await fetch(git, `${tipRef(goal, '*')}:${tipRef(goal, '*')}`);
  await dropRefs(git, [...(await refsUnder(git, [tipRef(goal, '')])).keys()]);
}
