import { createTwoFilesPatch } from 'diff';
import { newlyAllowed } from '../../core/plan/allowances.ts';
import { criteriaOf } from '../../core/plan/criteria.ts';
import { parsePlan } from '../../core/plan/plan.ts';
import { Stop } from '../../core/stop.ts';
import { pinnedText } from '../../project/authority.ts';
import type { Project } from '../../project/project.ts';
import { alreadyApproved, propose } from './approval.ts';

export type PlanView = Exclude<Awaited<ReturnType<typeof planView>>, Stop>;

/** All that a person would be signing, with the code that fits just this text. */
export async function planView(project: Project, goal: string) {
  const proposal = await propose(project, goal);
  if (proposal instanceof Stop) return proposal;
  const { plan, authority, code, changed } = proposal;
  const pinned = pinnedText(authority);
  const before = pinned && parsePlan(goal, pinned);
  const diffOf = (path: string) => {
    const [old = '', now = ''] = [pinned?.get(path), plan.files.get(path)];
    const whole = `--- a/${path}\n+++ b/${path}\n@@ -0,0 +1 @@\n+(too different to show: read the file)\n`;
    return `diff --git a/${path} b/${path}\n${createTwoFilesPatch(`a/${path}`, `b/${path}`, old, now, undefined, undefined, { context: 2, timeout: 1000 }) ?? whole}`;
  };
  return {
    goal,
    code,
    title: plan.intake.title,
    warnings: plan.warnings,
    grant: authority.holds ? authority.plan.mode : authority.why,
    inForce: alreadyApproved(proposal, 'review') || (alreadyApproved(proposal, 'autonomy') && changed.length === 0),
    allows: newlyAllowed(plan, before instanceof Stop ? undefined : before),
    diff: changed.map(diffOf).join(''),
    tasks: plan.tasks.map(({ id, title, kind, prose, files, tests, after, checks }) => ({
      id,
      title,
      kind,
      prose,
      criteria: criteriaOf({ title, prose }).list.map(({ text }) => text),
      files,
      tests,
      after,
      checks,
    })),
    files: [...plan.files].map(([path, text]) => ({ path, text })),
  };
}
