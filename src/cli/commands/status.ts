import { Stop } from '../../core/stop.ts';
import { head } from '../../core/text.ts';
import { knownGoals, situationOf } from '../../project/authority.ts';
import { withGoal, withProject } from '../../project/open.ts';
import { chooseGoal } from '../../project/plan-files.ts';
import type { Project } from '../../project/project.ts';
import { resume as resumed } from '../../usecases/status/resume.ts';
import { agentStats } from '../../usecases/status/stats.ts';
import { statusOf } from '../../usecases/status/status.ts';
import { askerAt, type CliContext, type Reply } from '../context.ts';
import { renderStats, renderStatus } from '../render/status.ts';
import { columns, paragraphs } from '../render/style.ts';

async function eachInALine(project: Project, names: readonly string[]): Reply<'status'> {
  const all = await Promise.all(names.map((name) => statusOf(project, name)));
  const goals = all.map(({ goal, title, state, reason, merged, landed, total }) => ({
    goal,
    title,
    state,
    reason,
    merged,
    landed,
    total,
  }));
  const rows = goals.map(({ goal, title = '', state, merged, landed, total }) => [
    goal,
    state === 'done' && merged ? 'done, merged' : state,
    `${landed} of ${total} landed`,
    head(title, 60),
  ]);
  return { json: { goals }, text: paragraphs(columns(rows), 'For more on one:  pawl status <goal>') };
}

export const status = (context: CliContext, named?: string, options: { stats?: boolean } = {}): Reply<'status'> =>
  withProject(context, async (project) => {
    const known = await knownGoals(project);
    if (named === undefined && known.length > 1 && !options.stats) return eachInALine(project, known);
    const goal = chooseGoal(known, named);
    if (goal instanceof Stop) return goal;
    const json = await statusOf(project, goal);
    const stats = options.stats ? agentStats((await situationOf(project, goal)).state) : undefined;
    return { json: { ...json, stats }, text: paragraphs(renderStatus(json), stats && renderStats(stats)) };
  });

export const resume = (
  context: CliContext,
  named: string | undefined,
  { agent }: { agent?: string },
): Reply<'resume'> =>
  withGoal(context, named, async (project, goal) => {
    const json = await resumed(project, goal, askerAt(context, agent));
    return { json, text: json.prompt, verbatim: true };
  });
