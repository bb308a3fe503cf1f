import type { Finding } from '../core/finding.ts';
import { isOutcome, refused, type Verdict } from '../core/outcome.ts';
import { exampleCommandsOf } from '../core/plan/criteria.ts';
import { checksOf } from '../core/plan/plan.ts';
import type { Task } from '../core/plan/task.ts';
import { tipsOf } from '../core/state.ts';
import { differingBlobs } from '../git/diffs.ts';
import { partOf } from '../git/edit-trees.ts';
import { patchFinding } from '../jobs/diff.ts';
import { matches } from '../patterns/globs.ts';
import { type AgentSetting, didNothing, runAgent } from '../session/agent.ts';
import type { OpenAttempt } from '../session/attempt.ts';
import type { Session } from '../session/session.ts';
import { testHalfOf, writesBothHalves } from './halves.ts';
import type { AttemptWork, Step } from './step.ts';

/** A task that was made from files is bound to them as they were when the goal's branch began. */
export async function staleFindings(session: Session, task: Task): Promise<Finding[]> {
  const [base] = tipsOf(await session.state(), task.repo);
  if (base === undefined || Object.keys(task.hashes).length === 0) return [];
  const { project, goal } = session;
  const fix = `Commit what the task should start from, renew its hashes (pawl drift --goal ${goal}), then: pawl approve ${goal}`;
  return (await differingBlobs(project.git, base, task.hashes)).map((file) =>
    patchFinding(`The diff is stale: ${file} is not as it was when the task was made from it.`, fix, file),
  );
}

/** An outside agent's worktree was made before the reviewer's tests were, so it has not removed them. */
async function withCounterexamples(
  { session, start, counterexamples, role }: Step,
  submitted: string,
): Promise<string> {
  if (counterexamples.length === 0 || role === 'tester') return submitted;
  return partOf(session.project.git, submitted, start.tree, (path) => counterexamples.includes(path));
}

/** Runs the tester or the builder in a fresh worktree. */
export async function runTaskAgent(step: Step, attempt: OpenAttempt): Promise<AttemptWork | Verdict> {
  const { session, plan, task, role, tip, start, submittedTree, resumedTree, context, conversation } = step;
  const writesBoth = writesBothHalves(step);
  const own =
    role === 'builder' ? task.files : [...task.tests, ...step.counterexamples, ...(writesBoth ? task.files : [])];
  const commands = [
    ...[plan.config.test, ...checksOf(plan, task), ...exampleCommandsOf(task), ...(context.lockCommands ?? [])],
    ...(context.oneTest ?? []).map(({ command }) => command),
  ];
  const setting: AgentSetting = {
    start: {
      commit: start.commit,
      // Set-up may well fail on frozen tests that don't compile yet.
      proven: start.commit === tip.commit,
      tree: submittedTree ? await withCounterexamples(step, submittedTree) : resumedTree,
    },
    call: submittedTree ? undefined : { commands, files: [...task.files, ...task.tests], writable: own, conversation },
    setApart: {
      leftovers: tip.suite.leftovers?.filter((path) => task.autoKind || !matches(own, path)),
      heldOutFrom: plan.config.held_out && role === 'tester' ? tip.tree : undefined,
    },
  };
  const work = await runAgent(session, attempt, setting, tip.tree);
  if (isOutcome(work)) return work;
  const stale = work.run.diff === undefined && !work.run.written ? [] : await staleFindings(session, task);
  if (stale.length > 0) return refused(stale);
  const unchanged = work.tree === resumedTree || work.tree === (role === 'tester' ? tip.tree : start.tree);
  const idle = unchanged ? didNothing(work, role) : undefined;
  if (step.withBuildersWork) return idle ?? { ...work, tree: await testHalfOf(step, work.tree) };
  return idle ?? (writesBoth ? { ...work, tree: await testHalfOf(step, work.tree), withCode: work.tree } : work);
}
