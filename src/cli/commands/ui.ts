import { Stop } from '../../core/stop.ts';
import { openProject } from '../../project/project.ts';
import type { CliContext } from '../context.ts';
import { type DashboardOptions, openDashboard, serveUntilStopped } from '../dashboard.ts';

export async function ui(context: CliContext, options: DashboardOptions): Promise<Stop | undefined> {
  const project = openProject(context.dir, context.env);
  const dashboard = project instanceof Stop ? project : await openDashboard(context, project, options);
  return dashboard instanceof Stop ? dashboard : serveUntilStopped(dashboard);
}
