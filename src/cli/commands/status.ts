import { situationOf } from '../../engine/authority.ts';
import { resume as resumed } from '../../engine/resume.ts';
import { agentStats } from '../../engine/stats.ts';
import { statusOf } from '../../engine/status.ts';
import type { Reply } from '../door.ts';
import { askerAt, type Door } from '../door.ts';
import { withGoal } from '../open.ts';
import { renderStats, renderStatus } from '../render/status.ts';
import { paragraphs } from '../render/style.ts';

export const status = (door: Door, named?: string, options: { stats?: boolean } = {}): Reply<'status'> =>
  withGoal(door, named, (project, goal) => {
    const json = statusOf(project, goal);
    const stats = options.stats ? agentStats(situationOf(project, goal).state) : undefined;
    return { json: { ...json, stats }, text: paragraphs(renderStatus(json), stats && renderStats(stats)) };
  });

export const resume = (door: Door, named: string | undefined, { agent }: { agent?: string }): Reply<'resume'> =>
  withGoal(door, named, (project, goal) => {
    const json = resumed(project, goal, askerAt(door, agent));
    return { json, text: json.prompt, verbatim: true };
  });
