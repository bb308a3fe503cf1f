import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { branchOf } from '../core/plan/paths.ts';
import { tipsOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { checkoutOf, NOTES_REF } from '../git/commits.ts';
import { takeLock, withLock } from '../ledger/lock.ts';
import { headOf, type Project } from '../project/project.ts';
import { adoptNotes, obtain, publish } from './remote.ts';
import type { Session } from './session.ts';

export const refOf = (goal: string): string => `refs/heads/${branchOf(goal)}`;

/** Why pawl may not move the branch now, if it may not. */
export async function inUse({ git }: Project, goal: string): Promise<Stop | undefined> {
  const checkout = await checkoutOf(git, branchOf(goal));
  if (checkout === undefined) return undefined;
  const message = `${branchOf(goal)} is checked out in ${checkout}, and pawl never moves a checkout's HEAD.`;
  return new Stop('person', message, `Switch away there (git switch --detach will do), then: pawl run ${goal}`);
}

/** Runs `work` as the only writer of pawl's branches and notes. Any lock file on them is then a killed process's. */
export function writingRefs<T>(project: Project, goal: string, work: () => Promise<T>): Promise<T> {
  return withLock(
    () => takeLock(join(project.stateDir, 'locks/refs'), 0),
    () => {
      for (const ref of [refOf(goal), NOTES_REF]) rmSync(join(project.commonDir, `${ref}.lock`), { force: true });
      return work();
    },
  );
}

export const movedByHand = (goal: string, tip: string): Stop =>
  new Stop(
    'person',
    `${branchOf(goal)} was moved by something other than pawl, which left it at ${tip.slice(0, 12)}.`,
    `Put it back with: git branch -f ${branchOf(goal)} ${tip.slice(0, 12)}\nCommits on top of that may stay. Then: pawl run ${goal}`,
  );

/** A kill between the ledger and the branch leaves it one step behind. Other machines can leave it any number. */
export const isInStep = ({ shared }: Project, tips: readonly string[], actual: string): boolean =>
  (shared ? tips : tips.slice(-2)).includes(actual);

type Settling = Pick<Session, 'project' | 'goal' | 'repo' | 'emit'>;

/** Brings the branch and the ledger into step before work on it begins. */
export const settleBranch = (session: Settling): Promise<Stop | undefined> =>
  writingRefs(session.project, session.goal, () => settle(session));

async function settle({ project, goal, repo, emit }: Settling): Promise<Stop | undefined> {
  const { git, ledger } = project;
  const tips = tipsOf(ledger.state(goal), repo);
  const [base, tip] = [tips[0], tips.at(-1)];
  const set = async (commit: string, why: 'start' | 'adopted') => {
    await publish(project, goal, commit);
    // Another machine may have landed or begun meanwhile, and then that stands.
    ledger.transact(goal, (state) =>
      tipsOf(state, repo).at(-1) === tip ? [{ type: 'branch.set', goal, commit, why, repo }] : [],
    );
  };
  const head = await headOf(project);
  if (head instanceof Stop) return head;
  const actual = await git.commitOf(refOf(goal));
  if (tip !== undefined) await obtain(project, goal, tip);

  if (tip === undefined || base === undefined) {
    if (actual !== undefined && !(await git.isAncestor(actual, head))) {
      const message = `${branchOf(goal)} exists already, with commits that this ledger knows nothing of.`;
      return new Stop('person', message, `Rename it (git branch -m ${branchOf(goal)} <name>), then: pawl run ${goal}`);
    }
    await set(head, 'start');
  } else if (actual !== undefined && !tips.includes(actual) && !(tip === base && (await git.isAncestor(actual, tip)))) {
    if (!(await git.isAncestor(tip, actual))) return movedByHand(goal, tip);
    await set(actual, 'adopted');
    emit({
      type: 'note',
      text: `${branchOf(goal)} has commits that pawl did not make. Work goes on top of them; they are not proven.`,
    });
  } else if (tip === base && head !== base && ((await git.isAncestor(base, head)) || !(await git.commitOf(base)))) {
    // Nothing has landed, so the goal can still start from what the person has committed since.
    await set(head, 'start');
  }

  const wanted = tipsOf(ledger.state(goal), repo).at(-1) ?? head;
  await obtain(project, goal, wanted);
  if (!(await git.commitOf(wanted))) {
    const fix = project.shared
      ? 'Give this clone the remote "origin" that the others have.'
      : 'Fetch it from a clone that has it.';
    return new Stop(
      'broken',
      `The ledger has ${branchOf(goal)} at ${wanted.slice(0, 12)}, and this clone lacks that commit.`,
      fix,
    );
  }
  if (wanted === tip) await publish(project, goal, wanted);
  await adoptNotes(project, goal);
  if (actual === wanted) return undefined;
  // The ledger is written first, so a kill can leave the branch behind it, and never ahead.
  const blocked = await inUse(project, goal);
  if (!blocked) await git.run(['update-ref', refOf(goal), wanted, actual ?? '']);
  return blocked;
}
