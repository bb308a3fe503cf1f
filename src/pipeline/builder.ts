import { isDispute } from '../core/dispute.ts';
import type { Event, EventOf, Verdict } from '../core/events.ts';
import { blocks, type Finding } from '../core/finding.ts';
import { hasReviewer } from '../core/plan/config.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import { Broken, type Proof } from '../core/results.ts';
import { termsOf } from '../core/standing.ts';
import { recordOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import type { Start } from '../jobs/job.ts';
import { builderPrompt } from '../jobs/prompts.ts';
import { type Admitted, admit, Held } from '../session/admission.ts';
import type { OpenAttempt } from '../session/attempt.ts';
import { unjudged } from '../session/attempt.ts';
import { land } from './land.ts';
import { compete } from './lanes.ts';
import { review } from './review.ts';
import { type Examined, examine, feedbackFor, repeated, type Step, startAgent, withFrozenTests } from './step.ts';

const sendBack = ({ run, task }: Step, message: string, fix: string): EventOf<'tests.thawed'> => {
  const finding: Finding = { gate: 'frozen-tests', severity: 'block', message, fix };
  return { type: 'tests.thawed', goal: run.goal, task: task.id, findings: [finding] };
};

/** A first dispute goes back to the tester. A second, like any question, waits for a person. */
function isFirstDispute({ run, plan, task }: Step, question: string, proof: Proof | undefined): boolean {
  const { attempts } = recordOf(run.project.ledger.state(run.goal), task.id);
  const disputed = attempts.some(
    ({ start, end }) => end?.outcome === 'disputed' && start.terms === termsOf(plan, task),
  );
  return proof !== undefined && !disputed && isDispute(question, proof.files);
}

/** Tests that are flaky, or that let faults by, are the tester's to mend. */
const faultsOfTheTests = (findings: readonly Finding[]): Finding[] =>
  findings.filter(
    ({ gate }) => (gate === 'flaky' || gate === 'mutation') && blocks(findings.filter((other) => other.gate === gate)),
  );

const hasAgent = (attempt: Admitted): attempt is OpenAttempt => 'unjudged' in attempt;

/** One builder's change, through the gates, its task's repeats and the review. */
async function buildAlone(step: Step, attempt: OpenAttempt, start: Start, proof: Proof | undefined): Promise<Examined> {
  const { run, plan, task, tip } = step;
  const examined = await examine(step, attempt, start, proof);
  if (examined.verdict) return examined;
  const { patch, order, findings } = examined;
  const unsteady = await repeated(step, examined);
  if (unsteady instanceof Broken) return { verdict: { ...unjudged(run, unsteady), patch } };
  if (unsteady.length > 0) return { verdict: { outcome: 'refused', findings: [...unsteady, ...findings], patch } };
  if (!hasReviewer(plan.config)) return examined;

  const reviewed = await review(run, {
    plan,
    tasks: [task],
    task: task.id,
    base: tip.commit,
    head: order.target.commit,
  });
  if (reviewed.outcome === 'passed') return examined;
  return {
    verdict:
      reviewed.outcome === 'refused'
        ? { ...reviewed, findings: [...reviewed.findings, ...findings], patch }
        : { ...reviewed, patch },
  };
}

/** Ends an attempt that lands nothing, and sends its tests back if they are what is wrong. */
function fail(step: Step, attempt: Admitted, verdict: Verdict, proof: Proof | undefined): Verdict {
  const { run, task } = step;
  const { goal } = run;
  if (verdict.outcome === 'asked' && isFirstDispute(step, verdict.reason, proof)) {
    const { reason } = verdict;
    const fix =
      'Check the tests against the task. Correct them if the builder is right, and leave them as they are if not.';
    attempt.end({ outcome: 'disputed', reason }, sendBack(step, `The builder disputes the tests:\n${reason}`, fix));
    return { outcome: 'disputed', reason };
  }
  const along: Event[] = [];
  // Where others were built against the same tests, or the task asks for repeats, it is the code that is in doubt.
  const findings =
    proof && verdict.outcome === 'refused' && repeatsOf(task) === 0 ? faultsOfTheTests(verdict.findings) : [];
  if (findings.length > 0) along.push({ type: 'tests.thawed', goal, task: task.id, findings });
  // The reviewer has had its second try, and building again would not mend it.
  const last = recordOf(run.project.ledger.state(goal), task.id).attempts.at(-1);
  if (verdict.outcome === 'broken' && last?.start.role === 'reviewer' && last.end?.outcome === 'broken')
    along.push({ type: 'task.broken', goal, task: task.id, reason: verdict.reason });
  attempt.end(verdict, ...along);
  return verdict;
}

/** GREEN, review and land. */
export async function builderStep(step: Step): Promise<Verdict | Stop | Held> {
  const { run, plan, task, frozen, submittedTree } = step;
  const start = await withFrozenTests(step);
  if (!start) {
    const thawed = sendBack(step, 'The frozen tests no longer apply: the branch has moved.', 'Write them again.');
    run.record(thawed);
    return { outcome: 'outdated', findings: thawed.findings };
  }
  const proof: Proof | undefined = frozen && JSON.parse(run.project.objects.get(frozen.proof).toString());
  const prompt = builderPrompt(plan, task, proof, feedbackFor(step));
  const request = { role: 'builder', task: task.id, terms: termsOf(plan, task), prompt, limits: plan.intake } as const;
  const attempt: Admitted | OpenAttempt | Held =
    task.lanes.length > 0 && !submittedTree
      ? admit(run, request, { host: 'lanes' })
      : await startAgent(step, start, prompt);
  if (attempt instanceof Held) return attempt;
  const built = await (hasAgent(attempt)
    ? buildAlone(step, attempt, start, proof)
    : compete(step, attempt, start, proof));
  if (built.verdict) return fail(step, attempt, built.verdict, proof);

  const { patch } = built;
  const landed = await land(step, attempt, built);
  if (landed instanceof Stop) attempt.end({ outcome: 'interrupted', reason: landed.message, patch });
  else if (landed.outcome !== 'passed') attempt.end({ ...landed, patch });
  return landed;
}
