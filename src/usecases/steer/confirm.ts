import { briefOf, type Task } from '../../core/plan/task.ts';
import { recordOf } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { suggest } from '../../core/text.ts';
import { situationOf } from '../../project/authority.ts';
import type { Person } from '../../project/person.ts';
import type { Project } from '../../project/project.ts';

/** Records that a person has done a manual task. The next run lands it, and goes on with what waited for it. */
export async function confirmTask(project: Project, goal: string, id: string, { by }: Person): Promise<Task | Stop> {
  const { state, authority } = await situationOf(project, goal);
  if (!authority.holds) return new Stop('person', authority.reason, authority.fix);
  const manual = authority.plan.tasks.filter((task) => task.kind === 'manual' && !recordOf(state, task.id).landed);
  const task = manual.find((one) => one.id.toLowerCase() === id.toLowerCase());
  if (!task) {
    const fix =
      manual.length > 0
        ? suggest(
            id,
            manual.map((one) => one.id),
          )
        : `See: pawl status ${goal}`;
    return new Stop('input', `${goal} has no manual task "${id}" that is still to do.`, fix);
  }
  await project.ledger.append(goal, { type: 'task.confirmed', goal, task: task.id, brief: briefOf(task), by });
  return task;
}
