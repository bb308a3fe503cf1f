// No work is thrown away: an attempt goes on from the last one's, or is shown it.

import { CHEATING } from '../core/finding.ts';
import { matches } from '../core/globs.ts';
import type { Proof } from '../core/results.ts';
import type { GoalState } from '../core/state.ts';
import { recordOf } from '../core/state.ts';
import { inert } from '../core/text.ts';
import { patchesByPath, replayPatch } from '../git/replay.ts';
import type {} from '../jobs/job.ts';
import type { EarlierWork } from '../jobs/prompts/task.ts';
import type { Start } from '../proof/run-commands.ts';
import { agentOf } from '../session/agent.ts';
import { mayWriteAsCode, writesBothHalves } from './halves.ts';
import type { TaskOrder } from './step.ts';

/** The latest attempt of this role that left something, unless its work was accepted. */
function lastUnfinished({ task, role }: TaskOrder, state: GoalState) {
  const { attempts, reopenedAt = 0 } = recordOf(state, task.id);
  const { end } =
    attempts.findLast(({ seq, start, end }) => seq > reopenedAt && start.role === role && end?.patch) ?? {};
  if (!end?.patch || end.outcome === 'passed') return undefined;
  const findings = 'findings' in end ? end.findings : [];
  // What a person has allowed since is no longer held against it.
  const gates = findings
    .filter(({ severity, gate }) => severity === 'block' && !task.allow.includes(gate))
    .map(({ gate }) => gate);
  return { patch: end.patch, cheated: gates.some((gate) => CHEATING.includes(gate)), leaked: gates.includes('leak') };
}

/** A script is written for the worktree that it first found, so it starts afresh unless the config says otherwise. */
function resumes({ session, plan, task, role }: TaskOrder): boolean {
  const byDefault = agentOf(session, role).host === 'command' ? 'fresh' : 'resume';
  return (plan.config.retry ?? byDefault) === 'resume' && (role === 'tester' || task.lanes.length === 0);
}

/** What an agent is told of earlier work, and the tree that it starts from if it goes on from that. */
export async function earlierWorkFor(
  order: TaskOrder,
  state: GoalState,
  start: Start,
  proof: Proof | undefined,
): Promise<{ earlier: EarlierWork; resumedTree?: string }> {
  const { session, task, role, tip } = order;
  const { git, objects } = session.project;
  const old = state.sync && recordOf(state, task.id).replay?.patch;
  const landed = old ? inert(`${await objects.get(old)}`) : undefined;
  const last = lastUnfinished(order, state);
  if (!last || last.leaked) return { earlier: { landed } };

  const patch = await objects.get(last.patch);
  const parts = await patchesByPath(git, patch);
  const own = [...parts.keys()].filter((path) => !proof?.files.includes(path));
  const shown = (paths: readonly string[]) =>
    last.patch === old ? undefined : inert(paths.map((path) => `${parts.get(path)}`).join(''));
  if (own.length === 0 || last.cheated || !resumes(order)) return { earlier: { landed, shown: shown(own) } };

  const writesCode = role === 'builder' || writesBothHalves(order);
  const mayWrite = (path: string) =>
    (role === 'tester' && matches(task.tests, path)) || (writesCode && mayWriteAsCode(order, path));
  const kept = own.filter(mayWrite);
  // A tester's patch has all of its tests, and a builder's goes on top of the frozen ones.
  const base = role === 'tester' ? tip.tree : start.tree;
  const { tree, conflicts } = await replayPatch(git, base, patch, session.pool.scratchFile(), (path) =>
    kept.includes(path),
  );
  const resumedWithout = own.filter((path) => !kept.includes(path) || conflicts.includes(path));
  return { earlier: { landed, resumedWithout, shown: shown(resumedWithout) }, resumedTree: tree };
}
