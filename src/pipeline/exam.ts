// What follows from the reviewer's exam: a counterexample that fails goes to the builder, and a mutant that survives to the tester.

import type { Measured } from '../analysis/facts.ts';
import { asDiff } from '../core/criterion-text.ts';
import { blocks, type Finding } from '../core/finding.ts';
import { canonical } from '../core/hash.ts';
import { isBroken, refused, type Verdict } from '../core/outcome.ts';
import { briefOf } from '../core/plan/task.ts';
import type { FrozenTests } from '../core/results.ts';
import { recordOf } from '../core/state.ts';
import { head } from '../core/text.ts';
import { withFiles } from '../git/edit-trees.ts';
import { patchBetween } from '../git/trees.ts';
import type { Reviewed } from '../proof/exam-answer.ts';
import type { OpenAttempt } from '../session/attempt.ts';
import { startMeasuring } from './gates.ts';
import type { Candidate, Step } from './step.ts';

/** Adds the counterexamples that failed to the frozen tests, so that the builder must pass them and they land with the task. */
async function freezeCounterexamples(step: Step, attempt: OpenAttempt, { probed, after }: Measured): Promise<void> {
  const exam = probed?.exam ?? [];
  const { session, task, tip, start, frozen, frozenTests, counterexamples } = step;
  const { git, objects } = session.project;
  const found = exam.flatMap(({ experiment: one, failed }) =>
    one?.kind === 'counterexample' && one.outcome === 'failed' ? { ...one, failed } : [],
  );
  if (found.length === 0) return;
  const tree = await withFiles(git, start.tree, new Map(found.map(({ path, text }) => [path, text])));
  const [paths, failing] = [found.map(({ path }) => path), found.flatMap(({ failed }) => failed)];
  const wider: FrozenTests = {
    ...(frozenTests ?? { passing: [], retired: [], record: after.record }),
    files: [...(frozenTests?.files ?? []), ...paths],
    failing: [...(frozenTests?.failing ?? []), ...failing.map(({ id, file, status }) => ({ id, file, status }))],
  };
  attempt.recordWithEnd({
    type: 'counterexamples.set',
    goal: session.goal,
    task: task.id,
    paths: [...counterexamples, ...paths],
    frozen: {
      brief: briefOf(task),
      heldOut: frozen?.heldOut,
      patch: await objects.put(await patchBetween(git, tip.tree, tree)),
      proof: await objects.put(canonical(wider)),
      trees: { from: tip.tree, to: tree },
    },
  });
}

/** A survivor goes to the tester once. A sync starts no agent for one, and a task that is no feature has no tester. */
async function mayGoBack({ session, task }: Step): Promise<boolean> {
  const state = await session.state();
  return (
    task.kind === 'feature' &&
    !state.sync &&
    recordOf(state, task.id).sentBackUnder !== briefOf(task) &&
    !task.allow.includes('criteria')
  );
}

/** Runs the exam that a reviewer has set for a candidate. Returns the candidate with its proof, or why it does not land yet. */
export async function examine(
  step: Step,
  attempt: OpenAttempt,
  candidate: Candidate,
  reviewed: Reviewed,
): Promise<Candidate | Verdict> {
  const { session, task } = step;
  if (!reviewed.review || !('findings' in reviewed)) return reviewed;
  const { answers, reason } = reviewed.review;
  // Where its word refuses the work already, only its counterexamples are of use.
  const wanted = blocks(reviewed.findings) ? answers.map((answer) => ({ ...answer, mutant: undefined })) : answers;
  const judgement = await session.perform(
    'exam',
    { ...candidate.order, measured: candidate.measured, answers: wanted },
    { log: candidate.log, progress: startMeasuring(step, "running the reviewer's exam") },
  );
  if (isBroken(judgement)) return judgement;
  const { measured = candidate.measured, criteria = [] } = judgement;
  attempt.keepCriteria(criteria);
  const findings = [...reviewed.findings, ...judgement.findings];
  if (blocks(findings)) {
    await freezeCounterexamples(step, attempt, measured);
    return refused(findings);
  }

  const review = reason || undefined;
  const survivors = criteria.flatMap(({ id, text, experiment: one }) =>
    one?.kind === 'mutant' && one.outcome === 'passed' ? survivorFinding(id, text, one) : [],
  );
  if (survivors.length === 0 || !(await mayGoBack(step))) return { ...candidate, findings, measured, criteria, review };
  const patch = await attempt.keepPatch(candidate.patch);
  attempt.recordWithEnd({
    type: 'mutants.survived',
    attempt: attempt.start.attempt,
    goal: session.goal,
    task: task.id,
    brief: briefOf(task),
    patch,
    criteria,
    review,
  });
  return refused(survivors);
}

const survivorFinding = (id: string, text: string, mutant: { path: string; old: string; new: string }): Finding => ({
  gate: 'criteria',
  severity: 'block',
  role: 'tester',
  file: mutant.path,
  message: `No test fails when criterion ${id} is broken like this:\n${asDiff(mutant)}\nThe criterion: ${head(text, 300)}`,
  fix: 'Add a test that passes on the code as it is, and fails with that change. Keep the other tests.',
});
