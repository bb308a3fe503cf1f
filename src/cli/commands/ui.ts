import { Stop } from '../../core/stop.ts';
import { openProject } from '../../engine/project.ts';
import { type DashboardOptions, openDashboard, serveUntilStopped } from '../dashboard.ts';
import type { Door } from '../door.ts';

export async function ui(door: Door, options: DashboardOptions): Promise<Stop | undefined> {
  const project = openProject(door.dir, door.env);
  const dashboard = project instanceof Stop ? project : await openDashboard(door, project, options);
  return dashboard instanceof Stop ? dashboard : serveUntilStopped(dashboard);
}
