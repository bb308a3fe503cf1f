import { join } from 'node:path';
import type { PinnedPlan } from '../../core/grant.ts';
import { isOutcome, type Outcome, type Verdict } from '../../core/outcome.ts';
import { ASK_FILE } from '../../core/plan/paths.ts';
import type { Task } from '../../core/plan/task.ts';
import { standingOf } from '../../core/standing.ts';
import type { GoalState } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { withScratchCommits } from '../../git/commits.ts';
import type { Submitted } from '../../outputs/work.ts';
import { attemptTask } from '../../pipeline/attempt-task.ts';
import { testHalfOf } from '../../pipeline/halves.ts';
import type { TaskOrder } from '../../pipeline/step.ts';
import { removeTree } from '../../process/files.ts';
import { situationOf } from '../../project/authority.ts';
import { proveSuiteRuns } from '../../session/baseline.ts';
import type { Session } from '../../session/session.ts';
import type { Tip } from '../../session/tip.ts';
import { isClaimedWorktree } from '../../workspace/claimed.ts';
import { endLease } from './lease.ts';
import { type Submission, submittedTreeOf } from './submitted-tree.ts';

/** What a submitter is told. */
export type SubmissionReply = Pick<Submitted, 'verdict' | 'findings' | 'reason' | 'fix'>;

/** The attempt that is due at a task, or why none is. */
async function orderFor(session: Session, plan: PinnedPlan, task: Task, tip: Tip): Promise<TaskOrder | Stop> {
  const standing = standingOf(plan, await session.state(), task);
  if (standing.is !== 'open')
    return new Stop('refused', `${task.id} is ${standing.is}.`, `See: pawl status ${plan.goal}`);
  return { session, plan, task, tip, role: standing.role, frozen: standing.frozen };
}

/** Both halves of a task from one tree: first all but the code, as RED, and then the whole, as GREEN. */
async function attemptBothHalves(order: TaskOrder, whole: string): Promise<Outcome> {
  const { session, plan, task, role, tip } = order;
  if (role === 'builder') return attemptTask({ ...order, submittedTree: whole });
  const tests = await testHalfOf(order, whole);
  const red = await attemptTask({ ...order, submittedTree: tests });
  if (red.outcome !== 'passed' || tests === whole) return red;
  // A task of `kind: auto` may just have become a chore.
  const { authority } = await situationOf(session.project, session.goal);
  const settled = task.autoKind && authority.holds && authority.plan.tasks.find(({ id }) => id === task.id);
  const green = await orderFor(session, plan, settled || task, tip);
  return green instanceof Stop ? green : attemptTask({ ...green, submittedTree: whole });
}

function replyTo(verdict: Verdict, plan: PinnedPlan, state: GoalState, task: Task): SubmissionReply {
  const { goal } = plan;
  const standing = standingOf(plan, state, task);
  const again = `pawl submit ${goal} ${task.id}`;
  const findings = 'findings' in verdict ? verdict.findings : [];
  if (standing.is === 'landed')
    return { verdict: 'passed', findings, reason: `${task.id} has landed.`, fix: `pawl next ${goal}` };
  const stuck = standing.is === 'open' ? undefined : standing;
  switch (verdict.outcome) {
    case 'passed':
      return {
        verdict: 'passed',
        findings,
        reason: 'The tests fail as they should, and are now frozen. Nothing has landed yet.',
        fix: `Write the code, then: ${again}`,
      };
    case 'refused':
      return {
        verdict: 'refused',
        findings,
        reason: `${task.id} was refused. ${stuck?.reason ?? ''}`.trim(),
        fix: stuck?.fix ?? `Mend that, then: ${again}`,
      };
    case 'outdated':
      return {
        verdict: 'refused',
        findings,
        reason: 'The branch has moved, and the work no longer fits it. That cost no attempt.',
        fix: `Get a fresh worktree: pawl claim ${goal} ${task.id}`,
      };
    case 'disputed':
      return {
        verdict: 'refused',
        findings,
        reason: 'The tests are no longer frozen.',
        fix: `Correct them, then: ${again}`,
      };
    case 'asked':
      return { verdict: 'asked', findings, reason: stuck?.reason ?? verdict.reason, fix: stuck?.fix ?? again };
    default:
      return { verdict: 'broken', findings, reason: verdict.reason, fix: `It cost no attempt. Try again: ${again}` };
  }
}

export async function judgeSubmission(
  session: Session,
  plan: PinnedPlan,
  task: Task,
  submission: Submission,
): Promise<SubmissionReply | Stop> {
  const { project, goal } = session;
  const { lease, diff } = submission;
  const tip = await proveSuiteRuns(session, plan, lease.base);
  const order = tip instanceof Stop ? tip : await orderFor(session, plan, task, tip);
  if (order instanceof Stop) return order;
  const whole = await submittedTreeOf(order, submission);
  if (whole instanceof Stop) return whole;
  if (isOutcome(whole)) {
    const fix = `Then: pawl submit ${goal} ${task.id}${diff ? ' --patch <file>' : ''}`;
    return {
      verdict: 'refused',
      findings: whole.findings,
      reason: `The ${diff ? 'diff' : 'work'} was refused whole.`,
      fix,
    };
  }

  const outcome = await withScratchCommits(project.git, async (makeCommit) => {
    await makeCommit(whole, lease.base);
    return attemptBothHalves(order, whole);
  });
  if (outcome.outcome === 'stopped') return outcome;
  if (outcome.outcome === 'not-admitted') return new Stop('refused', outcome.reason, `See: pawl status ${goal}`);
  if (outcome.outcome === 'outdated') await endLease(project, lease, 'stopped');
  if (isClaimedWorktree(lease.worktree)) removeTree(join(lease.worktree, ASK_FILE));
  return replyTo(outcome, plan, await session.state(), task);
}
