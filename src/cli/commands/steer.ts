import { Stop } from '../../core/stop.ts';
import { knownGoals } from '../../project/authority.ts';
import { personAtTerminal } from '../../project/person.ts';
import { confirmTask } from '../../usecases/steer/confirm.ts';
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
    const said = await leave(project, goal, second ?? ((await knownGoals(project)).includes(first) ? '' : first), {
      task,
    });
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

export const confirm = (context: CliContext, first: string, second: string | undefined): Reply<'confirm'> =>
  changingGoal(context, second === undefined ? undefined : first, async (project, goal) => {
    const id = second ?? first;
    const person = personAtTerminal(project, process.stdin.isTTY === true, `pawl confirm ${goal} ${id}`, 'confirmed');
    const task = person instanceof Stop ? person : await confirmTask(project, goal, id, person);
    if (task instanceof Stop) return task;
    return { json: { goal, task: task.id }, text: `${task.id} is confirmed as done. To go on:  pawl run ${goal}` };
  });
