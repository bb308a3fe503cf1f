// What a stopped task asks to be allowed, and whether a task may be allowed a thing at all.

import { ALLOWABLE } from '../../core/finding.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { packageNames, splitList } from '../../core/plan/lists.ts';
import type { Task } from '../../core/plan/task.ts';
import { standingOf } from '../../core/standing.ts';
import { type GoalState, recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { inert, suggest } from '../../core/text.ts';
import { allowCommand, isPlanPath, type Widening } from '../../core/widening.ts';
import { tidyPattern, within } from '../../patterns/globs.ts';
import { pinnedTask } from '../../project/authority.ts';
import type { Project } from '../../project/project.ts';
import { some } from '../../prose/phrases.ts';

export interface OpenTask {
  plan: PinnedPlan;
  task: Task;
  state: GoalState;
}

export async function openTaskOf(project: Project, goal: string, id: string): Promise<OpenTask | Stop> {
  const found = await pinnedTask(project, goal, id);
  if (found instanceof Stop) return found;
  const { plan, task, state } = found;
  if (task.kind === 'manual')
    return new Stop(
      'input',
      `${task.id} is for a person to do.`,
      `Once it is done: pawl confirm ${plan.goal} ${task.id}`,
    );
  if (task.kind === 'monitor')
    return new Stop(
      'input',
      `${task.id} is a monitor, which writes nothing.`,
      `Change its check, then: pawl approve ${goal}`,
    );
  if (recordOf(state, task.id).landed)
    return new Stop(
      'input',
      `${task.id} has landed, so there is nothing to allow it.`,
      `To ask for more: pawl say ${goal} "<request>"`,
    );
  return { plan, task, state };
}

/** What a stopped task wants, and why. */
export async function wideningAskedFor(
  project: Project,
  goal: string,
  id: string,
): Promise<{ widening: Widening; reason: string } | Stop> {
  const target = await openTaskOf(project, goal, id);
  if (target instanceof Stop) return target;
  const standing = standingOf(target.plan, target.state, target.task);
  if (standing.is === 'waiting' && standing.widening) return { widening: standing.widening, reason: standing.reason };
  return new Stop(
    'input',
    `${id} has asked for nothing.`,
    'Name what to allow it, with --file, --package, --gate or --attempts.',
  );
}

export function faultIn({ plan, task }: OpenTask, widening: Widening): Stop | undefined {
  const { files, packages, widenScope } = widening;
  for (const file of files) {
    const path = tidyPattern(file);
    if (!path || isPlanPath(path) || inert(file) !== file || /\n/.test(file) || splitList(file).join() !== file)
      return new Stop(
        'input',
        `${JSON.stringify(file)} is no path that a task may write.`,
        "Write one path or glob for each --file, from the repository's root, and outside .pawl and .git.",
      );
    if (!widenScope && !within(plan.intake.scope, path))
      return new Stop(
        'refused',
        `Nothing was allowed: ${path} is outside the goal's scope (${some(plan.intake.scope)}).`,
        `To widen the scope by it too: ${allowCommand(plan.goal, task.id, { ...widening, widenScope: true })}`,
      );
  }
  const fixed = widening.gates.find((gate) => !ALLOWABLE.includes(gate));
  if (fixed) return new Stop('input', `${fixed} is the proof itself, and can't be waived.`, suggest(fixed, ALLOWABLE));
  const odd = packages.find((name) => /\s/.test(name) || packageNames(name).length !== 1);
  return odd === undefined
    ? undefined
    : new Stop('input', `${JSON.stringify(odd)} is no package's name.`, 'Write one name for each --package.');
}

/** Whether a task still waits for just this. `offer` tells one wait from a later one for the same thing. */
export function isOnOffer({ plan, state, task }: OpenTask, widening: Widening): boolean {
  const standing = standingOf(plan, state, task);
  const command = (one: Widening) => allowCommand(plan.goal, task.id, one);
  const isSame = standing.is === 'waiting' && standing.widening && command(standing.widening) === command(widening);
  return isSame === true && [undefined, standing.widening?.offer].includes(widening.offer);
}
