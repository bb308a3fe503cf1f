import type { PinnedPlan } from '../core/grant.ts';
import type { Verdict } from '../core/outcome.ts';
import type { Task } from '../core/plan/story.ts';
import type { Proof } from '../core/results.ts';
import { latestFindings, termsOf } from '../core/standing.ts';
import { type GoalState, recordOf } from '../core/state.ts';
import type { MakeScratchCommit } from '../git/scratch-commits.ts';
import { builderPrompt, type Feedback, testerPrompt } from '../jobs/prompts.ts';
import type { AttemptRequest } from '../session/admission.ts';
import { agentOf } from '../session/agent.ts';
import { failureIn, idOf } from '../session/lessons/failures.ts';
import { fitting } from '../session/lessons/fit.ts';
import { thawOutdatedTests, treeWithFrozenTests } from './frozen-tests.ts';
import type { Step, TaskOrder } from './step.ts';

/** Lays the frozen tests on the tip. A builder needs them, and a tester whose tests were sent back starts from them. */
export async function prepare(order: TaskOrder, makeCommit: MakeScratchCommit): Promise<Step | Verdict> {
  const { session, role, tip, frozen } = order;
  const tree = await treeWithFrozenTests(session, tip.tree, frozen);
  if (tree === undefined && role === 'builder') return thawOutdatedTests(order);
  const start = tree === undefined || tree === tip.tree ? tip : { tree, commit: await makeCommit(tree, tip.commit) };
  const proof = frozen && role === 'builder' ? await session.project.objects.json<Proof>(frozen.proof) : undefined;
  return { ...order, start, proof, makeCommit };
}

/** What the next attempt at a task should hear of the earlier ones. */
export function feedbackFor(plan: PinnedPlan, state: GoalState, task: Task, role: TaskOrder['role']): Feedback {
  const record = recordOf(state, task.id);
  const last = record.attempts.findLast(({ start }) => start.role === role)?.end;
  const sentBack = role === 'tester' ? (record.thawed ?? []) : [];
  const own = latestFindings(record, role).filter((finding) => (finding.role ?? role) === role);
  const findings = [...sentBack, ...own];
  const met = plan.lessons.length > 0 ? findings.map(failureIn).map(idOf) : [];
  return {
    findings,
    lessons: fitting(plan.lessons, task, plan.tasks, met),
    mishap: last?.outcome === 'broken' && last.retryAt === undefined ? last.reason : undefined,
    question: last?.outcome === 'asked' ? last.reason : undefined,
  };
}

function makerOf({ session, task, role, submittedTree }: Step, state: GoalState): AttemptRequest['by'] {
  if (submittedTree) return { host: 'outside', model: state.leases.get(task.id)?.agent };
  return role === 'builder' && task.lanes.length > 0 ? { host: 'lanes' } : agentOf(session, role);
}

export async function requestFor(step: Step): Promise<AttemptRequest> {
  const { session, plan, task, role, proof } = step;
  const state = await session.state();
  const feedback = feedbackFor(plan, state, task, role);
  const prompt = role === 'tester' ? testerPrompt(plan, task, feedback) : builderPrompt(plan, task, proof, feedback);
  return { role, prompt, task: task.id, terms: termsOf(plan, task), limits: plan.intake, by: makerOf(step, state) };
}
