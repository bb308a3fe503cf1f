import { resolve } from 'node:path';
import { Stop } from '../../core/stop.ts';
import { describeCommits } from '../../git/history.ts';
import type { Outputs } from '../../outputs/registry.ts';
import type { Project } from '../../project/project.ts';
import { demo as runDemo, sampleProject } from '../../usecases/demo/demo.ts';
import { DEMO_GOAL, DEMO_REQUEST } from '../../usecases/demo/sample.ts';
import { statusOf } from '../../usecases/status/status.ts';
import { type Answer, type CliContext, EXIT, type Reply } from '../context.ts';
import type { DashboardOptions } from '../dashboard.ts';
import { renderPlan } from '../render/plan.ts';
import { renderStatus } from '../render/status.ts';
import { bold, indent, lines, paragraphs } from '../render/style.ts';
import { say } from '../say.ts';
import { watching } from '../watch.ts';

const INTRODUCTION = `The agent in this demo is scripted: no model, no key. It cheats twice, and says "Done" every time.
Everything else is real: git, the tests, the gates and the ledger.

${bold(`$ pawl do "${DEMO_REQUEST}"`)}
`;

const WATCHABLE_MS = 2000;

export async function demo(
  context: CliContext,
  options: DashboardOptions & { ui?: boolean; sample?: string },
): Promise<Answer<Outputs['demo']> | Stop | undefined> {
  if (options.sample !== undefined) return writeSample(context, options.sample);
  const sample = await sampleProject(context.env, options.ui ? WATCHABLE_MS : 0);
  if (sample instanceof Stop) return sample;
  if (!options.ui) return show(context, sample);
  const { openDashboard, serveUntilStopped } = await import('../dashboard.ts');
  const dashboard = await openDashboard(context, sample, options);
  if (dashboard instanceof Stop) return dashboard;
  const shown = await show(context, sample);
  if (shown instanceof Stop || process.exitCode) {
    dashboard.close();
    return shown;
  }
  say(context, `${shown.text}\nThe dashboard is still at ${dashboard.url}`);
  return serveUntilStopped(dashboard);
}

/** Only makes the sample project, for a person to take through each step themselves. */
async function writeSample({ dir, env }: CliContext, folder: string): Reply<'demo'> {
  const project = await sampleProject(env, 0, resolve(dir, folder));
  if (project instanceof Stop) return project;
  const text = lines(
    `Made a sample project in ${folder}. Its agent is scripted, and needs no key.`,
    `In there, try:  pawl do "${DEMO_REQUEST}" --goal ${DEMO_GOAL}`,
  );
  return { json: { ...(await statusOf(project, DEMO_GOAL)), repository: project.root, scripted: true }, text };
}

async function show(context: CliContext, sample: Project): Reply<'demo'> {
  say(context, INTRODUCTION);
  const project = await watching(context, (watcher) =>
    runDemo(sample, watcher, (proposal) =>
      say(context, `${renderPlan(proposal)}\n\nHere you would approve. The demo approves its own sample.\n`),
    ),
  );
  if (project instanceof Stop) return project;
  const status = await statusOf(project, DEMO_GOAL);
  const commits = await describeCommits(project.git, `main..${status.branch}`);
  const text = paragraphs(
    `\n${renderStatus(status)}`,
    lines(bold(`$ git log --stat main..${status.branch}`), indent(commits.replaceAll('\n\n\n', '\n'))),
    `Look around in ${project.root}, or start in your own repository with:  pawl init`,
  );
  return {
    exit: status.state === 'done' ? 0 : EXIT.broken,
    json: { ...status, repository: project.root, scripted: true },
    text,
  };
}
