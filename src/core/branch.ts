import { branchOf } from './plan/paths.ts';
import type { GoalState } from './state.ts';
import { Stop } from './stop.ts';

/** Where a goal's branch is in git, compared with the tip that the ledger has. `actual` is the commit that git has. */
export type BranchPosition = { actual?: string } & (
  | { is: 'unstarted' }
  /** The branch is at the tip, or is gone because a person merged the tip and then deleted it. */
  | { is: 'in-step' | 'merged'; tip: string }
  /** A sync is under way, and `tip` is on its new base. The branch stays where it is, unless a person has `disturbed` it. */
  | { is: 'syncing' | 'disturbed'; tip: string }
  /** pawl itself has yet to move it: a process was killed, or another machine landed. */
  | { is: 'behind'; tip: string }
  /** A person added, changed or dropped commits of their own. `kept` is the newest tip that is still on the branch. */
  | { is: 'edited'; actual: string; kept: string }
  /** A person rewound, rewrote or deleted work that pawl landed. */
  | { is: 'moved'; tip: string }
  /** The tip's commit is no longer in the repository. */
  | { is: 'lost'; tip: string }
  /** The name is taken: by commits that the ledger knows nothing of, or by a branch that git can't have beside it. */
  | { is: 'taken'; by: string }
);

/** The newest tip that pawl made itself, or else the base. */
export const lastOwnTip = ({ adopted }: GoalState, tips: readonly string[]): string | undefined =>
  tips.findLast((commit, at) => at === 0 || !adopted.includes(commit));

/** Why no work can go on from a position until a person acts, if that is so. */
export function branchTrouble(goal: string, position: BranchPosition): Stop | undefined {
  const branch = branchOf(goal);
  const needs = (message: string, fix: string) => new Stop('person', message, `${fix}\nThen: pawl run ${goal}`);
  if (position.is === 'taken') {
    const why =
      position.by === branch
        ? `The branch ${branch} exists already, with commits that this ledger knows nothing of.`
        : `There is a branch named ${position.by}, and git can't have the branch ${branch} beside it.`;
    return needs(why, `Rename it: git branch -m ${position.by} <name>`);
  }
  if (position.is === 'lost') {
    return needs(
      `${branch} was at ${position.tip.slice(0, 12)}, and that commit is no longer in this repository.`,
      `Fetch it if another clone has it, or have pawl replay the patches that it kept: pawl sync ${goal}\nTo have the lost tasks done anew, start the branch afresh: git branch -f ${branch} HEAD`,
    );
  }
  if (position.is === 'disturbed')
    return new Stop(
      'person',
      `${branch} was moved while a sync was under way.`,
      `Start the sync again: pawl sync ${goal}`,
    );
  if (position.is !== 'moved') return undefined;
  const tip = position.tip.slice(0, 12);
  return new Stop(
    'person',
    `${branch} was ${position.actual ? 'moved' : 'deleted'} by something other than pawl, which left it at ${tip}.`,
    `To replay what landed, and prove it again: pawl sync ${goal}\nOr put it back with: git branch -f ${branch} ${tip}`,
  );
}

export const branchInUse = (goal: string, where: string, command = 'run'): Stop =>
  new Stop(
    'person',
    `${branchOf(goal)} is ${where}, and pawl never moves a branch that a person is using.`,
    `Finish there and switch away (git switch --detach will do), then: pawl ${command} ${goal}`,
  );
