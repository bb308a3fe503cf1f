import { isDispute } from '../core/dispute.ts';
import type { EventOf, Verdict } from '../core/events.ts';
import { blocks, type Finding } from '../core/finding.ts';
import { hasReviewer } from '../core/plan/config.ts';
import type { Proof } from '../core/results.ts';
import { termsOf } from '../core/standing.ts';
import { recordOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { Held, type OpenAttempt } from './attempt.ts';
import { land } from './land.ts';
import { builderPrompt } from './prompts.ts';
import { review } from './review.ts';
import { examine, feedbackFor, type Step, startAgent, withFrozenTests } from './step.ts';

const sendBack = ({ run, task }: Step, message: string, fix: string): EventOf<'tests.thawed'> => {
  const finding: Finding = { gate: 'frozen-tests', severity: 'block', message, fix };
  return { type: 'tests.thawed', goal: run.goal, task: task.id, findings: [finding] };
};

/** A first dispute goes back to the tester. A second, like any question, waits for a person. */
function isFirstDispute({ run, plan, task }: Step, { unjudged }: OpenAttempt, proof: Proof | undefined): boolean {
  const { attempts } = recordOf(run.project.ledger.state(run.goal), task.id);
  const disputed = attempts.some(
    ({ start, end }) => end?.outcome === 'disputed' && start.terms === termsOf(plan, task),
  );
  return unjudged?.outcome === 'asked' && proof !== undefined && !disputed && isDispute(unjudged.reason, proof.files);
}

/** Tests that are flaky, or that let faults by, are the tester's to mend. */
const faultsOfTheTests = (findings: readonly Finding[]): Finding[] =>
  findings.filter(
    ({ gate }) => (gate === 'flaky' || gate === 'mutation') && blocks(findings.filter((other) => other.gate === gate)),
  );

/** GREEN, review and land. */
export async function builderStep(step: Step): Promise<Verdict | Stop | Held> {
  const { run, workspace, plan, task, tip, frozen } = step;
  const start = await withFrozenTests(step);
  if (!start) {
    const thawed = sendBack(step, 'The frozen tests no longer apply: the branch has moved.', 'Write them again.');
    run.record(thawed);
    return { outcome: 'outdated', findings: thawed.findings };
  }
  const proof: Proof | undefined = frozen && JSON.parse(run.project.objects.get(frozen.proof).toString());
  const attempt = await startAgent(step, start, builderPrompt(plan, task, proof, feedbackFor(step)));
  if (attempt instanceof Held) return attempt;
  const ended = (verdict: Verdict & { patch?: string }): Verdict => {
    attempt.end(verdict);
    return verdict;
  };
  if (attempt.unjudged?.outcome === 'asked' && isFirstDispute(step, attempt, proof)) {
    const { reason } = attempt.unjudged;
    const fix =
      'Check the tests against the task. Correct them if the builder is right, and leave them as they are if not.';
    attempt.end({ outcome: 'disputed', reason }, sendBack(step, `The builder disputes the tests:\n${reason}`, fix));
    return { outcome: 'disputed', reason };
  }
  if (attempt.unjudged) return ended(attempt.unjudged);

  const examined = await examine(step, attempt, start, proof);
  if (examined.verdict) {
    const findings = proof && examined.verdict.outcome === 'refused' ? faultsOfTheTests(examined.verdict.findings) : [];
    const thawed = { type: 'tests.thawed', goal: run.goal, task: task.id, findings } as const;
    attempt.end(examined.verdict, ...(findings.length > 0 ? [thawed] : []));
    return examined.verdict;
  }
  const { patch, trial, findings } = examined;
  if (hasReviewer(plan.config)) {
    const reviewed = await review(run, workspace, {
      plan,
      tasks: [task],
      task: task.id,
      base: tip.commit,
      head: trial.target.commit,
    });
    if (reviewed.outcome === 'refused')
      return ended({ outcome: 'refused', findings: [...reviewed.findings, ...findings], patch });
    // The reviewer has had its second try, and building again would not mend it.
    if (reviewed.outcome === 'broken')
      run.record({ type: 'task.broken', goal: run.goal, task: task.id, reason: reviewed.reason });
    if (reviewed.outcome !== 'passed') return ended({ ...reviewed, patch });
  }

  const landed = await land(step, attempt, examined);
  if (landed instanceof Stop) ended({ outcome: 'interrupted', reason: landed.message, patch });
  else if (landed.outcome !== 'passed') ended({ ...landed, patch });
  return landed;
}
