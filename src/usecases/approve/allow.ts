// Widens one task and pins that. It starts from the pinned text, so that no other edit on disk is approved along with it.

import { statSync } from 'node:fs';
import type { Allowed } from '../../core/events.ts';
import { grantText, pinOf } from '../../core/grant.ts';
import { charterOf, differing, isStory, only } from '../../core/plan/paths.ts';
import { type Plan, parsePlan } from '../../core/plan/plan.ts';
import { termsOf } from '../../core/standing.ts';
import { type GoalState, recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { isEmpty, type Widening } from '../../core/widening.ts';
import { writeWhole } from '../../process/files.ts';
import { storePin } from '../../project/authority.ts';
import type { Person } from '../../project/person.ts';
import type { Project } from '../../project/project.ts';
import { faultIn, isOnOffer, type OpenTask, openTaskOf } from './requested-widening.ts';
import { editsOnDisk, widened } from './widened-plan.ts';

/** A goal's scope and a story's packages are among the terms of other tasks too. What those wait for is still to be decided. */
function termsKept({ plan, task }: OpenTask, wider: Plan, state: GoalState): Allowed['termsKept'] {
  return plan.tasks.flatMap((other) => {
    const { attempts, landed } = recordOf(state, other.id);
    const same = other !== task && attempts.length > 0 && !landed && wider.tasks.find(({ id }) => id === other.id);
    const [from, to] = same ? [termsOf(plan, other), termsOf(wider, same)] : [];
    return from && to && from !== to ? { task: other.id, from, to } : [];
  });
}

/** Returns the task's id, and the files of the plan that changed. A button gives `onlyIfOffered`, since it may be stale or pressed twice. */
export async function allow(
  project: Project,
  goal: string,
  id: string,
  { by, sign }: Person,
  widening: Widening,
  { onlyIfOffered = false } = {},
): Promise<{ task: string; changed: string[] } | Stop> {
  const target = await openTaskOf(project, goal, id);
  if (target instanceof Stop) return target;
  const fault = faultIn(target, widening);
  if (fault) return fault;
  if (onlyIfOffered && !isOnOffer(target, widening))
    return new Stop(
      'refused',
      `Nothing was allowed: ${target.task.id} is not waiting for that now.`,
      'Reload the page.',
    );
  const { plan, task, state } = target;
  const [decision, gated] = [state.decisions.at(-1)?.id, state.gated];
  const files = widened(plan.files, target, widening);
  const changed = differing(plan.files, files);
  const startsAfresh = !isEmpty({ ...widening, attempts: undefined });
  // It may be waiting for what another task's decision has already written into the plan.
  const last = recordOf(state, task.id).attempts.at(-1);
  const isStillOwed = startsAfresh && last?.terms !== undefined && last.terms !== last.start.terms;
  if (changed.length === 0 && !isStillOwed) return { task: task.id, changed };
  const valid = parsePlan(goal, files);
  if (valid instanceof Stop) return valid;
  const edits = editsOnDisk(project, target, widening);
  if (edits instanceof Stop) return edits;

  const { mode } = plan;
  const pinned = mode === 'review' ? files : charterOf(files);
  const signature = sign?.(grantText(goal, mode, pinOf(pinned), decision));
  if (signature instanceof Stop) return signature;
  const isCurrent = await project.ledger.transact(goal, async (now, append) => {
    if (now.decisions.at(-1)?.id !== decision || now.gated?.hash !== gated?.hash) return false;
    const stories = mode === 'autonomy' ? await storePin(project, only(files, isStory)) : undefined;
    // A follow-up that waited for approval still does.
    const waiting = now.proposed === 'follow-up' ? [{ type: 'followup.proposed', goal } as const] : [];
    const allowed = {
      task: task.id,
      startsAfresh,
      termsKept: termsKept(target, valid, now),
    };
    append(
      { type: 'grant.made', goal, mode, by, signature, pin: await storePin(project, pinned), stories, allowed },
      ...waiting,
    );
    return true;
  });
  if (!isCurrent)
    return new Stop(
      'refused',
      'Nothing was allowed: the approval changed meanwhile.',
      `See how it stands: pawl status ${goal}`,
    );
  for (const [path, bytes] of edits) writeWhole(path, bytes, statSync(path).mode);
  return { task: task.id, changed };
}
