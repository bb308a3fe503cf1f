import { count } from '../prose/phrases.ts';
import type { Frozen } from './events.ts';
import { blamesOnlyTests, type Finding } from './finding.ts';
import type { PinnedPlan } from './grant.ts';
import { hashOf } from './hash.ts';
import { isMonitor, lastWatch } from './monitors.ts';
import type { Plan } from './plan/plan.ts';
import { briefOf, packagesOf, type Task } from './plan/task.ts';
import { type Attempt, EMPTY_PATCH, type GoalState, REPLAY, recordOf, type TaskRecord } from './state.ts';
import { allowCommand, askedFor, refusedFor, type Widening } from './widening.ts';

/** All that a task is judged under. When it changes, earlier refusals and questions no longer count against it. */
export function termsOf(plan: Plan, task: Task): string {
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
    ...task.readOnly,
  ]);
}

/** A message is an `answer`, and may be `advice`. Only an approval is a `decision`. A manual task needs a `confirmation`. */
export type WaitsFor = 'answer' | 'advice' | 'decision' | 'confirmation';

export type Standing =
  | { is: 'landed' }
  | { is: 'broken'; reason: string; fix: string }
  | { is: 'waiting'; on: WaitsFor; reason: string; fix: string; widening?: Widening }
  /** `replay` is a stored patch that is to be measured, with no agent. */
  | { is: 'open'; role: 'tester' | 'builder'; refusals: number; frozen?: Frozen; replay?: string };

export const attemptBudgetOf = ({ intake }: Pick<Plan, 'intake'>, task: Task): number =>
  task.attemptBudget ?? intake.budget.attempts;

function isRepeat(...attempts: [Attempt, Attempt]): boolean {
  const [one, other] = attempts.map(
    ({ start, end }) =>
      end?.outcome === 'refused' &&
      start.host !== 'lanes' &&
      start.host !== REPLAY &&
      hashOf([start.role, end.patch, end.findings.map(({ gate, file }) => [gate, file])]),
  );
  return one !== false && one === other;
}

/** The role whose budget a refusal counts against. Sound code that showed the tests to be at fault costs the tester. */
function chargedTo({ start, end }: Attempt, { kind }: Task): string | undefined {
  if (end?.outcome !== 'refused' || start.host === REPLAY) return undefined;
  return kind === 'feature' && blamesOnlyTests(end.findings) ? 'tester' : start.role;
}

function waitingForAnswer(plan: PinnedPlan, task: Task, role: string, question: string): Standing {
  const say = `pawl say ${plan.goal} --task ${task.id} "<answer>"`;
  const widening = askedFor(plan, task, question);
  const fix = widening
    ? `To allow it: ${allowCommand(plan.goal, task.id, widening)}\nOr answer, which allows nothing: ${say}`
    : `Answer it: ${say}`;
  const reason = `The ${role} asks: ${question.replace(/^question:\s*/i, '')}`;
  return { is: 'waiting', on: 'answer', reason, fix, widening };
}

function outOfAttempts(plan: PinnedPlan, task: Task, role: string, findings: readonly Finding[]): Standing {
  const { goal, intake } = plan;
  const more = { files: [], packages: [], gates: [], attempts: intake.budget.attempts };
  const wanted = refusedFor(plan, task, findings);
  const fix = [
    wanted && `To allow what it was refused for: ${allowCommand(goal, task.id, wanted)}`,
    `To let it try again: ${allowCommand(goal, task.id, more)}`,
    `Or change the task, then: pawl approve ${goal}`,
  ];
  const reason = `The ${role}'s budget of ${count(attemptBudgetOf(plan, task), 'attempt')} is spent.`;
  return { is: 'waiting', on: 'decision', reason, fix: fix.filter(Boolean).join('\n'), widening: wanted ?? more };
}

function repeatingItself(plan: PinnedPlan, task: Task, role: string, findings: readonly Finding[]): Standing {
  const { goal } = plan;
  const widening = refusedFor(plan, task, findings);
  const fix = [
    `Advise it: pawl say ${goal} --task ${task.id} "<advice>"`,
    widening && `Or allow what it was refused for: ${allowCommand(goal, task.id, widening)}`,
    `Or change the task, then: pawl approve ${goal}`,
  ];
  const reason = `The ${role} made the same change twice, and got the same refusal.`;
  return { is: 'waiting', on: 'advice', reason, fix: fix.filter(Boolean).join('\n'), widening };
}

/** A manual task lands with no change once a person says that they have done it, if the project's checks still pass. */
function standingOfManual({ goal }: PinnedPlan, { confirmed, attempts, replay }: TaskRecord, task: Task): Standing {
  const refusal = attempts.findLast(({ end }) => end?.outcome === 'refused');
  if (confirmed?.brief === briefOf(task) && confirmed.seq > (refusal?.seq ?? 0))
    return { is: 'open', role: 'builder', refusals: 0, replay: replay?.patch ?? EMPTY_PATCH };
  const reason = `Only a person can do this: ${task.title}`;
  return { is: 'waiting', on: 'confirmation', reason, fix: `Once it is done: pawl confirm ${goal} ${task.id}` };
}

/** The work that a task brings with it, until that has had a verdict: a check's empty change, or tests that are known to fail. */
function readyWork(task: Task, role: string, attempts: readonly Attempt[]): string | undefined {
  const isJudged = ({ start, end }: Attempt) =>
    start.role === role && (end?.outcome === 'passed' || end?.outcome === 'refused');
  if (attempts.some(isJudged)) return undefined;
  return role === 'tester' ? task.redTests : task.kind === 'check' ? EMPTY_PATCH : undefined;
}

/** Where a task stands by its own history, whatever the other tasks do. */
export function standingOf(plan: PinnedPlan, state: GoalState, task: Task): Standing {
  const standing = standingByAttempts(plan, state, task);
  if (standing.is !== 'waiting' || !standing.widening) return standing;
  const offer = recordOf(state, task.id).attempts.at(-1)?.start.attempt;
  return { ...standing, widening: { ...standing.widening, offer } };
}

function standingByAttempts(plan: PinnedPlan, state: GoalState, task: Task): Standing {
  const record = recordOf(state, task.id);
  if (record.landed) return { is: 'landed' };
  if (record.broken) return { is: 'broken', reason: record.broken, fix: `Mend that, then: pawl run ${plan.goal}` };

  if (task.kind === 'manual') return standingOfManual(plan, record, task);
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
  const attempts = record.attempts.filter(
    (one) => one.terms === terms && one.start.role !== 'reviewer' && one.seq > (record.reopenedAt ?? 0),
  );
  const last = attempts.at(-1);
  const untold = (record.told ?? 0) < (last?.seq ?? 0);
  if (last?.end?.outcome === 'asked' && untold) return waitingForAnswer(plan, task, last.start.role, last.end.reason);

  const frozen = record.frozen?.brief === briefOf(task) ? record.frozen : undefined;
  const role = task.kind === 'feature' && (!frozen || record.thawed) ? 'tester' : 'builder';
  const refused = attempts.filter((attempt) => chargedTo(attempt, task) === role);
  if (refused.length >= attemptBudgetOf(plan, task)) return outOfAttempts(plan, task, role, latestFindings(record));
  const [one, other] = attempts.slice(-2);
  const decided = Math.max(state.approved, record.allowedAt ?? 0);
  if (one && other && other === refused.at(-1) && untold && other.seq > decided && isRepeat(one, other))
    return repeatingItself(plan, task, role, latestFindings(record));
  const replay = record.replay?.roles.includes(role) ? record.replay.patch : readyWork(task, role, attempts);
  return { is: 'open', role, refusals: refused.length, frozen, replay };
}

export function waitsOn(plan: PinnedPlan, state: GoalState, task: Task): WaitsFor | undefined {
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
