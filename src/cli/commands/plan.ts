import { Stop } from '../../core/stop.ts';
import type { Outputs } from '../../outputs/registry.ts';
import { withGoal, withProject } from '../../project/open.ts';
import type { Project } from '../../project/project.ts';
import { alreadyApproved, planJson, propose } from '../../usecases/approve/approval.ts';
import type { Answer, CliContext, Reply } from '../context.ts';
import { renderPlan } from '../render/plan.ts';
import { lines, paragraphs } from '../render/style.ts';

export async function shown(project: Project, goal: string): Promise<Answer<Outputs['plan-show']> | Stop> {
  const proposal = await propose(project, goal);
  if (proposal instanceof Stop) return proposal;
  const { authority, code, changed } = proposal;
  const inForce = authority.holds && changed.length === 0;
  const next = inForce
    ? `This plan is in force, under ${authority.plan.mode}. To run it:  pawl run ${goal}`
    : lines(
        !authority.holds && authority.why !== 'never approved' && authority.reason,
        alreadyApproved(proposal, 'autonomy') &&
          `To have the planner's gate pin the stories:  pawl plan revise ${goal}`,
        `To approve it:  pawl approve ${goal} ${code}`,
        project.env.CLAUDECODE && `Or the user types just this line in the chat:  approve ${goal} ${code}`,
      );
  return { json: planJson(proposal), text: paragraphs(renderPlan(proposal), next) };
}

export const show = (context: CliContext, goal?: string): Reply<'plan-show'> => withGoal(context, goal, shown);

export const create = (context: CliContext, goal: string, request: string): Reply<'plan-new'> =>
  withProject(context, async (project) => {
    const [{ newPlan }, { watching }] = await Promise.all([import('../../planning/planner.ts'), import('../watch.ts')]);
    return (
      (await watching(context, (watcher) => newPlan(project, goal, { words: request }, watcher))) ??
      (await shown(project, goal))
    );
  });

export const revise = (context: CliContext, named?: string, request?: string): Reply<'plan-revise'> =>
  withGoal(context, named, async (project, goal) => {
    const [{ revisePlan }, { watching }] = await Promise.all([
      import('../../planning/planner.ts'),
      import('../watch.ts'),
    ]);
    return (
      (await watching(context, (watcher) => revisePlan(project, goal, request, watcher))) ??
      (await shown(project, goal))
    );
  });
