// Attempts that were left open by a process that is gone.

import type { Event } from '../core/events.ts';
import { interrupted, passed } from '../core/outcome.ts';
import { type Attempt, type GoalState, recordOf } from '../core/state.ts';
import { livingAttempts } from '../project/liveness.ts';
import type { Project } from '../project/project.ts';

/** A process can die between landing a task and ending its attempt, and that attempt has passed. */
function orphanEnd(state: GoalState, { start: { attempt, task } }: Attempt): Event {
  const { landed } = recordOf(state, task ?? '');
  const verdict = landed ? { ...passed(landed.warnings), patch: landed.patch } : interrupted('pawl was killed.');
  return { type: 'attempt.ended', goal: state.goal, attempt, ...verdict };
}

/** Ends the attempts of processes that were killed, the innermost first. `own` are the locks that the caller has just taken. */
export async function closeOrphanedAttempts(project: Project, goal: string, ...own: string[]): Promise<void> {
  if ((await project.ledger.state(goal)).open.size === 0) return;
  await project.ledger.transact(goal, async (state, append) => {
    const living = await livingAttempts(project, state, own);
    const orphans = [...state.open.values()].filter((attempt) => !living.includes(attempt));
    append(...orphans.reverse().map((attempt) => orphanEnd(state, attempt)));
  });
}
