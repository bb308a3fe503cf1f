import { randomInt } from 'node:crypto';
import type { Verdict } from '../core/events.ts';
import type { Finding } from '../core/finding.ts';
import { Broken, type Proof } from '../core/results.ts';
import { count } from '../core/text.ts';
import type { Start } from '../jobs/job.ts';
import { selectorPrompt } from '../jobs/prompts.ts';
import { writeWhole } from '../process/files.ts';
import { type Admitted, Held } from '../session/admission.ts';
import { unjudged } from '../session/attempt.ts';
import { askReviewer } from './review.ts';
import { type Examined, examine, repeated, type Step, startAgent } from './step.ts';

interface Entry {
  lane: string;
  examined: Examined;
}

function shuffled<T>(items: readonly T[]): T[] {
  const left = [...items];
  return items.flatMap(() => left.splice(randomInt(left.length), 1));
}

/** One lane's build, in a worktree of its own, through the same gates as any. */
async function build(
  outer: Step,
  round: Admitted,
  start: Start,
  proof: Proof | undefined,
  lane: string,
): Promise<Entry> {
  const run = { ...outer.run, slots: Math.max(outer.run.slots ?? 1, outer.task.lanes.length) };
  const step = { ...outer, run, lane: { name: lane, number: round.start.number } };
  const attempt = await startAgent(step, start, round.prompt);
  if (attempt instanceof Held)
    return { lane, examined: { verdict: { outcome: 'interrupted', reason: attempt.reason } } };
  const examined = await examine(step, attempt, start, proof);
  const verdict = examined.verdict ?? { outcome: 'passed', findings: examined.findings, patch: examined.patch };
  if (verdict.patch) writeWhole(attempt.log('change.diff'), run.project.objects.get(verdict.patch));
  attempt.end(verdict);
  run.emit({ type: 'idle', subject: `${step.task.id}/${lane}` });
  return { lane, examined };
}

/** With no candidate, a question comes first. It is the builders' failure only if one of them was judged and refused. */
function verdictOfAll(entries: readonly Entry[]): Verdict {
  const verdicts = entries.flatMap(({ examined }) => examined.verdict ?? []);
  const findings = entries.flatMap(({ lane, examined: { verdict } }) =>
    verdict?.outcome === 'refused'
      ? verdict.findings.map((one) => ({ ...one, message: `${one.message}\n(lane ${lane})` }))
      : [],
  );
  const having = (outcome: string) => verdicts.find((verdict) => verdict.outcome === outcome);
  return (
    having('asked') ??
    (findings.length > 0
      ? { outcome: 'refused', findings }
      : (having('broken') ?? having('interrupted') ?? { outcome: 'refused', findings }))
  );
}

/**
 * Has each lane build the task, and returns the first candidate that the reviewer selects and that then repeats. The
 * selection shows only that the task can be done (pass@N); the repeats are what show that this change holds.
 */
export async function compete(step: Step, round: Admitted, start: Start, proof: Proof | undefined): Promise<Examined> {
  const { run, plan, task } = step;
  const { goal, project, emit } = run;
  const settled = await Promise.allSettled(task.lanes.map((lane) => build(step, round, start, proof, lane)));
  const entries = settled.map((one) => {
    if (one.status === 'rejected') throw one.reason;
    return one.value;
  });
  const cleared = entries.flatMap(({ lane, examined }) => (examined.verdict ? [] : { lane, examined }));
  const unsteady: string[] = [];
  const findings: Finding[] = [];
  const record = (winner?: string) =>
    run.record({
      type: 'lanes.selected',
      goal,
      task: task.id,
      attempt: round.id,
      cleared: cleared.map(({ lane }) => lane),
      unsteady,
      winner,
    });
  emit({
    type: 'note',
    text: `${task.id}: ${cleared.length} of ${count(entries.length, 'lane')} cleared the gates (pass@${entries.length}: ${cleared.length > 0 ? 'yes' : 'no'}).`,
  });

  for (let left = shuffled(cleared); left.length > 0; ) {
    const diffs = await Promise.all(
      left.map(({ examined }) => project.git.run(['diff-tree', '-p', start.tree, examined.order.tree])),
    );
    const chosen = await askReviewer(run, {
      task: task.id,
      terms: plan.hash,
      prompt: selectorPrompt(plan, task, diffs),
      head: start.commit,
      choices: left.length,
    });
    if ('reason' in chosen.verdict) return { verdict: chosen.verdict };
    const winner = chosen.verdict.outcome === 'passed' ? left[chosen.choice] : undefined;
    findings.push(...chosen.verdict.findings);
    if (!winner) break;

    const failed = await repeated(step, winner.examined);
    if (failed instanceof Broken) return { verdict: unjudged(run, failed) };
    if (failed.length === 0) {
      record(winner.lane);
      return winner.examined;
    }
    findings.push(...failed);
    unsteady.push(winner.lane);
    left = left.filter((other) => other !== winner);
  }
  record();
  return { verdict: cleared.length > 0 ? { outcome: 'refused', findings } : verdictOfAll(entries) };
}
