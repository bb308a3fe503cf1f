// What the next attempt at a task hears of the earlier ones, of the person's answers, and of the other tasks.

import type { Finding } from '../core/finding.ts';
import type { PinnedPlan } from '../core/grant.ts';
import type { Task } from '../core/plan/task.ts';
import { type Attempt, type GoalState, recordOf } from '../core/state.ts';
import { hasAll, needsIn, wideningFor } from '../core/widening.ts';
import type { Exchange } from '../jobs/prompts/parts.ts';
import type { TaskContext } from '../jobs/prompts/task.ts';
import { some } from '../prose/phrases.ts';
import { failureIn, idOf } from '../session/lessons/failures.ts';
import { fitting } from '../session/lessons/fit.ts';
import { hasOneAgent } from './halves.ts';
import type { TaskOrder } from './step.ts';
import { unlistedFilesFor } from './unlisted-files.ts';

type Whose = Pick<TaskOrder, 'plan' | 'task' | 'role'>;

const MOST_SIBLINGS = 30;
const MOST_EXCHANGES = 10;

/** The tasks that this one comes after go first, and then those of its own story. */
function siblingsOf(plan: PinnedPlan, state: GoalState, task: Task): string[] {
  const distance = ({ id, story }: Task) => (task.after.includes(id) ? 0 : story === task.story ? 1 : 2);
  const others = plan.tasks.filter(({ id, kind }) => id !== task.id && kind !== 'monitor');
  const lines = others
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_SIBLINGS)
    .map(({ id, title, files }) => {
      const { landed } = recordOf(state, id);
      const paths = some(landed?.files ?? files, 8);
      return `${id}: ${title} (${landed ? `landed, in ${paths}` : `still to come, in ${paths}`})`;
    });
  return others.length > MOST_SIBLINGS ? [...lines, `And ${others.length - MOST_SIBLINGS} more.`] : lines;
}

/** This role's attempts since the task was last opened. Where one agent has both roles, they are all its own. */
export function ownAttempts(whose: Whose, state: GoalState): Attempt[] {
  const { attempts, reopenedAt = 0 } = recordOf(state, whose.task.id);
  return attempts.filter(
    ({ seq, start }) =>
      seq > reopenedAt && (hasOneAgent(whose) ? start.role !== 'reviewer' : start.role === whose.role),
  );
}

/** Whether a finding was for want of something that a person has allowed since. */
export const isAllowedSince = ({ plan, task }: Whose, { gate, needs }: Finding): boolean =>
  task.allow.includes(gate) || (needs !== undefined && hasAll(plan, task, wideningFor([needs])));

/** The last refusal, unless work has been accepted since. */
function findingsFor(whose: Whose, state: GoalState): Finding[] {
  const { task, role } = whose;
  const { end } = ownAttempts(whose, state).findLast((one) => one.end && 'findings' in one.end) ?? {};
  const last = end?.outcome === 'refused' || end?.outcome === 'outdated' ? end.findings : [];
  const own = last.filter((finding) => (finding.role ?? role) === role);
  const sentBack = role === 'tester' ? (recordOf(state, task.id).thawed ?? []) : [];
  const isNew = ({ message }: Finding) => !own.some((one) => one.message === message);
  return [...sentBack.filter(isNew), ...own].filter((finding) => !isAllowedSince(whose, finding));
}

/** Each question with what came of it, and the messages that earlier attempts were given, in the order in which they came. */
function exchangesOf(whose: Whose, state: GoalState): Exchange[] {
  const { plan, task } = whose;
  const { attempts } = recordOf(state, task.id);
  const mayTake = unlistedFilesFor(whose, state);
  const questions = attempts.flatMap(({ seq, start, end }) => {
    if (end?.outcome !== 'asked' || start.role === 'reviewer') return [];
    const { files, packages, gates } = needsIn(end.reason);
    const needs = [
      ...files.map((path) => `file ${path}`),
      ...packages.map((name) => `package ${name}`),
      ...gates.map((id) => `gate ${id}`),
    ];
    const isAllowed = (need: string) => {
      const wish = wideningFor([need]);
      return hasAll(plan, task, { ...wish, files: wish.files.filter((path) => !mayTake(path)) });
    };
    return {
      seq,
      question: end.reason,
      allowed: needs.filter(isAllowed),
      denied: needs.filter((need) => !isAllowed(need)),
    };
  });
  const said = state.messages
    .filter(({ reader }) => attempts.some(({ start }) => start.attempt === reader))
    .map(({ seq, text }) => ({ seq, said: text }));
  return [...questions, ...said].sort((a, b) => a.seq - b.seq).slice(-MOST_EXCHANGES);
}

export function feedbackFor(whose: Whose, state: GoalState): TaskContext {
  const { plan, task } = whose;
  const last = ownAttempts(whose, state).at(-1)?.end;
  const findings = findingsFor(whose, state);
  const met = plan.lessons.length > 0 ? findings.map(failureIn).map(idOf) : [];
  return {
    findings,
    siblings: siblingsOf(plan, state, task),
    lessons: fitting(plan.lessons, task, plan.tasks, met),
    mishap: last?.outcome === 'broken' && last.retryAt === undefined ? last.reason : undefined,
    exchanges: exchangesOf(whose, state),
  };
}
