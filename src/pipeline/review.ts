import type { Verdict } from '../core/events.ts';
import type { PinnedPlan } from '../core/grant.ts';
import type { Task } from '../core/plan/story.ts';
import { choiceIn, reviewFindings } from '../gates/review.ts';
import { reviewerPrompt } from '../jobs/prompts.ts';
import { Held } from '../session/admission.ts';
import { isOutage, lastWords, runAgent, waitForHost } from '../session/attempt.ts';
import type { Session } from '../session/session.ts';

interface Question {
  /** Null for the review of a wave. */
  task: string | null;
  terms: string;
  prompt: string;
  /** The commit that the reviewer's worktree holds. */
  head: string;
  /** How many candidates it chooses among. */
  choices?: number;
}

/** Asks the reviewer, twice if it gives no verdict at first. Whatever it writes in the worktree is dropped. */
export async function askReviewer(
  session: Session,
  { head, choices, ...question }: Question,
): Promise<{ verdict: Verdict; choice: number }> {
  const ask = async (): ReturnType<typeof askReviewer> => {
    const attempt = await runAgent(session, { role: 'reviewer', ...question, commit: head, commands: [] });
    if (attempt instanceof Held) return { verdict: { outcome: 'interrupted', reason: attempt.reason }, choice: 0 };
    if (attempt.unjudged) {
      attempt.end(attempt.unjudged);
      return { verdict: attempt.unjudged, choice: 0 };
    }
    const findings = reviewFindings(attempt.run.reply);
    const choice = choices === undefined || findings?.length ? 0 : choiceIn(attempt.run.reply, choices);
    const lack = findings
      ? 'The reviewer chose a candidate that there is not.'
      : 'The reviewer gave no verdict: it must print {"approve": …, "reason": …} last.';
    const verdict: Verdict =
      findings && choice !== undefined
        ? { outcome: findings.length > 0 ? 'refused' : 'passed', findings }
        : { outcome: 'broken', reason: `${lack}\n${lastWords(attempt.run)}`.trim() };
    attempt.end(verdict);
    return { verdict, choice: choice ?? 0 };
  };
  let answer = await ask();
  if (answer.verdict.outcome === 'broken' && !isOutage(answer.verdict)) answer = await ask();
  while (await waitForHost(session, answer.verdict)) answer = await ask();
  return answer;
}

export interface Submission extends Pick<Question, 'task' | 'head'> {
  plan: PinnedPlan;
  tasks: readonly Task[];
  base: string;
}

export async function review(session: Session, { plan, tasks, task, base, head }: Submission): Promise<Verdict> {
  const diff = await session.project.git.run(['diff-tree', '-p', '--find-renames', base, head]);
  return (await askReviewer(session, { task, head, terms: plan.hash, prompt: reviewerPrompt(plan, tasks, diff) }))
    .verdict;
}
