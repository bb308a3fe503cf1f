import { join } from 'node:path';
import { statement } from '../core/evidence.ts';
import { blocks, type Finding } from '../core/finding.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { hasReviewer } from '../core/plan/config.ts';
import { Broken } from '../core/results.ts';
import type { Route } from '../core/route.ts';
import { recordOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { checks } from '../gates/checks.ts';
import { NO_CHANGE } from '../gates/gate.ts';
import { logDir } from '../project/project.ts';
import { catchUp, type Run } from '../session/tip.ts';
import { review } from './review.ts';

/**
 * The gate of a wave, or of the goal. The suite has already passed on this very tree, when its last task landed, so what
 * is left is the goal's `done` commands and a review of how the tasks fit together.
 */
export async function close(
  run: Run,
  plan: PinnedPlan,
  { tasks, final }: Extract<Route, { route: 'close' }>,
): Promise<Stop | undefined> {
  const { project, goal, emit } = run;
  const broke = (reason: string) =>
    new Stop('broken', `The closing gate has no verdict. ${reason}`, `Mend that, then: pawl run ${goal}`);
  const refuse = (findings: Finding[]) => {
    run.record({ type: 'close.refused', goal, findings });
    emit({ type: 'refused', subject: 'close', findings });
    return undefined;
  };

  const behind = await catchUp(run);
  if (behind) return broke(behind.reason);
  const { tip } = run;
  const commands = final ? plan.intake.done : [];
  const log = join(logDir(project, goal, 'close'), `${tip.commit.slice(0, 12)}.log`);
  if (commands.length > 0) emit({ type: 'doing', subject: 'close', what: commands.join(', ') });
  const done =
    commands.length > 0
      ? await run.perform('commands', { commit: tip.commit, tree: tip.tree, commands }, { log })
      : { ran: [] };
  if (done instanceof Broken) return broke(done.reason);
  const { ran } = done;
  const findings = checks.judgeRuns(NO_CHANGE, {
    before: tip.suite,
    after: tip.suite,
    checks: ran,
    rewritten: [],
    unsteady: [],
  });
  if (blocks(findings)) return refuse(findings);

  // One task alone has been reviewed already.
  if (hasReviewer(plan.config) && tasks.length > 1) {
    const state = project.ledger.state(goal);
    const commits = new Set(tasks.map((id) => recordOf(state, id).landed?.commit));
    const first = state.tips.findIndex((commit) => commits.has(commit));
    const wave = plan.tasks.filter(({ id }) => tasks.includes(id));
    const verdict = await review(run, {
      plan,
      tasks: wave,
      task: null,
      base: state.tips[first - 1] ?? tip.commit,
      head: tip.commit,
    });
    if (verdict.outcome === 'refused') return refuse(verdict.findings);
    if (verdict.outcome === 'asked')
      return new Stop(
        'person',
        `The reviewer asks: ${verdict.reason}`,
        `Answer in the plan, then: pawl approve ${goal}`,
      );
    if ('reason' in verdict) return broke(verdict.reason);
  }

  run.record({ type: 'wave.closed', goal, tasks });
  if (final) {
    const predicate = { goal, plan: plan.hash, suite: tip.suite.record, done: ran.map(({ record }) => record) };
    const evidence = project.objects.put(statement('goal', [{ name: goal, digest: { gitTree: tip.tree } }], predicate));
    run.record({ type: 'goal.closed', goal, commit: tip.commit, plan: plan.hash, evidence });
  }
  emit({
    type: 'passed',
    subject: 'close',
    what: final ? "the goal's final gate passed" : "the wave's gate passed",
    findings,
  });
  return undefined;
}
