import { spentBudget } from '../core/budget.ts';
import type { Verdict } from '../core/events.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { standingOf } from '../core/standing.ts';
import { recordOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { situationOf } from './authority.ts';
import { builderStep } from './builder.ts';
import { testerStep } from './tester.ts';
import type { Run } from './tip.ts';

/** An instrument gets a second chance, and no third. */
const MOST_BREAKS = 2;

function announce({ emit }: Run, subject: string, verdict: Verdict, count: { used: number; of: number }): void {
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

/** Takes a task through attempts until it lands, gets stuck, or `plan` is no longer what is in force. */
export function workOn(run: Run, plan: PinnedPlan, id: string): Promise<Stop | undefined> {
  const { project, goal } = run;
  const task = plan.tasks.find((candidate) => candidate.id === id);
  return run.pool.use(async (workspace) => {
    for (let breaks = 0; task && !run.signal.aborted; ) {
      const { state, authority } = situationOf(project, goal);
      const standing = standingOf(plan, state, task);
      if (!authority.holds || authority.plan.hash !== plan.hash || standing.is !== 'open') break;
      if (spentBudget(plan.intake.budget, state)) break;

      const { role, frozen, refusals } = standing;
      const verdict = await (role === 'tester' ? testerStep : builderStep)({
        run,
        workspace,
        plan,
        task,
        role,
        frozen,
        tip: run.tip,
      });
      if (verdict instanceof Stop) return verdict;
      announce(run, id, verdict, { used: refusals + 1, of: plan.intake.budget.attempts });
      if (verdict.outcome === 'broken' && ++breaks >= MOST_BREAKS && !recordOf(state, id).broken) {
        run.record({ type: 'task.broken', goal, task: id, reason: verdict.reason });
      }
    }
    return undefined;
  });
}
