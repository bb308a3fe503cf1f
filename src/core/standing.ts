import type { Frozen } from './events.ts';
import { blamesOnlyTests, type Finding } from './finding.ts';
import type { PinnedPlan } from './grant.ts';
import { hashOf } from './hash.ts';
import { isMonitor, lastWatch } from './monitors.ts';
import { packagesOf } from './plan/packages.ts';
import { intakeFile } from './plan/paths.ts';
import type { Task } from './plan/story.ts';
import { type Attempt, type GoalState, recordOf, type TaskRecord } from './state.ts';
import { count } from './text.ts';

/** What a task's tests answer. When it changes, they are written again. */
export const briefOf = ({ title, prose, tests, kind, repo }: Task): string =>
  hashOf({ title, prose, tests, kind, repo });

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
    task.hashes,
    task.lanes,
    task.repeat,
    packagesOf(plan, task),
    config,
    standards,
    intake.scope,
    intake.text,
  ]);
}

export type Standing =
  | { is: 'landed' }
  | { is: 'broken'; reason: string; fix: string }
  /** A message is an `answer`, and may be `advice`. Only an approval is a `decision`. */
  | { is: 'waiting'; on: 'answer' | 'advice' | 'decision'; reason: string; fix: string }
  | { is: 'open'; role: 'tester' | 'builder'; refusals: number; frozen?: Frozen };

function isRepeat(...attempts: [Attempt, Attempt]): boolean {
  const [one, other] = attempts.map(
    ({ start, end }) =>
      end?.outcome === 'refused' &&
      start.host !== 'lanes' &&
      hashOf([start.role, end.patch, end.findings.map(({ gate, file }) => [gate, file])]),
  );
  return one !== false && one === other;
}

/** The role whose budget a refusal counts against. Sound code that showed the tests to be at fault costs the tester. */
function chargedTo({ start, end }: Attempt): string | undefined {
  if (end?.outcome !== 'refused') return undefined;
  return blamesOnlyTests(end.findings) ? 'tester' : start.role;
}

/** Where a task stands by its own history, whatever the other tasks do. */
export function standingOf(plan: PinnedPlan, state: GoalState, task: Task): Standing {
  const record = recordOf(state, task.id);
  if (record.landed) return { is: 'landed' };
  if (record.broken) return { is: 'broken', reason: record.broken, fix: `Mend that, then: pawl run ${plan.goal}` };

  const { goal } = plan;
  if (isMonitor(task) && lastWatch(state, task)?.outcome === 'refused') {
    return {
      is: 'waiting',
      on: 'decision',
      reason: 'The monitor writes files.',
      fix: `Change its check, then: pawl approve ${goal}`,
    };
  }

  const terms = record.attempts.length > 0 ? termsOf(plan, task) : '';
  const attempts = record.attempts.filter(({ start }) => start.terms === terms && start.role !== 'reviewer');
  const last = attempts.at(-1);
  const untold = (record.told ?? 0) < (last?.seq ?? 0);
  const say = `pawl say ${goal} --task ${task.id}`;
  if (last?.end?.outcome === 'asked' && untold) {
    return {
      is: 'waiting',
      on: 'answer',
      reason: `The ${last.start.role} asks: ${last.end.reason?.replace(/^question:\s*/i, '')}`,
      fix: `Answer it: ${say} "<answer>"`,
    };
  }
  const frozen = record.frozen?.brief === briefOf(task) ? record.frozen : undefined;
  const role = task.kind === 'feature' && (!frozen || record.thawed) ? 'tester' : 'builder';
  const refused = attempts.filter((attempt) => chargedTo(attempt) === role);
  if (refused.length >= plan.intake.budget.attempts) {
    const fix = `Change the task, or raise budget.attempts in ${intakeFile(goal)}, then: pawl approve ${goal}`;
    return {
      is: 'waiting',
      on: 'decision',
      reason: `The ${role}'s budget of ${count(plan.intake.budget.attempts, 'attempt')} is spent.`,
      fix,
    };
  }
  const [one, other] = attempts.slice(-2);
  if (one && other && other === refused.at(-1) && untold && other.seq > state.decided && isRepeat(one, other)) {
    const reason = `The ${role} made the same change twice, and got the same refusal.`;
    return {
      is: 'waiting',
      on: 'advice',
      reason,
      fix: `Advise it: ${say} "<advice>"\nOr change the task, then: pawl approve ${goal}`,
    };
  }
  return { is: 'open', role, refusals: refused.length, frozen };
}

export function waitsOn(plan: PinnedPlan, state: GoalState, task: Task): 'answer' | 'advice' | 'decision' | undefined {
  const standing = standingOf(plan, state, task);
  return standing.is === 'waiting' ? standing.on : undefined;
}

/** The findings of the latest refusal, for one role or for any. */
export function latestFindings({ attempts, watched }: TaskRecord, role?: string): Finding[] {
  if (watched) return watched.findings;
  const { end } =
    attempts.findLast(
      ({ start, end }) =>
        (role ? start.role === role : start.role !== 'reviewer') &&
        (end?.outcome === 'refused' || end?.outcome === 'outdated'),
    ) ?? {};
  return end && 'findings' in end ? end.findings : [];
}
