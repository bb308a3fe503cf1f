import { openTaskEvidence } from '../core/evidence.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { broken, interrupted, isOutage, isOutcome, passed, refused, type Verdict } from '../core/outcome.ts';
import { hasReviewer } from '../core/plan/config.ts';
import { criteriaOf } from '../core/plan/criteria.ts';
import { briefOf, type Task } from '../core/plan/task.ts';
import { recordOf } from '../core/state.ts';
import { diffToRead } from '../git/trees.ts';
import type { AgentRun } from '../hosts/host.ts';
import { reviewerPrompt, wavePrompt } from '../jobs/prompts/review.ts';
import { choiceIn, examIn, NO_VERDICT, objectionsIn, type Reviewed, reviewIn } from '../proof/exam-answer.ts';
import { agentOf, lastWords, runAgent } from '../session/agent.ts';
import { type OpenAttempt, withAttempt } from '../session/attempt.ts';
import { waitForHost } from '../session/outage.ts';
import type { Session } from '../session/session.ts';
import { examine } from './exam.ts';
import type { Candidate, Step } from './step.ts';

interface Question {
  /** The builder's attempt that is under review. The review of a wave has none. */
  of?: OpenAttempt;
  terms: string;
  prompt: string;
  /** The commit that the reviewer's worktree holds. */
  head: string;
  /** What the reviewer may run, and what one with no tools is shown. */
  commands?: readonly string[];
  files?: readonly string[];
  /** How many candidates it chooses among. */
  choices?: number;
}

function answerIn(run: AgentRun, choices: number | undefined): Reviewed {
  const noAnswer = (why: string) => broken(`${why}\n${lastWords(run)}`.trim());
  const review = reviewIn(run.reply);
  if (!review) return noAnswer(NO_VERDICT);
  const findings = objectionsIn(review);
  if (findings.length > 0) return { ...refused(findings), review };
  const choice = choices === undefined ? 0 : choiceIn(review, choices);
  return choice === undefined
    ? noAnswer('The reviewer chose a candidate that there is not.')
    : { ...passed(), choice, review };
}

/** Asks the reviewer, twice if it gives no verdict at first. Whatever it writes in the worktree is dropped. */
export async function askReviewer(
  session: Session,
  { of, terms, prompt, head, choices, commands = [], files = [] }: Question,
): Promise<Reviewed> {
  const task = of?.start.task ?? null;
  const request = { role: 'reviewer', task, terms, prompt, by: agentOf(session, 'reviewer') } as const;
  const ask = async (): Promise<Reviewed> => {
    const answer = await withAttempt(session, request, async (attempt) => {
      const work = await runAgent(session, attempt, { start: { commit: head }, call: { commands, files } });
      return isOutcome(work) ? work : answerIn(work.run, choices);
    });
    return answer.outcome === 'not-admitted' ? interrupted(answer.reason) : answer;
  };
  let answer = await ask();
  if (answer.outcome === 'broken' && !isOutage(answer)) answer = await ask();
  while (await waitForHost(session, answer)) answer = await ask();
  // The reviewer has had its second try, and building again would not mend it.
  if (answer.outcome === 'broken' && task !== null)
    of?.recordWithEnd({ type: 'task.broken', goal: session.goal, task, reason: answer.reason });
  return answer;
}

/** The reviewer looks at how the tasks of a wave fit together. */
export async function reviewTogether(
  session: Session,
  plan: PinnedPlan,
  tasks: readonly Task[],
  base: string,
  head: string,
): Promise<Verdict> {
  return askReviewer(session, {
    head,
    terms: plan.hash,
    prompt: wavePrompt(plan, tasks, await diffToRead(session.project.git, base, head)),
  });
}

async function wasReviewed({ project }: Session, evidence: string): Promise<boolean> {
  const opened = openTaskEvidence((await project.objects.get(evidence)).toString());
  return typeof opened !== 'string' && opened.predicate.reviewed === true;
}

/** The exam that was set for this very work: before a sync moved it, or before a surviving mutant went to the tester. */
async function earlierReview({ session, task, replay }: Step): Promise<Reviewed | undefined> {
  const state = await session.state();
  const { awaitingTest } = recordOf(state, task.id);
  const awaited = awaitingTest?.brief === briefOf(task) ? awaitingTest : undefined;
  const landed = state.sync?.before.tasks.get(task.id)?.landed;
  const earlier = awaited ?? landed;
  if (!replay || !earlier) return undefined;
  if (!awaited && landed && !(await wasReviewed(session, landed.evidence))) return undefined;
  // The story may have been edited since the task landed. A mutant stays with the words that it was set for.
  const criteria = criteriaOf(task).list.flatMap(({ id, text }) => {
    const same = earlier.criteria?.find((one) => one.text === text);
    return same ? { ...same, id } : [];
  });
  return { ...passed(), review: { approve: true, reason: earlier.review ?? '', answers: examIn(criteria) } };
}

/** Has a candidate reviewed and examined, if the config names a reviewer. Returns it with its proof, or why it did not pass. */
export async function reviewCandidate(
  step: Step,
  attempt: OpenAttempt,
  candidate: Candidate,
): Promise<Candidate | Verdict> {
  const { session, plan, task, tip } = step;
  if (!hasReviewer(plan.config) || candidate.patch.length === 0) return candidate;
  const head = candidate.order.target.commit;
  const reviewed =
    (await earlierReview(step)) ??
    (await askReviewer(session, {
      of: attempt,
      head,
      terms: plan.hash,
      commands: [plan.config.test],
      files: [...task.files, ...task.tests],
      prompt: reviewerPrompt(
        plan,
        task,
        await diffToRead(session.project.git, tip.commit, head),
        step.counterexamples,
        candidate.findings,
      ),
    }));
  return examine(step, attempt, candidate, reviewed);
}
