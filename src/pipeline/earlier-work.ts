// No work is thrown away: an attempt goes on from the last one's, or is shown it.

import { CHEATING } from '../core/finding.ts';
import { type GoalState, recordOf } from '../core/state.ts';
import { inert } from '../core/text.ts';
import { patchesByPath } from '../git/replay.ts';
import { pathsBetween } from '../git/trees.ts';
import type { AgentCall } from '../jobs/agent.ts';
import type { EarlierWork } from '../jobs/prompts/task.ts';
import type { Start } from '../proof/run-commands.ts';
import { agentOf } from '../session/agent.ts';
import { isAllowedSince, ownAttempts } from './feedback.ts';
import { halvesOf, layCode } from './halves.ts';
import type { Step, TaskOrder } from './step.ts';

/** The latest of its own attempts that left something, unless its work was accepted. */
function lastUnfinished(order: TaskOrder, state: GoalState) {
  const { start, end } = ownAttempts(order, state).findLast((attempt) => attempt.end?.patch) ?? {};
  if (!end?.patch || end.outcome === 'passed') return undefined;
  const findings = 'findings' in end ? end.findings : [];
  // What a person has allowed since, or still may, is not held against it.
  const gates = findings
    .filter((finding) => finding.severity === 'block' && !finding.needs && !isAllowedSince(order, finding))
    .map(({ gate }) => gate);
  const cheated = gates.some((gate) => CHEATING.includes(gate));
  return { patch: end.patch, role: start?.role, cheated, leaked: gates.includes('leak') };
}

/** A script is written for the worktree that it first found, so it starts afresh unless the config says otherwise. */
export function resumes({ session, plan, task, role }: TaskOrder): boolean {
  const byDefault = agentOf(session, role).host === 'command' ? 'fresh' : 'resume';
  return (plan.config.retry ?? byDefault) === 'resume' && (role === 'tester' || task.lanes.length === 0);
}

/**
 * Whether an agent's conversation is kept, and the one that it goes on in. A builder could read a kept conversation for held-out
 * tests. A dispute is for fresh eyes, and so is a task whose last work got around it.
 */
export function conversationFor(order: TaskOrder, state: GoalState): AgentCall['conversation'] {
  const { plan, role } = order;
  if (!resumes(order) || (plan.config.held_out && role === 'tester')) return undefined;
  const attempts = ownAttempts(order, state);
  const startsFresh =
    lastUnfinished(order, state)?.cheated || (role === 'tester' && attempts.at(-1)?.end?.outcome === 'disputed');
  return { earlier: startsFresh ? undefined : attempts.findLast(({ exit }) => exit?.conversation)?.exit?.conversation };
}

/** What an agent is told of earlier work, and the tree that it starts from if it goes on from that. */
export async function earlierWorkFor(
  order: TaskOrder & Pick<Step, 'counterexamples'>,
  state: GoalState,
  start: Start,
): Promise<{ earlier: EarlierWork; resumedTree?: string }> {
  const { session, task, tip } = order;
  const { git, objects } = session.project;
  const old = state.sync && recordOf(state, task.id).replay?.patch;
  const landed = old ? inert(`${await objects.get(old)}`) : undefined;
  const last = lastUnfinished(order, state);
  if (!last || last.leaked) return { earlier: { landed } };

  const patch = await objects.get(last.patch);
  const parts = await patchesByPath(git, patch);
  // A tester's patch has all of its tests, and a builder's goes on top of the frozen ones.
  const base = last.role === 'tester' && order.role === 'tester' ? tip.tree : start.tree;
  const frozen = base === tip.tree ? [] : await pathsBetween(git, tip.tree, base);
  const { mayWrite, isShared } = await halvesOf(order);
  const own = [...parts.keys()].filter((path) => !frozen.includes(path) || isShared(path));
  const shown = (paths: readonly string[]) =>
    last.patch === old ? undefined : inert(paths.map((path) => `${parts.get(path)}`).join(''));
  if (own.length === 0 || last.cheated || !resumes(order)) return { earlier: { landed, shown: shown(own) } };

  const kept = own.filter(mayWrite);
  const { tree, conflicts } = await layCode(order, base, frozen, patch, (path) => kept.includes(path));
  const resumedWithout = own.filter((path) => !kept.includes(path) || conflicts.includes(path));
  return { earlier: { landed, resumedWithout, shown: shown(resumedWithout) }, resumedTree: tree };
}
