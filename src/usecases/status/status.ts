import { join } from 'node:path';
import { boardOf, type TaskState } from '../../core/board.ts';
import type { BranchPosition } from '../../core/branch.ts';
import { branchInUse } from '../../core/branch.ts';
import type { Finding } from '../../core/finding.ts';
import { scopeGuard } from '../../core/guards.ts';
import { dueAt, healthOf, isMonitor, lastWatch } from '../../core/monitors.ts';
import { branchOf } from '../../core/plan/paths.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { parsePlan } from '../../core/plan/plan.ts';
import type { Task } from '../../core/plan/story.ts';
import type { Route } from '../../core/route/choice.ts';
import { routeOf } from '../../core/route/route.ts';
import { latestFindings, standingOf } from '../../core/standing.ts';
import {
  type GoalState,
  isPaused,
  leaseOn,
  REPLAY,
  recordOf,
  standingBranch,
  type TaskRecord,
} from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { isoOf } from '../../core/time.ts';
import { sincePin } from '../../gates/dependency.ts';
import { branchUse, isMerged } from '../../git/branches.ts';
import type { GoalPhase, Status, TaskStatus } from '../../outputs/status.ts';
import { pinnedText, type Situation, situationOf } from '../../project/authority.ts';
import { branchPosition } from '../../project/branch-position.ts';
import { busyTasks, livingAttempts, runLock } from '../../project/liveness.ts';
import { changedSince, readPlanFiles } from '../../project/plan-files.ts';
import { logDir, type Project } from '../../project/project.ts';
import { criteriaStatusOf } from './criteria.ts';

function phaseOf(route: Route, live: boolean): GoalPhase {
  if (route.route === 'done') return 'done';
  if (route.route === 'wait' && route.cause === 'paused') return 'paused';
  if (live) return 'running';
  if (route.route === 'wait')
    return route.cause === 'idle' ? 'watching' : route.cause === 'running' ? 'running' : 'waiting';
  if (route.route === 'ask') return route.cause === 'refused' || route.cause === 'broken' ? route.cause : 'waiting';
  return route.route === 'task' && route.guards.some(({ holds }) => !holds) ? 'waiting' : 'ready';
}

function whyStuck(
  { state, authority }: Situation,
  task: Task,
  is: TaskState,
): Pick<TaskStatus, 'reason' | 'fix' | 'widening'> {
  if (!authority.holds) return {};
  const { plan } = authority;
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

export function planOnDisk({ root }: Project, goal: string): Plan | Stop {
  const files = readPlanFiles(root, goal);
  return files instanceof Stop ? files : parsePlan(goal, files);
}

const CUT_OFF = 'The last run ended in the middle of an attempt, as when it is killed. That cost no attempt.';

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

/** A run stops where it would have to move a branch that a person is using. */
async function withBranchInUse(project: Project, goal: string, route: Route, branch: BranchPosition): Promise<Route> {
  const movesBranch = (route.route === 'task' && route.task.repo === undefined) || branch.is === 'behind';
  const use = movesBranch ? await branchUse(project, branchOf(goal)) : undefined;
  if (use === undefined) return route;
  const { message: reason, fix } = branchInUse(goal, use);
  return { route: 'ask', cause: 'branch', reason, fix, missing: [], due: route.due };
}

/** A person's commits, as they are on the branch now, whether or not a run has seen them yet. */
function unprovenCommits({ adopted, tips }: Pick<GoalState, 'adopted' | 'tips'>, branch: BranchPosition): string[] {
  if (branch.is !== 'edited') return adopted;
  const dropped = tips.slice(tips.lastIndexOf(branch.kept) + 1);
  return [
    ...adopted.filter((commit) => !dropped.includes(commit)),
    ...(branch.actual === branch.kept ? [] : [branch.actual]),
  ];
}

/** The first release kept a landing's warnings only with its attempt. */
function warningsOf({ landed, attempts }: TaskRecord): Finding[] {
  const { end } = (landed && attempts.findLast(({ start }) => start.role === 'builder')) ?? {};
  return landed?.warnings ?? (end?.outcome === 'passed' ? end.findings : []);
}

export async function statusOf(project: Project, goal: string): Promise<Status> {
  const situation = await situationOf(project, goal);
  const { state, authority } = situation;
  const plan = authority.holds ? authority.plan : undefined;
  const [live, busy] = [await project.store.isLocked(runLock(goal)), await busyTasks(project, state)];
  const [now, branch] = [project.clock.now(), await branchPosition(project, state)];
  const route = await withBranchInUse(project, goal, routeOf(authority, state, { now, busy, branch }), branch);
  const standing = standingBranch(state);
  const [base, tip] = [standing.tips[0], standing.tips.at(-1)];
  const merged =
    branch.is === 'merged' || (!!base && !!tip && base !== tip && (await isMerged(project.git, base, tip)));
  const states = plan && boardOf(plan, state, now, busy).states;
  const pinned = pinnedText(authority);
  const changed = pinned ? changedSince(project.root, goal, pinned) : [];

  // Somebody who lists a refused package in the story should learn at once that the edit isn't in force.
  const edited = sincePin(changed);
  const withEdits = (finding: Finding): Finding =>
    finding.gate === 'dependency' && !finding.message.includes(edited)
      ? { ...finding, message: `${finding.message}\n${edited}` }
      : finding;

  const shown = plan ?? planOnDisk(project, goal);
  const tasks = (shown instanceof Stop ? [] : shown.tasks).map((task): TaskStatus => {
    const current = recordOf(state, task.id);
    const onBoard = states?.get(task.id) ?? (current.landed ? 'landed' : 'pending');
    // Until a sync ends, what a person has of a task is what landed before it.
    const { landed = current.landed } = standing.tasks.get(task.id) ?? {};
    const is = landed && /^(ready|pending)$/.test(onBoard) ? 'landed' : onBoard;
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
      ...whyStuck(situation, task, is),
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
  const monitors = (plan?.tasks ?? []).filter(isMonitor).map((monitor) => {
    const last = lastWatch(state, monitor);
    const times = last && { ran: isoOf(last.at), due: isoOf(dueAt(state, monitor)) };
    return {
      id: monitor.id,
      state: healthOf(state, monitor, now),
      ...times,
      reason: last?.reason ?? last?.findings[0]?.message,
    };
  });
  const { usd, inputTokens, outputTokens, ms } = state.spent;
  const isFollowUp = state.proposed === 'follow-up';
  const proposal = changed.length > 0 && (isFollowUp || (state.proposed !== undefined && plan?.mode === 'review'));
  // What a person has asked for is not done while it waits for their approval.
  const awaited = proposal &&
    isFollowUp &&
    route.route === 'done' && {
      state: 'waiting' as const,
      reason: 'All that was approved has landed, and a follow-up waits for approval.',
      fix: `pawl approve ${goal}`,
    };
  const cutOff = (await livingAttempts(project, state)).length < state.open.size;
  const resumable = cutOff && authority.holds && phaseOf(route, live) === 'ready';
  return {
    goal,
    title: plan?.intake.title,
    // An unread message comes first in the route, and must not hide that the goal has no grant.
    state: authority.holds ? phaseOf(route, live) : 'unapproved',
    reason: authority.holds ? route.reason : authority.reason,
    fix: authority.holds ? (route.route === 'ask' ? route.fix : undefined) : authority.fix,
    ...awaited,
    ...(resumable && { reason: CUT_OFF, fix: `pawl run ${goal}` }),
    cutOff,
    problems: shown instanceof Stop ? [...shown.problems] : undefined,
    proposal,
    sync: state.sync && { onto: state.sync.onto, left: state.sync.steps.length },
    grant: authority.holds ? authority.plan.mode : authority.why,
    branch: branchOf(goal),
    onBranch: /^(in-step|edited|syncing)$/.test(branch.is),
    merged: merged && branch.is !== 'edited',
    base: base ?? null,
    tip: tip ?? null,
    unproven: unprovenCommits(standing, branch),
    changed,
    budget: plan?.intake.budget,
    spent: { usd: Math.round(usd * 1e6) / 1e6, inputTokens, outputTokens, minutes: Math.round(ms / 600) / 100 },
    proof:
      state.baseline &&
      (state.baseline.runners.length > 0 ? 'per-test' : 'exit-code: weaker, since no test runner was recognised'),
    failingBefore: state.baseline?.failing ?? [],
    findings: state.closeRefusal ?? [],
    route: route.route,
    paused: isPaused(state),
    until: route.until === undefined ? undefined : isoOf(route.until),
    messages: state.messages.filter(({ reader }) => !reader).map(({ text, task }) => ({ text, task })),
    replan: state.replan && { cause: state.replan.cause, failure: state.replan.failure },
    monitors,
    tasks,
  };
}
