import { situationOf } from '../../project/authority.ts';
import { withGoal } from '../../project/open.ts';
import { resume as resumed } from '../../usecases/status/resume.ts';
import { agentStats } from '../../usecases/status/stats.ts';
import { statusOf } from '../../usecases/status/status.ts';
import type { Reply } from '../context.ts';
import { askerAt, type CliContext } from '../context.ts';
import { renderStats, renderStatus } from '../render/status.ts';
import { paragraphs } from '../render/style.ts';

export const status = (context: CliContext, named?: string, options: { stats?: boolean } = {}): Reply<'status'> =>
  withGoal(context, named, async (project, goal) => {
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
