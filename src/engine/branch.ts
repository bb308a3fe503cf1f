import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { branchOf } from '../core/plan/paths.ts';
import { Fault, Stop } from '../core/stop.ts';
import { checkoutOf, NOTES_REF } from '../git/commits.ts';
import { takeLock } from '../ledger/lock.ts';
import { headOf, lockFile, type Project } from './project.ts';
import type { Session } from './session.ts';

export const refOf = (goal: string): string => `refs/heads/${branchOf(goal)}`;

/** Why pawl may not move the branch now, if it may not. */
export async function inUse({ git }: Project, goal: string): Promise<Stop | undefined> {
  const checkout = await checkoutOf(git, branchOf(goal));
  if (checkout === undefined) return undefined;
  const message = `${branchOf(goal)} is checked out in ${checkout}, and pawl never moves a checkout's HEAD.`;
  return new Stop('person', message, `Switch away there (git switch --detach will do), then: pawl run ${goal}`);
}

let turn: Promise<unknown> = Promise.resolve();

/** Runs `work` as the only writer of pawl's branches and notes. Any lock file on them is then a killed process's. */
export function writingRefs<T>(project: Project, goal: string, work: () => Promise<T>): Promise<T> {
  const result = turn.then(async () => {
    const release = takeLock(lockFile(project, 'refs'), 60_000);
    if (!release) throw new Fault('Another pawl has been writing refs for a minute.', 'End it, and try again.');
    try {
      for (const ref of [refOf(goal), NOTES_REF]) rmSync(join(project.commonDir, `${ref}.lock`), { force: true });
      return await work();
    } finally {
      release();
    }
  });
  turn = result.catch(() => {});
  return result;
}

export const movedByHand = (goal: string, tip: string): Stop =>
  new Stop(
    'person',
    `${branchOf(goal)} was moved by something other than pawl, which left it at ${tip.slice(0, 12)}.`,
    `Put it back with: git branch -f ${branchOf(goal)} ${tip.slice(0, 12)}\nCommits on top of that may stay. Then: pawl run ${goal}`,
  );

/** Brings the branch and the ledger into step at the start of a run. */
export async function settleBranch({ project, goal, record, emit }: Session): Promise<Stop | undefined> {
  const { git, ledger } = project;
  const state = ledger.state(goal);
  const head = await headOf(project);
  if (head instanceof Stop) return head;
  const actual = await git.commitOf(refOf(goal));
  const [base, tip] = [state.tips[0], state.tips.at(-1)];

  if (tip === undefined || base === undefined) {
    if (actual !== undefined && !(await git.isAncestor(actual, head))) {
      const message = `${branchOf(goal)} exists already, with commits that this ledger knows nothing of.`;
      return new Stop('person', message, `Rename it (git branch -m ${branchOf(goal)} <name>), then: pawl run ${goal}`);
    }
    record({ type: 'branch.set', goal, commit: head, why: 'start' });
  } else if (
    actual !== undefined &&
    !state.tips.includes(actual) &&
    !(tip === base && (await git.isAncestor(actual, tip)))
  ) {
    if (!(await git.isAncestor(tip, actual))) return movedByHand(goal, tip);
    record({ type: 'branch.set', goal, commit: actual, why: 'adopted' });
    emit({
      type: 'note',
      text: `${branchOf(goal)} has commits that pawl did not make. Work goes on top of them; they are not proven.`,
    });
  } else if (tip === base && head !== base && ((await git.isAncestor(base, head)) || !(await git.commitOf(base)))) {
    // Nothing has landed, so the goal can still start from what the person has committed since.
    record({ type: 'branch.set', goal, commit: head, why: 'start' });
  }

  const wanted = ledger.state(goal).tips.at(-1) ?? head;
  if (actual === wanted) return undefined;
  // The ledger is written first, so a kill can leave the branch behind it, and never ahead.
  const blocked = await inUse(project, goal);
  if (!blocked) await writingRefs(project, goal, () => git.run(['update-ref', refOf(goal), wanted, actual ?? '']));
  return blocked;
}
