import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Stop } from '../core/stop.ts';
import type { Outputs } from '../outputs/registry.ts';
import { withGoal } from '../project/open.ts';
import { personAtTerminal } from '../project/person.ts';
import { openProject, type Project } from '../project/project.ts';
import { type Dashboard, serveDashboard } from '../ui/server.ts';
import type { CliContext } from './context.ts';
import { lines, paint } from './render/style.ts';

export interface DashboardOptions {
  port?: number;
  open?: boolean;
}

const READ_ONLY = new Stop(
  'person',
  'This dashboard is read-only: no person started it at a terminal.',
  'To decide here, run `pawl ui` in a terminal of your own.',
);

/** Its progress goes to the dashboard's terminal, where Ctrl-C stops both. */
async function runFromPage(context: CliContext, { root }: Project, named: string): Promise<Stop | undefined> {
  const [{ runGoal }, { watching }] = await Promise.all([import('../usecases/run/run.ts'), import('./watch.ts')]);
  return withGoal({ ...context, dir: root }, named, (project, goal) =>
    watching(context, (watcher) => runGoal(project, goal, {}, watcher)),
  );
}

/** Starts the dashboard and prints its link. It can decide only if that link goes to a person's terminal and nowhere else. */
export async function openDashboard(
  context: CliContext,
  project: Project,
  { port, open }: DashboardOptions,
): Promise<Dashboard | Stop> {
  const { json, env } = context;
  const atTerminal = personAtTerminal(project, process.stdin.isTTY && process.stdout.isTTY, 'pawl ui');
  const readOnly = atTerminal instanceof Stop;
  const dashboard = await serveDashboard(project, readOnly ? READ_ONLY : atTerminal, port, (goal) =>
    runFromPage(context, project, goal),
  );
  if (dashboard instanceof Stop) return dashboard;
  const text = lines(`The dashboard is at ${dashboard.url}`, readOnly && READ_ONLY.message, 'Stop it with Ctrl-C.');
  process.stdout.write(
    `${json ? JSON.stringify({ url: dashboard.url, readOnly } satisfies Outputs['ui']) : paint(text, process.stdout)}\n`,
  );
  const opener =
    process.platform === 'darwin' ? 'open' : (env.DISPLAY || env.WAYLAND_DISPLAY || env.WSL_DISTRO_NAME) && 'xdg-open';
  if (open !== false && !readOnly && opener)
    spawn(opener, [dashboard.ticketUrl()], { stdio: 'ignore', detached: true })
      .on('error', () => {})
      .unref();
  return dashboard;
}

export async function serveUntilStopped(dashboard: Dashboard): Promise<undefined> {
  await Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
  dashboard.close();
}

export async function ui(context: CliContext, options: DashboardOptions): Promise<Stop | undefined> {
  const project = openProject(context.dir, context.env);
  const dashboard = project instanceof Stop ? project : await openDashboard(context, project, options);
  return dashboard instanceof Stop ? dashboard : serveUntilStopped(dashboard);
}
