import { branchInUse, branchTrouble } from '../../core/branch.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { branchOf } from '../../core/plan/paths.ts';
import { type GoalState, recordOf, standingBranch } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { branchUse } from '../../git/branches.ts';
import { branchPosition } from '../../project/branch-position.ts';
import { count } from '../../prose/phrases.ts';
import type { Session } from '../../session/session.ts';
import { type Base, defaultBase } from './base.ts';
import { missingFrom, stepsOf } from './steps.ts';

export interface SyncOptions {
  onto?: string;
  /** Give up a sync that is under way. */
  abort?: boolean;
}

/** To compare more than this takes long enough to be worth a line. */
const MANY_COMMITS = 10;

async function newBase({ project, goal }: Session, state: GoalState, named: string | undefined): Promise<Base | Stop> {
  if (named === undefined) return defaultBase(project, goal, standingBranch(state).tips[0] ?? 'HEAD');
  const commit = await project.git.commitOf(named);
  const fix = `Name a branch or a commit, such as: pawl sync ${goal} --onto origin/main`;
  return commit ? { name: named, commit } : new Stop('input', `"${named}" is no commit of this repository.`, fix);
}

/** Begins a sync, goes on with one that is under way, or finds that none is needed. The run that follows does the work. */
export async function beginSync(session: Session, plan: PinnedPlan, options: SyncOptions): Promise<Stop | undefined> {
  const { project, goal, branch, emit } = session;
  const name = branchOf(goal);
  const note = (text: string) => void emit({ type: 'note', text });
  const state = await session.state();
  if (options.abort) {
    note(state.sync ? `The sync is given up, and ${name} is as it was.` : 'No sync is under way.');
    return branch.abandonSync().then(() => undefined);
  }
  if (state.tips.length === 0)
    return new Stop('refused', `${name} has not been started, so there is nothing to sync.`, `pawl run ${goal}`);
  const isUnderWay = (await branchPosition(project, state)).is === 'syncing';
  const onto = await newBase(session, state, options.onto ?? (isUnderWay ? state.sync?.onto : undefined));
  if (onto instanceof Stop) return onto;
  const use = await branchUse(project, name);
  if (use !== undefined) return branchInUse(goal, use, 'sync');

  if (isUnderWay && state.sync?.onto === onto.commit) return undefined;
  await branch.abandonSync();
  return branch
    .startSync(async (position) => {
      const { is, actual } = position;
      if (is === 'taken') return branchTrouble(goal, position);
      const before = await session.state();
      emit({ type: 'doing', subject: 'sync', what: `comparing what has landed with ${onto.name}` });
      if (before.tips.length > MANY_COMMITS)
        note(`Comparing ${count(before.tips.length - 1, 'commit')} with ${onto.name}.`);
      const missing = await missingFrom(project, before, onto.commit);
      const isIntact = is === 'in-step' || is === 'edited' || is === 'merged';
      if (isIntact && before.tips[0] === onto.commit && missing.every(({ commit }) => before.tips.includes(commit)))
        return note(`${name} is on ${onto.name} already.`);
      const planned = await stepsOf(session, plan, onto.commit, actual, missing);
      if (planned instanceof Stop) return planned;
      const { steps } = planned;
      const tasks = steps.filter((step) => 'task' in step && step.task !== undefined).length;
      const isFinished = plan.tasks.every(({ id, kind }) => kind === 'monitor' || recordOf(before, id).landed);
      if (isIntact && isFinished && steps.length === 0) return note(`${onto.name} has all of ${name} already.`);
      note(
        `Replaying ${count(tasks, 'task')} on ${onto.name} (${onto.commit.slice(0, 7)}). ${name} stays as it is until all is proven.`,
      );
      return { type: 'sync.started', goal, onto: onto.commit, from: actual, ...planned };
    })
    .finally(() => emit({ type: 'idle', subject: 'sync' }));
}
