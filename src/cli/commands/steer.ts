import { Stop } from '../../core/stop.ts';
import { knownGoals } from '../../project/authority.ts';
import { say as leave, setPaused } from '../../usecases/steer/inbox.ts';
import type { CliContext, Reply } from '../context.ts';
import { changingGoal } from '../open.ts';

export const say = (
  context: CliContext,
  first: string,
  second: string | undefined,
  { task }: { task?: string },
): Reply<'say'> =>
  changingGoal(context, second === undefined ? undefined : first, async (project, goal) => {
    const said = await leave(project, goal, second ?? ((await knownGoals(project)).includes(first) ? '' : first), task);
    if (said instanceof Stop) return said;
    const reader = said.task ? `the next attempt at ${said.task}` : 'the next attempt, or the planner';
    return {
      json: { goal, task: said.task ?? null },
      text: `It will go to ${reader}. If no run is watching:  pawl run ${goal}`,
    };
  });

export const pause = (context: CliContext, named: string | undefined, paused: boolean): Reply<'pause'> =>
  changingGoal(context, named, async (project, goal) => {
    const changed = await setPaused(project, goal, paused);
    if (changed instanceof Stop) return changed;
    const text = paused
      ? `${goal} is paused. Attempts under way will finish, and no other will start.`
      : `${goal} is not paused.`;
    return { json: { goal, paused, changed }, text };
  });
