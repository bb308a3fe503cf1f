import { resume as resumed } from '../../engine/resume.ts';
import { statusOf } from '../../engine/status.ts';
import { askerAt, type Door } from '../door.ts';
import { withGoal } from '../open.ts';
import { renderStatus } from '../render/status.ts';

export const status = (door: Door, named?: string) =>
  withGoal(door, named, (project, goal) => {
    const json = statusOf(project, goal);
    return { json, text: renderStatus(json) };
  });

export const resume = (door: Door, named: string | undefined, { agent }: { agent?: string }) =>
  withGoal(door, named, (project, goal) => {
    const json = resumed(project, goal, askerAt(door, agent));
    return { json, text: json.prompt };
  });
