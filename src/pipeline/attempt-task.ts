// A task's way. Each step is a file of this folder, and returns either what the next step needs or an outcome.

import { isOutcome, type Outcome, type Verdict } from '../core/outcome.ts';
import type { Stop } from '../core/stop.ts';
import { withScratchCommits } from '../git/commits.ts';
import { type OpenAttempt, withAttempt } from '../session/attempt.ts';
import { runTaskAgent } from './agent.ts';
import { freezeTests, sendBackFaultyTests } from './frozen-tests.ts';
import { runGates, runRepeats } from './gates.ts';
import { land } from './land.ts';
import { raceLanes } from './lanes.ts';
import { answerIfNeedless } from './needless-questions.ts';
import { prepare, requestFor } from './prepare.ts';
import { replayWork } from './replay.ts';
import { reviewCandidate } from './review.ts';
import type { Step, TaskOrder } from './step.ts';
import { settleAsChore } from './untested.ts';

/** Agent, gates, review, land. A tester's way ends at the gates, with its tests frozen. */
async function proveAndLand(step: Step, attempt: OpenAttempt): Promise<Verdict | Stop> {
  if (attempt.start.host === 'lanes') {
    const winner = await raceLanes(step, attempt);
    return isOutcome(winner) ? winner : land(step, attempt, winner);
  }

  const work = await (step.replay ? replayWork(step, attempt, step.replay) : runTaskAgent(step, attempt));
  if (isOutcome(work)) return answerIfNeedless(step, work);
  const untested = await settleAsChore(step, attempt, work);
  if (untested) return untested;

  const candidate = await runGates(step, attempt, work);
  if (isOutcome(candidate)) return candidate;
  if (step.role === 'tester') return freezeTests(step, attempt, candidate);

  const reviewed = (await runRepeats(step, candidate)) ?? (await reviewCandidate(step, attempt, candidate));
  return isOutcome(reviewed) ? reviewed : land(step, attempt, reviewed);
}

/** Makes one attempt at a task, from its admission to its end. */
export function attemptTask(order: TaskOrder): Promise<Outcome> {
  const { session } = order;
  return withScratchCommits(session.project.git, async (makeCommit) => {
    const step = await prepare(order, makeCommit);
    if (isOutcome(step)) return step;
    return withAttempt(session, await requestFor(step), async (attempt) => {
      const result = await proveAndLand(step, attempt);
      return result.outcome === 'stopped' ? result : sendBackFaultyTests(step, attempt, result);
    });
  });
}
