// Where each task of a goal stands.

import { join } from 'node:path';
import { boardOf, type TaskState } from '../../core/board.ts';
import type { CriterionProof } from '../../core/criterion-proof.ts';
import type { Finding } from '../../core/finding.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { scopeGuard } from '../../core/guards.ts';
import { dueAt, healthOf, isMonitor, lastWatch } from '../../core/monitors.ts';
import { criteriaOf } from '../../core/plan/criteria.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Task } from '../../core/plan/task.ts';
import { latestFindings, standingOf } from '../../core/standing.ts';
import { type GoalState, leaseOn, REPLAY, recordOf, standingBranch, type TaskRecord } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { isoOf } from '../../core/time.ts';
import type { Status, TaskStatus } from '../../outputs/status.ts';
import { logDir, type Project } from '../../project/project.ts';
import { sincePin } from '../../prose/phrases.ts';

function selectionOf(project: Project, goal: string, { lanes, selection }: TaskRecord): TaskStatus['selection'] {
  if (!lanes?.length) return undefined;
  const unstarted = Object.entries(selection?.unstarted ?? {}).map(([lane, why]) => ({
    lane,
    outcome: `not started: ${why}`,
    diff: '',
  }));
  const rows = lanes.map(({ start: { lane = '', attempt }, end }) => {
    const cleared =
      selection?.winner === lane ? 'won' : selection?.unsteady.includes(lane) ? 'did not repeat' : 'cleared';
    return {
      lane,
      outcome: end?.outcome === 'passed' ? cleared : (end?.outcome ?? 'running'),
      diff: join(logDir(project, goal, attempt), 'change.diff'),
    };
  });
  return {
    metric: `pass@${lanes.length}`,
    passed: lanes.some(({ end }) => end?.outcome === 'passed'),
    lanes: [...rows, ...unstarted].sort((a, b) => a.lane.localeCompare(b.lane)),
  };
}

/** The first release kept a landing's warnings only with its attempt. */
function warningsOf({ landed, attempts }: TaskRecord): Finding[] {
  const { end } = (landed && attempts.findLast(({ start }) => start.role === 'builder')) ?? {};
  return landed?.warnings ?? (end?.outcome === 'passed' ? end.findings : []);
}

/** A task's criteria as they landed, or else as its latest attempt left them. */
function criteriaStatusOf(task: Task, { landed, attempts, lanes = [] }: TaskRecord): CriterionProof[] {
  if (task.kind === 'monitor') return [];
  if (landed?.criteria) return landed.criteria;
  const latest = [...attempts, ...lanes].sort((a, b) => a.seq - b.seq).findLast(({ end }) => end?.criteria)
    ?.end?.criteria;
  return criteriaOf(task).list.map(({ id, text }): CriterionProof => {
    if (landed)
      return {
        id,
        text,
        status: 'unproven',
        tests: [],
        reason: 'It landed under a pawl that did not measure criteria.',
      };
    // The task may have been edited since that attempt.
    return latest?.find((one) => one.id === id && one.text === text) ?? { id, text, status: 'pending', tests: [] };
  });
}

function whyStuck(
  plan: PinnedPlan,
  state: GoalState,
  task: Task,
  is: TaskState,
): Pick<TaskStatus, 'reason' | 'fix' | 'widening'> {
  if (is === 'held')
    return {
      reason: scopeGuard(plan, task).reason,
      fix: `Change the task or the scope, then: pawl approve ${plan.goal}`,
    };
  if (is === 'blocked')
    return { reason: `It comes after ${task.after.filter((id) => !recordOf(state, id).landed).join(', ')}.` };
  const standing = standingOf(plan, state, task);
  if (standing.is === 'waiting') return { reason: standing.reason, fix: standing.fix, widening: standing.widening };
  return standing.is === 'broken' ? { reason: standing.reason, fix: standing.fix } : {};
}

/** A goal at one moment. */
export interface GoalFacts {
  state: GoalState;
  /** The plan that is in force, if one is. */
  pinned?: PinnedPlan;
  /** That plan, or else the one on disk. */
  shown: Plan | Stop;
  /** The files of the plan that differ from the pinned text. */
  changed: string[];
  now: number;
  busy: ReadonlySet<string>;
}

/** The tasks of the plan, and then any that landed and have left it. */
export function taskStatusesOf(
  project: Project,
  { state, pinned, shown, changed, now, busy }: GoalFacts,
): TaskStatus[] {
  const { goal } = state;
  const states = pinned && boardOf(pinned, state, now, busy).states;
  // Somebody who lists a refused package in the story should learn at once that the edit isn't in force.
  const edited = sincePin(changed);
  const withEdits = (finding: Finding): Finding =>
    finding.gate === 'dependency' && !finding.message.includes(edited)
      ? { ...finding, message: `${finding.message}\n${edited}` }
      : finding;

  const tasks = (shown instanceof Stop ? [] : shown.tasks).map((task): TaskStatus => {
    const current = recordOf(state, task.id);
    const onBoard = states?.get(task.id) ?? (current.landed ? 'landed' : 'pending');
    // Until a sync ends, what a person has of a task is what landed before it.
    const { landed = current.landed } = standingBranch(state).tasks.get(task.id) ?? {};
    const is = landed && (onBoard === 'ready' || onBoard === 'pending') ? 'landed' : onBoard;
    const record = is === 'landed' ? { ...current, landed } : current;
    const own = record.attempts.filter(({ start }) => start.role !== 'reviewer');
    const byAgents = own.filter(({ start }) => start.host !== REPLAY);
    const lease = leaseOn(state, task.id, now);
    const latest = own.at(-1)?.start.attempt;
    return {
      id: task.id,
      title: task.title,
      state: isMonitor(task) && (is === 'ready' || is === 'running') ? healthOf(state, task, now) : is,
      lease: lease && { agent: lease.agent, worktree: lease.worktree, expires: isoOf(lease.expires) },
      refusals: byAgents.filter(({ end }) => end?.outcome === 'refused').length,
      attempts: byAgents.filter(({ end }) => end && end.outcome !== 'broken' && end.outcome !== 'interrupted').length,
      findings: latestFindings(record).map(withEdits),
      warnings: warningsOf(record),
      review: record.landed?.review,
      criteria: criteriaStatusOf(task, record),
      ...(pinned && whyStuck(pinned, state, task, is)),
      commit: record.landed?.commit,
      selection: selectionOf(project, goal, record),
      log: latest && logDir(project, goal, latest),
    };
  });
  const planned = new Set(tasks.map(({ id }) => id));
  for (const [id, { landed }] of state.tasks) {
    if (landed && !planned.has(id))
      tasks.push({
        id,
        title: shown instanceof Stop ? '(its plan cannot be read)' : '(no longer in the plan)',
        state: 'landed',
        attempts: 0,
        refusals: 0,
        findings: [],
        warnings: landed.warnings ?? [],
        criteria: landed.criteria ?? [],
        commit: landed.commit,
      });
  }
  return tasks;
}

export function monitorsOf({ pinned, state, now }: GoalFacts): Status['monitors'] {
  return (pinned?.tasks ?? []).filter(isMonitor).map((monitor) => {
    const last = lastWatch(state, monitor);
    const times = last && { ran: isoOf(last.at), due: isoOf(dueAt(state, monitor)) };
    return {
      id: monitor.id,
      state: healthOf(state, monitor, now),
      ...times,
      reason: last?.reason ?? last?.findings[0]?.message,
    };
  });
}
