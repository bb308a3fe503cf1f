import type { Verdict } from '../core/events.ts';
import type { PinnedPlan } from '../core/grant.ts';
import type { Task } from '../core/plan/story.ts';
import { reviewFindings } from '../gates/review.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Held, isOutage, lastWords, outlast, runAgent } from './attempt.ts';
import { reviewerPrompt } from './prompts.ts';
import type { Session } from './session.ts';

export interface Submission {
  plan: PinnedPlan;
  tasks: readonly Task[];
  /** Null for the review of a wave. */
  task: string | null;
  base: string;
  head: string;
}

/** Asks the reviewer, twice if it gives no verdict at first. Whatever it writes in the worktree is dropped. */
export async function review(
  session: Session,
  workspace: Workspace,
  { plan, tasks, task, base, head }: Submission,
): Promise<Verdict> {
  const diff = await session.project.git.run(['diff-tree', '-p', '--find-renames', base, head]);
  const prompt = reviewerPrompt(plan, tasks, diff);
  const ask = async (): Promise<Verdict> => {
    await workspace.prepare(head);
    const attempt = await runAgent(session, workspace, {
      role: 'reviewer',
      task,
      terms: plan.hash,
      prompt,
      commands: [],
    });
    if (attempt instanceof Held) return { outcome: 'interrupted', reason: attempt.reason };
    const findings = reviewFindings(attempt.run.reply);
    const verdict: Verdict =
      attempt.unjudged ??
      (findings
        ? { outcome: findings.length > 0 ? 'refused' : 'passed', findings }
        : {
            outcome: 'broken',
            reason:
              `The reviewer gave no verdict: it must print {"approve": …, "reason": …} last.\n${lastWords(attempt.run)}`.trim(),
          });
    attempt.end(verdict);
    return verdict;
  };
  let verdict = await ask();
  if (verdict.outcome === 'broken' && !isOutage(verdict)) verdict = await ask();
  while (await outlast(session, verdict)) verdict = await ask();
  return verdict;
}
