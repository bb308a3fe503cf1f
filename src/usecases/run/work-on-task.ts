import { blamesOnlyTests } from '../../core/finding.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { isBroken, isOutage, type Outcome } from '../../core/outcome.ts';
import type { Task } from '../../core/plan/task.ts';
import { attemptBudgetOf, standingOf } from '../../core/standing.ts';
import { recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { attemptTask } from '../../pipeline/attempt-task.ts';
import { announce } from '../../project/progress.ts';
import { reasonToGiveUp } from '../../session/outage.ts';
import type { Session } from '../../session/session.ts';
import { tipAt } from '../../session/tip.ts';

/** An instrument gets a second chance, and no third. */
const MOST_BREAKS = 2;

/** How many of each task's attempts have broken in this run. */
export type Breaks = Map<string, number>;

/** Sets a task aside for the rest of the run once its instruments keep breaking. Stops the run if the host stays down. */
async function countBreak(
  session: Session,
  plan: PinnedPlan,
  { id }: Task,
  outcome: Outcome,
  breaks: Breaks,
): Promise<Stop | undefined> {
  if (!isBroken(outcome)) return undefined;
  const { goal } = session;
  const { reason } = outcome;
  if (!isOutage(outcome)) breaks.set(id, (breaks.get(id) ?? 0) + 1);
  const givenUp = isOutage(outcome) ? await reasonToGiveUp(session, plan.intake.budget) : undefined;
  if (givenUp?.kind === 'broken' || (breaks.get(id) ?? 0) >= MOST_BREAKS) {
    await session.transact((state, append) => {
      const { broken, phases } = recordOf(state, id);
      if (!broken && phases?.task === 'open') append({ type: 'task.broken', goal, task: id, reason });
    });
  }
  return givenUp;
}

/** Makes a task's next attempt, on the branch as it is now. The router says what follows. */
export async function workOnTask(
  session: Session,
  plan: PinnedPlan,
  task: Task,
  breaks: Breaks,
): Promise<Stop | undefined> {
  const commit = await session.branch.adopt();
  if (commit instanceof Stop) return commit;
  const tip = await tipAt(session, commit);
  if (isBroken(tip)) return new Stop('broken', tip.reason, `Try again: pawl run ${session.goal}`);
  const standing = standingOf(plan, await session.state(), task);
  if (standing.is !== 'open') return undefined;

  const { role, frozen, refusals, replay } = standing;
  const outcome = await attemptTask({ session, plan, task, role, frozen, tip, replay });
  if (outcome.outcome === 'stopped') return outcome;
  // The router knows the same limits, and says which is in the way.
  if (outcome.outcome === 'not-admitted') return undefined;
  // The builder's budget doesn't pay for the tester's faults, so its count would mislead.
  const isSentBack = role === 'builder' && outcome.outcome === 'refused' && blamesOnlyTests(outcome.findings);
  if (isSentBack)
    session.emit({ type: 'note', text: `${task.id}: the tests don't prove the story, and go back to the tester.` });
  const count = isSentBack || replay ? undefined : { used: refusals + 1, of: attemptBudgetOf(plan, task) };
  announce(session, task.id, outcome, count);
  return countBreak(session, plan, task, outcome, breaks);
}
