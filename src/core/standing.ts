import type { Frozen } from './events.ts';
import type { Finding } from './finding.ts';
import type { PinnedPlan } from './grant.ts';
import { hashOf } from './hash.ts';
import { packagesOf } from './plan/packages.ts';
import { intakeFile } from './plan/paths.ts';
import type { Task } from './plan/story.ts';
import { type GoalState, recordOf, type TaskRecord } from './state.ts';
import { count } from './text.ts';

/** What a task's tests answer. When it changes, they are written again. */
export const briefOf = ({ title, prose, tests, kind }: Task): string => hashOf({ title, prose, tests, kind });

/** All that a task is judged under. When it changes, earlier refusals and questions no longer count against it. */
export function termsOf(plan: PinnedPlan, task: Task): string {
  const { config, standards, intake } = plan;
  const { context, files, checks, artifacts, allow } = task;
  return hashOf([
    briefOf(task),
    context,
    files,
    checks,
    artifacts,
    allow,
    packagesOf(plan, task),
    config,
    standards,
    intake.scope,
    intake.text,
  ]);
}

export type Standing =
  | { is: 'landed' }
  | { is: 'waiting' | 'broken'; reason: string; fix: string }
  | { is: 'open'; role: 'tester' | 'builder'; refusals: number; frozen?: Frozen };

/** Where a task stands by its own history, whatever the other tasks do. */
export function standingOf(plan: PinnedPlan, state: GoalState, task: Task): Standing {
  const record = recordOf(state, task.id);
  if (record.landed) return { is: 'landed' };
  if (record.broken) return { is: 'broken', reason: record.broken, fix: `Mend that, then: pawl run ${plan.goal}` };

  const terms = record.attempts.length > 0 ? termsOf(plan, task) : '';
  const attempts = record.attempts.filter(({ start }) => start.terms === terms && start.role !== 'reviewer');
  const last = attempts.at(-1);
  const approve = plan.mode === 'review' ? `pawl approve ${plan.goal}` : `pawl plan revise ${plan.goal}`;
  if (last?.end?.outcome === 'asked') {
    const fix = `Answer in the task's text in ${task.story}, then: ${approve}`;
    return { is: 'waiting', reason: `The ${last.start.role} asks: ${last.end.reason}`, fix };
  }
  const frozen = record.frozen?.brief === briefOf(task) ? record.frozen : undefined;
  const role = task.kind === 'feature' && (!frozen || record.thawed) ? 'tester' : 'builder';
  const refusals = attempts.filter(({ start, end }) => start.role === role && end?.outcome === 'refused').length;
  if (refusals < plan.intake.budget.attempts) return { is: 'open', role, refusals, frozen };
  return {
    is: 'waiting',
    reason: `The ${role}'s budget of ${count(plan.intake.budget.attempts, 'attempt')} is spent.`,
    fix: `Change the task, or raise budget.attempts in ${intakeFile(plan.goal)}, then: pawl approve ${plan.goal}`,
  };
}

/** The findings of the latest refusal, for one role or for any. */
export function latestFindings({ attempts }: TaskRecord, role?: string): Finding[] {
  const { end } =
    attempts.findLast(
      ({ start, end }) =>
        (role ? start.role === role : start.role !== 'reviewer') &&
        (end?.outcome === 'refused' || end?.outcome === 'outdated'),
    ) ?? {};
  return end && 'findings' in end ? end.findings : [];
}
