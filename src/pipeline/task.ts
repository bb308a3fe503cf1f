import type { Verdict } from '../core/events.ts';
import type { PinnedPlan } from '../core/grant.ts';
import type { Task } from '../core/plan/story.ts';
import { Broken } from '../core/results.ts';
import { standingOf } from '../core/standing.ts';
import { recordOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { Held } from '../session/admission.ts';
import { isOutage, outOfPatience } from '../session/attempt.ts';
import { catchUp, type Run } from '../session/tip.ts';
import { builderStep } from './builder.ts';
import type { Step } from './step.ts';
import { testerStep } from './tester.ts';

/** An instrument gets a second chance, and no third. */
const MOST_BREAKS = 2;

export function announce(
  { emit }: Pick<Run, 'emit'>,
  subject: string,
  verdict: Verdict,
  count: { used: number; of: number },
): void {
  if (verdict.outcome === 'refused') emit({ type: 'refused', subject, findings: verdict.findings, count });
  else if ('reason' in verdict) {
    const lead = {
      asked: 'asks a person',
      disputed: 'disputes its tests',
      broken: 'has no verdict',
      interrupted: 'was interrupted',
    };
    emit({ type: 'setback', subject, reason: `${lead[verdict.outcome]}: ${verdict.reason}` });
  } else if (verdict.outcome === 'outdated')
    emit({ type: 'setback', subject, reason: `will be retried: ${verdict.findings[0]?.message}` });
}

export const takeStep = (step: Step): Promise<Verdict | Stop | Held> =>
  (step.role === 'tester' ? testerStep : builderStep)(step);

/** Makes a task's next attempt. The router says what follows. `breaks` counts each task's broken attempts in this run. */
export async function workOn(
  run: Run,
  plan: PinnedPlan,
  task: Task,
  breaks: Map<string, number>,
): Promise<Stop | undefined> {
  const { project, goal } = run;
  const { id } = task;

  const behind = await catchUp(run);
  if (behind instanceof Broken) return new Stop('broken', behind.reason, `Try again: pawl run ${goal}`);
  const standing = standingOf(plan, project.ledger.state(goal), task);
  if (standing.is !== 'open') return undefined;
  const { role, frozen, refusals } = standing;
  const verdict = await takeStep({ run, plan, task, role, frozen, tip: run.tip });
  if (verdict instanceof Stop) return verdict;
  if (verdict instanceof Held) return undefined;
  announce(run, id, verdict, { used: refusals + 1, of: plan.intake.budget.attempts });
  if (verdict.outcome !== 'broken') return undefined;

  if (!isOutage(verdict)) breaks.set(id, (breaks.get(id) ?? 0) + 1);
  const down = isOutage(verdict) && outOfPatience(run);
  run.transact((state) => {
    const { broken, phases } = recordOf(state, id);
    const gives = (down || (breaks.get(id) ?? 0) >= MOST_BREAKS) && !broken && phases?.task === 'open';
    return gives ? [{ type: 'task.broken', goal, task: id, reason: verdict.reason }] : [];
  });
  return down
    ? new Stop(
        'broken',
        verdict.reason,
        `It cost no attempt. To wait for as long as it takes: pawl run ${goal} --watch`,
      )
    : undefined;
}
