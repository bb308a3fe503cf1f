// Which commit a sync goes onto, where the person names none.

import { branchOf } from '../../core/plan/paths.ts';
import { standingBranch } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { DEFAULT_BRANCHES, refBehind, refsUnder } from '../../git/branches.ts';
import type { Git } from '../../git/git.ts';
import { hasChange } from '../../git/has-change.ts';
import { commitsOnlyIn, formerValuesOf, mergeBase, readCommits } from '../../git/history.ts';
import { forkIn } from '../../git/remote.ts';
import { branchRef } from '../../project/branch-position.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../prose/phrases.ts';

export interface Base {
  /** As a person would name it, such as `origin/main`. */
  name: string;
  commit: string;
}

interface Upstream extends Base {
  /** The branch's own name, such as `main`. */
  branch: string;
  ref: string;
}

/** Which of the commits that `head` has, and the branch lacks, the branch once had, before it was force-pushed, amended or reset. */
async function discardedFrom(git: Git, { ref, commit }: Upstream, head: string): Promise<'none' | 'some' | 'all'> {
  const lacked = await commitsOnlyIn(git, head, [commit]);
  const neverHad =
    lacked.length > 0 ? await commitsOnlyIn(git, head, [commit, ...(await formerValuesOf(git, ref))]) : [];
  return neverHad.length === lacked.length ? 'none' : neverHad.length === 0 ? 'all' : 'some';
}

/** Of a branch and its remote copy, the one that is ahead, or that has thrown out what the other still has. */
async function newerOf(git: Git, local: Upstream, remote: Upstream, base: string): Promise<Upstream> {
  if (local.commit === remote.commit) return local;
  if (await git.isAncestor(local.commit, remote.commit)) return remote;
  if ((await discardedFrom(git, remote, local.commit)) !== 'none') return remote;
  if ((await discardedFrom(git, local, remote.commit)) !== 'none') return local;
  return !(await git.isAncestor(base, local.commit)) && (await git.isAncestor(base, remote.commit)) ? remote : local;
}

/** The default branches, and then the current one. */
async function candidatesFor(git: Git, base: string): Promise<Upstream[]> {
  const named = async (ref: string) => (await refBehind(git, ref)) ?? [];
  const branchIn = (ref: string) => ref.replace(/^refs\/(heads|remotes\/\w+)\//, '');
  const refs = [await named('refs/remotes/origin/HEAD'), DEFAULT_BRANCHES.slice(1), await named('HEAD')].flat();
  const branches = [...new Set(refs.map(branchIn))].filter((branch) => !branch.startsWith('pawl/'));
  const places = ['heads', 'remotes/origin', ...((await forkIn(git)) ? ['remotes/upstream'] : [])];
  const refsOf = (branch: string) => places.map((place) => `refs/${place}/${branch}`);
  const commits = await refsUnder(git, branches.flatMap(refsOf));
  const found: Upstream[] = [];
  for (const branch of branches) {
    const [first, ...others] = refsOf(branch).flatMap((ref) => {
      const commit = commits.get(ref);
      return commit ? { name: ref.replace(/^refs\/\w+\//, ''), branch, ref, commit } : [];
    });
    let newest = first;
    for (const other of others) newest &&= await newerOf(git, newest, other, base);
    if (newest) found.push(newest);
  }
  return found;
}

/** The branch that work which began at `base` is meant for: the first that has `base`, or else once had it, or else any. */
export async function upstreamOf(git: Git, base: string): Promise<Upstream | undefined> {
  const candidates = await candidatesFor(git, base);
  if (!(await git.commitOf(base))) return candidates[0];
  for (const upstream of candidates) if (await git.isAncestor(base, upstream.commit)) return upstream;
  for (const upstream of candidates) if ((await discardedFrom(git, upstream, base)) === 'all') return upstream;
  return candidates[0];
}

/** The goal on whose branch this one began, and the commit from which that branch had begun. */
async function goalBelow(
  { git, ledger }: Project,
  goal: string,
  base: string,
): Promise<{ goal: string; start: string } | undefined> {
  for (const other of (await ledger.states()).filter((state) => state.goal !== goal)) {
    const { tips } = standingBranch(other);
    const branches = [...other.syncs, { base: tips[0], from: tips.at(-1) }];
    for (const { base: start, from: tip } of [...other.formerTips, ...tips].includes(base) ? branches : [])
      if (start && tip && !(await git.isAncestor(base, start)) && (await git.isAncestor(base, tip)))
        return { goal: other.goal, start };
  }
  return undefined;
}

/** The goal's own upstream, unless the goal stands on work that this lacks. To leave that behind is for a person to decide. */
export async function defaultBase(project: Project, goal: string, base: string): Promise<Base | Stop> {
  const { git } = project;
  const upstream = await upstreamOf(git, base);
  const onto = (name: string) => `pawl sync ${goal} --onto ${name}`;
  if (!upstream)
    return new Stop(
      'input',
      "pawl can't tell which branch the goal is meant for.",
      `Name a branch or a commit, such as: ${onto('origin/main')}`,
    );
  if (!(await git.commitOf(base))) return upstream;
  const standsOn = (what: string) =>
    new Stop(
      'person',
      `${branchOf(goal)} stands on work that ${upstream.name} lacks: ${what}. Nothing was changed.`,
      `To keep that under it, name a branch that has it: ${onto('<branch>')}\nTo leave it behind: ${onto(upstream.name)}`,
    );

  const below = await goalBelow(project, goal, base);
  if (below && !(await hasChange(git, upstream.commit, below.start, base))) {
    const commit = await git.commitOf(branchRef(below.goal));
    return commit ? { name: branchOf(below.goal), commit } : standsOn(`the goal ${below.goal}`);
  }
  const lacked = await readCommits(git, [below?.start ?? base, `^${upstream.commit}`]);
  const [oldest, newest] = [lacked[0], lacked.at(-1)];
  if (!oldest || !newest || (await discardedFrom(git, upstream, newest.commit)) === 'all') return upstream;
  const shared = await mergeBase(git, newest.commit, upstream.commit);
  if (shared && (await hasChange(git, upstream.commit, shared, newest.commit))) return upstream;
  const other = lacked.findLast((commit) => commit.goal)?.goal;
  return standsOn(
    other ? `the goal ${other}` : `${count(lacked.length, 'commit')}, such as ${oldest.commit.slice(0, 7)}`,
  );
}
