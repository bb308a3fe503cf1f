import type { Verdict } from '../core/outcome.ts';
import { packagesOf } from '../core/plan/task.ts';
import type { FrozenTests } from '../core/results.ts';
import { termsOf } from '../core/standing.ts';
import { type GoalState, REPLAY, recordOf } from '../core/state.ts';
import type { MakeScratchCommit } from '../git/commits.ts';
import { replayPatch } from '../git/replay.ts';
import { filesIn } from '../git/trees.ts';
import { builderPrompt, testerPrompt } from '../jobs/prompts/task.ts';
import { lockCommandsFor } from '../manifests/stale-locks.ts';
import { instructionFilesIn } from '../project/instructions.ts';
import { waysToRunOneTest } from '../runners/registry.ts';
import type { AttemptRequest } from '../session/admission.ts';
import { agentOf } from '../session/agent.ts';
import { conversationFor, earlierWorkFor, resumes } from './earlier-work.ts';
import { feedbackFor } from './feedback.ts';
import { thawOutdatedTests, treeWithFrozenTests } from './frozen-tests.ts';
import { writesBothHalves } from './halves.ts';
import type { Step, TaskOrder } from './step.ts';

/** Lays the frozen tests on the tip. A builder needs them, and a tester whose tests were sent back starts from them. */
export async function prepare(order: TaskOrder, makeCommit: MakeScratchCommit): Promise<Step | Verdict> {
  const { session, plan, task, role, tip, frozen } = order;
  const tree = await treeWithFrozenTests(session, tip.tree, frozen);
  if (tree === undefined && role === 'builder') return thawOutdatedTests(order);
  const start = tree === undefined || tree === tip.tree ? tip : { tree, commit: await makeCommit(tree, tip.commit) };
  const frozenTests =
    frozen && role === 'builder' ? await session.project.objects.json<FrozenTests>(frozen.proof) : undefined;
  const state = await session.state();
  const { counterexamples: everSet = [], awaitingTest } = frozen || order.replay ? recordOf(state, task.id) : {};
  // A tester may have removed one since.
  const counterexamples = everSet.filter((path) => frozenTests?.files.includes(path) ?? true);
  const step = { ...order, start, frozenTests, counterexamples, makeCommit };
  if (order.submittedTree || order.replay) return { ...step, context: { findings: [] } };
  const { git, objects } = session.project;
  const told = {
    ...feedbackFor(order, state),
    instructions: await instructionFilesIn(git, tip.tree),
    oneTest: waysToRunOneTest(plan.config.test, tip.suite.runners),
    keepsWork: resumes(order),
  };
  const conversation = conversationFor(order, state);
  if (awaitingTest && role === 'tester') {
    const built = await replayPatch(git, tip.tree, await objects.get(awaitingTest.patch));
    const context = { ...told, withBuildersWork: true };
    return { ...step, conversation, resumedTree: built.tree, withBuildersWork: true, context };
  }
  const { earlier, resumedTree } = await earlierWorkFor({ ...order, counterexamples }, state, start);
  const hasPackages = packagesOf(plan, task).length > 0;
  const paths = hasPackages ? await filesIn(git, tip.tree) : [];
  const context = { ...told, earlier, counterexamples, lockCommands: lockCommandsFor(paths) };
  return { ...step, conversation, context, resumedTree };
}

function makerOf({ session, task, role, submittedTree, replay }: Step, state: GoalState): AttemptRequest['by'] {
  if (replay) return { host: REPLAY };
  if (submittedTree) return { host: 'outside', model: state.leases.get(task.id)?.agent };
  return role === 'builder' && task.lanes.length > 0 ? { host: 'lanes' } : agentOf(session, role);
}

export async function requestFor(step: Step): Promise<AttemptRequest> {
  const { session, plan, task, role, frozenTests, context, replay } = step;
  const prompt =
    role === 'tester'
      ? testerPrompt(plan, task, context, writesBothHalves(step))
      : builderPrompt(plan, task, frozenTests, context);
  const request = { role, task: task.id, terms: termsOf(plan, task), by: makerOf(step, await session.state()) };
  return replay ? { ...request, prompt: '' } : { ...request, prompt, limits: plan.intake };
}
