import { type BranchPosition, branchInUse } from '../../core/branch.ts';
import { unprovenAmong } from '../../core/criterion-proof.ts';
import { branchOf } from '../../core/plan/paths.ts';
import type { Route } from '../../core/route/choice.ts';
import { routeOf } from '../../core/route/route.ts';
import { type GoalState, isPaused, standingBranch } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { isoOf } from '../../core/time.ts';
import { branchUse } from '../../git/branches.ts';
import { isMerged } from '../../git/has-change.ts';
import type { GoalPhase, Status } from '../../outputs/status.ts';
import { pinnedText, situationOf } from '../../project/authority.ts';
import { branchPosition } from '../../project/branch-position.ts';
import { busyTasks, livingAttempts, runLock } from '../../project/liveness.ts';
import { changedSince, planOnDisk } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { needsOf, nextStepsOf, type StatusSoFar } from './needs.ts';
import { monitorsOf, taskStatusesOf } from './task-status.ts';

function phaseOf(route: Route, live: boolean): GoalPhase {
  if (route.route === 'done') return 'done';
  if (route.route === 'wait' && route.cause === 'paused') return 'paused';
  if (live) return 'running';
  if (route.route === 'wait')
    return route.cause === 'idle' ? 'watching' : route.cause === 'running' ? 'running' : 'waiting';
  if (route.route === 'ask') return route.cause === 'refused' || route.cause === 'broken' ? route.cause : 'waiting';
  return route.route === 'task' && route.guards.some(({ holds }) => !holds) ? 'waiting' : 'ready';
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

const CUT_OFF = 'The last run ended in the middle of an attempt, as when it is killed. That cost no attempt.';

/** The goal's state, why it is so, and what mends that. */
function headlineOf(
  { goal }: GoalState,
  route: Route,
  { isLive, cutOff, awaitsFollowUp }: Record<'isLive' | 'cutOff' | 'awaitsFollowUp', boolean>,
): Pick<Status, 'state' | 'reason' | 'fix'> {
  const state = phaseOf(route, isLive);
  if (cutOff && state === 'ready') return { state, reason: CUT_OFF, fix: `pawl run ${goal}` };
  // What a person has asked for is not done while it waits for their approval.
  if (awaitsFollowUp && state === 'done')
    return {
      state: 'waiting',
      reason: 'All that was approved has landed, and a follow-up waits for approval.',
      fix: `pawl approve ${goal}`,
    };
  return { state, reason: route.reason, fix: route.route === 'ask' ? route.fix : undefined };
}

/** The one view of a goal. `status`, the report and the dashboard all show this, so they can't disagree. */
export async function statusOf(project: Project, goal: string): Promise<Status> {
  const { state, authority } = await situationOf(project, goal);
  const pinned = authority.holds ? authority.plan : undefined;
  const [isLive, busy] = [await project.store.isLocked(runLock(goal)), await busyTasks(project, state)];
  const [now, branch] = [project.clock.now(), await branchPosition(project, state)];
  const first = await withBranchInUse(project, goal, routeOf(authority, state, { now, busy, branch }), branch);
  // An unread message comes first in the route, and must not hide what holds the goal up.
  const behind = first.route === 'inbox' && routeOf(authority, state, { now, busy, branch, pastInbox: true });
  const route = behind && behind.route === 'ask' ? behind : first;

  const text = pinnedText(authority);
  const changed = text ? changedSince(project.root, goal, text) : [];
  const facts = { state, pinned, shown: pinned ?? planOnDisk(project.root, goal), changed, now, busy };
  const [tasks, monitors] = [taskStatusesOf(project, facts), monitorsOf(facts)];
  const landed = tasks.filter((task) => task.state === 'landed');

  const standing = standingBranch(state);
  const [base, tip] = [standing.tips[0], standing.tips.at(-1)];
  const merged =
    branch.is === 'merged' || (!!base && !!tip && base !== tip && (await isMerged(project.git, base, tip)));
  const isFollowUp = state.proposed === 'follow-up';
  const proposal = changed.length > 0 && (isFollowUp || (state.proposed !== undefined && pinned?.mode === 'review'));
  const cutOff = (await livingAttempts(project, state)).length < state.open.size;
  const { usd, inputTokens, outputTokens, ms } = state.spent;
  const status: StatusSoFar = {
    goal,
    title: pinned?.intake.title,
    ...(authority.holds
      ? headlineOf(state, route, { isLive, cutOff, awaitsFollowUp: proposal && isFollowUp })
      : { state: 'unapproved', reason: authority.reason, fix: authority.fix }),
    cutOff,
    problems: facts.shown instanceof Stop ? [...facts.shown.problems] : undefined,
    proposal,
    sync: state.sync && { onto: state.sync.onto, left: state.sync.steps.length },
    grant: authority.holds ? authority.plan.mode : authority.why,
    branch: branchOf(goal),
    onBranch: branch.is === 'in-step' || branch.is === 'edited' || branch.is === 'syncing',
    merged: merged && branch.is !== 'edited',
    base: base ?? null,
    tip: tip ?? null,
    unproven: unprovenCommits(standing, branch),
    changed,
    budget: pinned?.intake.budget,
    spent: { usd: Math.round(usd * 1e6) / 1e6, inputTokens, outputTokens, minutes: Math.round(ms / 600) / 100 },
    proof:
      state.baseline &&
      (state.baseline.runners.length > 0 ? 'per-test' : 'exit-code: weaker, since no test runner was recognised'),
    runners: state.baseline?.runners,
    failingBefore: state.baseline?.failing ?? [],
    findings: state.closeRefusal ?? [],
    route: first.route,
    paused: isPaused(state),
    until: route.until === undefined ? undefined : isoOf(route.until),
    messages: state.messages.filter(({ reader }) => !reader).map(({ text, task }) => ({ text, task })),
    replan: state.replan && { cause: state.replan.cause, failure: state.replan.failure },
    landed: landed.length,
    total: tasks.length - monitors.length,
    unprovenCriteria: unprovenAmong(landed.flatMap(({ criteria }) => criteria)),
    hasAttemptsToCome: tasks.some((task) => task.state === 'ready' || task.state === 'pending'),
    monitors,
    tasks,
  };
  return { ...status, needs: needsOf(status, route, facts), next: nextStepsOf(status, route) };
}
