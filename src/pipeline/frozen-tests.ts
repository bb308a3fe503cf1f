// A tester's tests are frozen once they fail as they should, and are thawed when they turn out to be at fault.

import type { EventOf, Frozen } from '../core/events.ts';
import { blocks, type Finding } from '../core/finding.ts';
import { canonical } from '../core/hash.ts';
import { passed, type Verdict } from '../core/outcome.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import { briefOf } from '../core/plan/task.ts';
import { termsOf } from '../core/standing.ts';
import { recordOf } from '../core/state.ts';
import { applyPatch } from '../git/edit-trees.ts';
import { isDispute } from '../prose/dispute.ts';
import { count } from '../prose/phrases.ts';
import type { OpenAttempt } from '../session/attempt.ts';
import type { Session } from '../session/session.ts';
import type { Candidate, Step, TaskOrder } from './step.ts';

/** A tree with a task's frozen tests on it, if it has any. Undefined if they no longer apply there. */
export async function treeWithFrozenTests(
  { project }: Session,
  tree: string,
  frozen: Frozen | undefined,
): Promise<string | undefined> {
  if (!frozen) return tree;
  const { git, objects } = project;
  const known = frozen.trees?.from === tree ? frozen.trees.to : undefined;
  if (known && (await git.idOf(known))) return known;
  return applyPatch(git, tree, await objects.get(frozen.patch));
}

export async function freezeTests(
  { session, task }: Step,
  attempt: OpenAttempt,
  candidate: Candidate,
): Promise<Verdict> {
  const { objects } = session.project;
  const { patch, order, frozenTests, findings, withCode } = candidate;
  if (!frozenTests) throw new Error('RED passed with no tests to freeze.');
  attempt.recordWithEnd({
    type: 'tests.frozen',
    goal: session.goal,
    task: task.id,
    withCode,
    brief: briefOf(task),
    patch: await objects.put(patch),
    proof: await objects.put(canonical(frozenTests)),
    trees: { from: order.origin, to: order.tree },
    heldOut: order.heldOut && (await objects.put(canonical(order.heldOut))),
  });
  const failing = frozenTests.failing.filter(({ status }) => status === 'failed').length;
  const what = `RED: ${failing > 0 ? count(failing, 'failing test') : 'the new tests fail'}, now frozen`;
  session.emit({ type: 'passed', subject: task.id, what, findings });
  return passed(findings);
}

/** A task that is no feature has no tester. Its only tests are the reviewer's, so they are dropped, and the reviewer looks at it afresh. */
const thawed = (
  { session: { goal }, task }: TaskOrder,
  findings: Finding[],
): EventOf<'tests.thawed' | 'counterexamples.set'> =>
  task.kind === 'feature'
    ? { type: 'tests.thawed', goal, task: task.id, findings }
    : { type: 'counterexamples.set', goal, task: task.id, paths: [] };

const objection = (message: string, fix: string): Finding[] => [
  { gate: 'frozen-tests', severity: 'block', message, fix },
];

export async function thawOutdatedTests(order: TaskOrder): Promise<Verdict> {
  const findings = objection('The frozen tests no longer apply: the branch has moved.', 'Write them again.');
  await order.session.record(thawed(order, findings));
  return { outcome: 'outdated', findings };
}

/** A first dispute goes back to the tester. A second, like any question, waits for a person. */
async function isFirstDispute({ session, plan, task, frozenTests }: Step, question: string): Promise<boolean> {
  const { attempts } = recordOf(await session.state(), task.id);
  const terms = termsOf(plan, task);
  const disputedBefore = attempts.some((one) => one.end?.outcome === 'disputed' && one.terms === terms);
  return frozenTests !== undefined && !disputedBefore && isDispute(question, frozenTests.files);
}

/** Tests that are flaky, or that let faults by, are the tester's to mend, unless it is the code that is in doubt. */
function faultsOfTheTests(findings: readonly Finding[], doubtsCode: boolean): Finding[] {
  const isBlocking = (id: Finding['gate']) => blocks(findings.filter(({ gate }) => gate === id));
  // Disarmed assertions notice nothing, however good the tests are.
  if (isBlocking('harness')) return [];
  return findings.filter(
    ({ gate, role }) =>
      role === 'tester' || (!doubtsCode && (gate === 'flaky' || gate === 'mutation') && isBlocking(gate)),
  );
}

/** Where a builder's verdict shows that the frozen tests are what is wrong, they go back to the tester. */
export async function sendBackFaultyTests(step: Step, attempt: OpenAttempt, verdict: Verdict): Promise<Verdict> {
  if (verdict.outcome === 'asked' && (await isFirstDispute(step, verdict.reason))) {
    const fix =
      'Check the tests against the task. Correct them if the builder is right, and leave them as they are if not.';
    attempt.recordWithEnd(thawed(step, objection(`The builder disputes the tests:\n${verdict.reason}`, fix)));
    return { outcome: 'disputed', reason: verdict.reason };
  }
  if (verdict.outcome !== 'refused' || !step.frozenTests) return verdict;
  // Where others were built against the same tests, or the task asks for repeats, a flake is the code's.
  const faults = faultsOfTheTests(verdict.findings, repeatsOf(step.task) > 0);
  if (faults.length > 0) attempt.recordWithEnd(thawed(step, faults));
  return verdict;
}
