import type { Verdict } from '../core/events.ts';
import { canonical } from '../core/hash.ts';
import { briefOf } from '../core/standing.ts';
import { count } from '../core/text.ts';
import { testerPrompt } from '../jobs/prompts.ts';
import { Held } from '../session/admission.ts';
import { examine, feedbackFor, type Step, startAgent, withFrozenTests } from './step.ts';

/** RED: the tester writes tests that fail, and they are frozen. Tests that were sent back are its starting point. */
export async function testerStep(step: Step): Promise<Verdict | Held> {
  const { run, plan, task, tip } = step;
  const start = (await withFrozenTests(step)) ?? tip;
  const attempt = await startAgent(step, start, testerPrompt(plan, task, feedbackFor(step)));
  if (attempt instanceof Held) return attempt;
  const examined = await examine(step, attempt, tip);
  if (examined.verdict) {
    attempt.end(examined.verdict);
    return examined.verdict;
  }

  const { patch, order, proof, findings } = examined;
  if (!proof) throw new Error('RED passed with no proof.');
  const store = (value: object) => run.project.objects.put(canonical(value));
  const frozen = { brief: briefOf(task), patch, proof: store(proof), heldOut: order.heldOut && store(order.heldOut) };
  attempt.end(
    { outcome: 'passed', findings, patch },
    { type: 'tests.frozen', goal: run.goal, task: task.id, ...frozen },
  );
  const named = proof.failing.filter(({ status }) => status === 'failed').length;
  const what = `RED: ${named > 0 ? count(named, 'failing test') : 'the new tests fail'}, now frozen`;
  run.emit({ type: 'passed', subject: task.id, what, findings });
  return { outcome: 'passed', findings };
}
