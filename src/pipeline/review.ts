import type { CriterionProof } from '../core/criterion-proof.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { broken, interrupted, isOutage, isOutcome, passed, refused, type Verdict } from '../core/outcome.ts';
import { hasReviewer } from '../core/plan/config.ts';
import type { Task } from '../core/plan/story.ts';
import type { CriterionAnswer } from '../gates/review.ts';
import { choiceIn, criterionAnswers, reviewFindings } from '../gates/review.ts';
import type { AgentRun } from '../hosts/host.ts';
import { reviewerPrompt } from '../jobs/prompts/review.ts';
import { agentOf, lastWords, runAgent } from '../session/agent.ts';
import { type OpenAttempt, withAttempt } from '../session/attempt.ts';
import { waitForHost } from '../session/outage.ts';
import type { Session } from '../session/session.ts';
import type { Candidate, Step } from './step.ts';

interface Question {
  /** The builder's attempt that is under review. The review of a wave has none. */
  of?: OpenAttempt;
  terms: string;
  prompt: string;
  /** The commit that the reviewer's worktree holds. */
  head: string;
  /** How many candidates it chooses among. */
  choices?: number;
}

/** A verdict, with the place of the chosen candidate where the reviewer had several and approved one. */
type Answer = Verdict & { choice?: number; said?: Map<string, CriterionAnswer> };

function answerIn(run: AgentRun, choices: number | undefined): Answer {
  const noAnswer = (why: string) => broken(`${why}\n${lastWords(run)}`.trim());
  const findings = reviewFindings(run.reply);
  if (!findings) return noAnswer('The reviewer gave no verdict: it must print {"approve": …, "reason": …} last.');
  const said = criterionAnswers(run.reply);
  if (findings.length > 0) return { ...refused(findings), said };
  const choice = choices === undefined ? 0 : choiceIn(run.reply, choices);
  return choice === undefined
    ? noAnswer('The reviewer chose a candidate that there is not.')
    : { ...passed(), choice, said };
}

/** Asks the reviewer, twice if it gives no verdict at first. Whatever it writes in the worktree is dropped. */
export async function askReviewer(session: Session, { of, terms, prompt, head, choices }: Question): Promise<Answer> {
  const task = of?.start.task ?? null;
  const request = { role: 'reviewer', task, terms, prompt, by: agentOf(session, 'reviewer') } as const;
  const ask = async (): Promise<Answer> => {
    const answer = await withAttempt(session, request, async (attempt) => {
      const work = await runAgent(session, attempt, { commit: head, commands: [] });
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

interface Change extends Pick<Question, 'of' | 'head'> {
  plan: PinnedPlan;
  tasks: readonly Task[];
  base: string;
  /** What pawl measured of a single task. */
  criteria?: readonly CriterionProof[];
}

export async function reviewChange(
  session: Session,
  { plan, tasks, of, base, head, criteria }: Change,
): Promise<Answer> {
  const diff = await session.project.git.run(['diff-tree', '-p', '--find-renames', base, head]);
  return askReviewer(session, { of, head, terms: plan.hash, prompt: reviewerPrompt(plan, tasks, diff, criteria) });
}

/** Has a candidate reviewed, if the config names a reviewer. Returns it with the reviewer's answers, or why it did not pass. */
export async function reviewCandidate(
  { session, plan, task, tip, replay }: Step,
  attempt: OpenAttempt,
  candidate: Candidate,
): Promise<Candidate | Verdict> {
  if (!hasReviewer(plan.config) || candidate.patch.length === 0) return candidate;
  const { order, findings, criteria: measured } = candidate;
  const reviewed = replay ? (await session.state()).sync?.before.tasks.get(task.id)?.landed : undefined;
  // The reviewer has seen this very change, on its old base.
  if (reviewed) {
    const answerTo = (id: string) => reviewed.criteria?.find((criterion) => criterion.id === id)?.review;
    return { ...candidate, criteria: measured?.map((criterion) => ({ ...criterion, review: answerTo(criterion.id) })) };
  }
  const change = { plan, tasks: [task], of: attempt, base: tip.commit, head: order.target.commit, criteria: measured };
  const { said, ...verdict } = await reviewChange(session, change);
  // The reviewer can show a criterion to be unmet. Its word alone proves none.
  const criteria = measured?.map((criterion): CriterionProof => {
    const answer = said?.get(criterion.id);
    return answer ? { ...criterion, status: answer.met ? criterion.status : 'unmet', review: answer.why } : criterion;
  });
  attempt.keepCriteria(criteria);
  if (verdict.outcome === 'passed') return { ...candidate, criteria };
  return verdict.outcome === 'refused' ? refused([...verdict.findings, ...findings]) : verdict;
}
