import { branchInUse, branchTrouble } from '../../core/branch.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { branchOf } from '../../core/plan/paths.ts';
import type { GoalState } from '../../core/state.ts';
import { recordOf, standingBranch } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { count } from '../../core/text.ts';
import type { Upstream } from '../../git/branches.ts';
import { branchUse, upstreamOf } from '../../git/branches.ts';
import { branchPosition } from '../../project/branch-position.ts';
import type { Session } from '../../session/session.ts';
import { syncStepsOf } from './sync-steps.ts';

export interface SyncOptions {
  onto?: string;
  /** Give up a sync that is under way. */
  abort?: boolean;
}

async function newBase(
  { project, goal }: Session,
  state: GoalState,
  named: string | undefined,
): Promise<Pick<Upstream, 'name' | 'commit'> | Stop> {
  const { git } = project;
  const fix = `Name a branch or a commit, such as: pawl sync ${goal} --onto origin/main`;
  if (named !== undefined) {
    const commit = await git.commitOf(named);
    return commit ? { name: named, commit } : new Stop('input', `"${named}" is no commit of this repository.`, fix);
  }
  const [base = 'HEAD'] = standingBranch(state).tips;
  return (await upstreamOf(git, base)) ?? new Stop('input', "pawl can't tell which branch the goal is meant for.", fix);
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
  const onto = await newBase(session, state, options.onto);
  if (onto instanceof Stop) return onto;
  const use = await branchUse(project, name);
  if (use !== undefined) return branchInUse(goal, use, 'sync');

  const isUnderWay = (await branchPosition(project, state)).is === 'syncing';
  if (isUnderWay && (options.onto === undefined || state.sync?.onto === onto.commit)) return undefined;
  await branch.abandonSync();
  return branch.startSync(async (position) => {
    const { is, actual } = position;
    if (is === 'taken') return branchTrouble(goal, position);
    const { tips } = await session.state();
    const isIntact = is === 'in-step' || is === 'edited' || is === 'merged';
    if (isIntact && tips[0] === onto.commit) return note(`${name} is on ${onto.name} already.`);
    const steps = await syncStepsOf(session, plan, onto.commit, actual);
    const tasks = steps.filter((step) => 'task' in step && step.task !== undefined).length;
    const isFinished = plan.tasks.every(({ id, kind }) => kind === 'monitor' || recordOf(state, id).landed);
    if (isIntact && isFinished && steps.length === 0) return note(`${onto.name} has all of ${name} already.`);
    note(
      `Replaying ${count(tasks, 'task')} on ${onto.name} (${onto.commit.slice(0, 7)}). ${name} stays as it is until all is proven.`,
    );
    return { type: 'sync.started', goal, onto: onto.commit, from: actual, steps };
  });
}
