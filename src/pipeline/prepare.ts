import type { PinnedPlan } from '../core/grant.ts';
import type { Verdict } from '../core/outcome.ts';
import { packagesOf } from '../core/plan/packages.ts';
import type { Task } from '../core/plan/story.ts';
import type { Proof } from '../core/results.ts';
import { latestFindings, termsOf } from '../core/standing.ts';
import { type GoalState, REPLAY, recordOf } from '../core/state.ts';
import { some } from '../core/text.ts';
import { replayPatch } from '../git/replay.ts';
import type { MakeScratchCommit } from '../git/scratch-commits.ts';
import type { TaskContext } from '../jobs/prompts/task.ts';
import { builderPrompt, testerPrompt } from '../jobs/prompts/task.ts';
import { lockCommandsFor } from '../manifests/stale-locks.ts';
import type { AttemptRequest } from '../session/admission.ts';
import { agentOf } from '../session/agent.ts';
import { failureIn, idOf } from '../session/lessons/failures.ts';
import { fitting } from '../session/lessons/fit.ts';
import { earlierWorkFor } from './earlier-work.ts';
import { thawOutdatedTests, treeWithFrozenTests } from './frozen-tests.ts';
import { writesBothHalves } from './halves.ts';
import type { Step, TaskOrder } from './step.ts';

/** Lays the frozen tests on the tip. A builder needs them, and a tester whose tests were sent back starts from them. */
export async function prepare(order: TaskOrder, makeCommit: MakeScratchCommit): Promise<Step | Verdict> {
  const { session, plan, task, role, tip, frozen } = order;
  const tree = await treeWithFrozenTests(session, tip.tree, frozen);
  if (tree === undefined && role === 'builder') return thawOutdatedTests(order);
  const start = tree === undefined || tree === tip.tree ? tip : { tree, commit: await makeCommit(tree, tip.commit) };
  const proof = frozen && role === 'builder' ? await session.project.objects.json<Proof>(frozen.proof) : undefined;
  const state = await session.state();
  const { counterexamples = [], awaitingTest } = frozen || order.replay ? recordOf(state, task.id) : {};
  const step = { ...order, start, proof, counterexamples, makeCommit };
  if (order.submittedTree || order.replay) return { ...step, context: { findings: [] } };
  if (awaitingTest && role === 'tester') {
    const { git, objects } = session.project;
    const built = await replayPatch(git, tip.tree, await objects.get(awaitingTest.patch), session.pool.scratchFile());
    return {
      ...step,
      resumedTree: built.tree,
      withBuildersWork: true,
      context: { ...feedbackFor(plan, state, task, role), withBuildersWork: true },
    };
  }
  const { earlier, resumedTree } = await earlierWorkFor(order, state, start, proof);
  const hasPackages = packagesOf(plan, task).length > 0;
  const paths = hasPackages ? await session.project.git.list(['ls-tree', '-r', '-z', '--name-only', tip.tree]) : [];
  const context = { ...feedbackFor(plan, state, task, role), earlier, lockCommands: lockCommandsFor(paths) };
  return { ...step, context: { ...context, counterexamples }, resumedTree };
}

const MOST_SIBLINGS = 30;

/** The tasks that this one comes after go first, and then those of its own story. */
function siblingsOf(plan: PinnedPlan, state: GoalState, task: Task): string[] {
  const distance = ({ id, story }: Task) => (task.after.includes(id) ? 0 : story === task.story ? 1 : 2);
  const others = plan.tasks.filter(({ id, kind }) => id !== task.id && kind !== 'monitor');
  const lines = others
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_SIBLINGS)
    .map(({ id, title, files }) => {
      const { landed } = recordOf(state, id);
      const paths = some(landed?.files ?? files, 8);
      return `${id}: ${title} (${landed ? `landed, in ${paths}` : `still to come, in ${paths}`})`;
    });
  return others.length > MOST_SIBLINGS ? [...lines, `And ${others.length - MOST_SIBLINGS} more.`] : lines;
}

/** What the next attempt at a task should hear of the earlier ones, and of the other tasks. */
export function feedbackFor(plan: PinnedPlan, state: GoalState, task: Task, role: TaskOrder['role']): TaskContext {
  const record = recordOf(state, task.id);
  const last = record.attempts.findLast(({ start }) => start.role === role)?.end;
  const sentBack = role === 'tester' ? (record.thawed ?? []) : [];
  const own = latestFindings(record, role).filter((finding) => (finding.role ?? role) === role);
  const findings = [...sentBack, ...own];
  const met = plan.lessons.length > 0 ? findings.map(failureIn).map(idOf) : [];
  return {
    findings,
    siblings: siblingsOf(plan, state, task),
    lessons: fitting(plan.lessons, task, plan.tasks, met),
    mishap: last?.outcome === 'broken' && last.retryAt === undefined ? last.reason : undefined,
    question: last?.outcome === 'asked' ? last.reason : undefined,
  };
}

function makerOf({ session, task, role, submittedTree, replay }: Step, state: GoalState): AttemptRequest['by'] {
  if (replay) return { host: REPLAY };
  if (submittedTree) return { host: 'outside', model: state.leases.get(task.id)?.agent };
  return role === 'builder' && task.lanes.length > 0 ? { host: 'lanes' } : agentOf(session, role);
}

export async function requestFor(step: Step): Promise<AttemptRequest> {
  const { session, plan, task, role, proof, context, replay } = step;
  const prompt =
    role === 'tester'
      ? testerPrompt(plan, task, context, writesBothHalves(step))
      : builderPrompt(plan, task, proof, context);
  const request = { role, task: task.id, terms: termsOf(plan, task), by: makerOf(step, await session.state()) };
  return replay ? { ...request, prompt: '' } : { ...request, prompt, limits: plan.intake };
}
