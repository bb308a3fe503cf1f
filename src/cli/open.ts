import { Stop } from '../core/stop.ts';
import { withGoal } from '../project/open.ts';
import type { Project } from '../project/project.ts';
import { nextPacket } from '../usecases/status/next.ts';
import { askerAt, type CliContext } from './context.ts';

/** Leaves the answer to `next` ready, which is most often what is asked after a goal has changed. */
export async function readyNext(context: CliContext, project: Project, goal: string): Promise<void> {
  await nextPacket(project, goal, askerAt(context), true);
}

export function changingGoal<T>(
  context: CliContext,
  named: string | undefined,
  work: (project: Project, goal: string) => Promise<T | Stop>,
): Promise<T | Stop> {
  return withGoal(context, named, async (project, goal) => {
    const reply = await work(project, goal);
    if (!(reply instanceof Stop)) await readyNext(context, project, goal);
    return reply;
  });
}
