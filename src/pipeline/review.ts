import type { PinnedPlan } from '../core/grant.ts';
import { broken, interrupted, isOutage, isOutcome, passed, refused, type Verdict } from '../core/outcome.ts';
import { hasReviewer } from '../core/plan/config.ts';
import type { Task } from '../core/plan/story.ts';
import { choiceIn, reviewFindings } from '../gates/review.ts';
import type { AgentRun } from '../hosts/host.ts';
import { reviewerPrompt } from '../jobs/prompts.ts';
import { agentOf, lastWords, runAgent, waitForHost } from '../session/agent.ts';
import { type OpenAttempt, withAttempt } from '../session/attempt.ts';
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
type Answer = Verdict & { choice?: number };

function answerIn(run: AgentRun, choices: number | undefined): Answer {
  const noAnswer = (why: string) => broken(`${why}\n${lastWords(run)}`.trim());
  const findings = reviewFindings(run.reply);
  if (!findings) return noAnswer('The reviewer gave no verdict: it must print {"approve": …, "reason": …} last.');
  if (findings.length > 0) return refused(findings);
  const choice = choices === undefined ? 0 : choiceIn(run.reply, choices);
  return choice === undefined ? noAnswer('The reviewer chose a candidate that there is not.') : { ...passed(), choice };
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
}

export async function reviewChange(session: Session, { plan, tasks, of, base, head }: Change): Promise<Verdict> {
  const diff = await session.project.git.run(['diff-tree', '-p', '--find-renames', base, head]);
  return askReviewer(session, { of, head, terms: plan.hash, prompt: reviewerPrompt(plan, tasks, diff) });
}

/** Has a candidate reviewed, if the config names a reviewer. Returns a verdict only if that does not pass it. */
export async function reviewCandidate(
  { session, plan, task, tip }: Step,
  attempt: OpenAttempt,
  { order, findings }: Candidate,
): Promise<Verdict | undefined> {
  if (!hasReviewer(plan.config)) return undefined;
  const change = { plan, tasks: [task], of: attempt, base: tip.commit, head: order.target.commit };
  const verdict = await reviewChange(session, change);
  if (verdict.outcome === 'passed') return undefined;
  return verdict.outcome === 'refused' ? refused([...verdict.findings, ...findings]) : verdict;
}
