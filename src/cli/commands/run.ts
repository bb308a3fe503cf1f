import { Stop } from '../../core/stop.ts';
import type { Outputs } from '../../outputs/registry.ts';
import type { GoalPhase, Status } from '../../outputs/status.ts';
import { personAtTerminal } from '../../project/person.ts';
import type { Project } from '../../project/project.ts';
import { missingRemote } from '../../usecases/deliver/push.ts';
import { type RunOptions, runGoal } from '../../usecases/run/run.ts';
import { statusOf } from '../../usecases/status/status.ts';
import { beginSync, type SyncOptions } from '../../usecases/sync/begin.ts';
import { type Answer, type CliContext, EXIT, type Reply } from '../context.ts';
import { changingGoal } from '../open.ts';
import { renderStop } from '../render/findings.ts';
import { renderStatus } from '../render/status.ts';
import { paragraphs } from '../render/style.ts';
import { say } from '../say.ts';
import { watching } from '../watch.ts';

const EXITS: Partial<Record<GoalPhase, number>> = { done: 0, refused: EXIT.refused, broken: EXIT.broken };

/** Asks a person who is at the terminal about each task that wants something. Returns whether they allowed any. */
async function offerToAllow(context: CliContext, project: Project, { goal, tasks }: Status): Promise<boolean> {
  const isAttended = process.stdin.isTTY === true && process.stdout.isTTY === true && !context.json && !project.env.CI;
  const person = personAtTerminal(project, isAttended, `pawl allow ${goal}`);
  if (person instanceof Stop || process.exitCode) return false;
  const [{ askToAllow }, { allow }] = await Promise.all([
    import('./allow.ts'),
    import('../../usecases/approve/allow.ts'),
  ]);
  for (const { id } of tasks.filter(({ widening }) => widening)) {
    const widening = await askToAllow(context, project, goal, id);
    const allowed = widening instanceof Stop ? undefined : await allow(project, goal, id, person, widening);
    if (allowed instanceof Stop) say(context, renderStop(allowed));
    else if (allowed) return true;
  }
  return false;
}

export async function runToEnd(
  context: CliContext,
  project: Project,
  goal: string,
  options: RunOptions,
): Promise<Answer<Outputs['run']>> {
  const stop = await watching(context, (watcher) => runGoal(project, goal, options, watcher));
  const status = await statusOf(project, goal);
  if (!stop && (await offerToAllow(context, project, status))) return runToEnd(context, project, goal, options);
  const holds =
    (status.state === 'watching' || status.state === 'ready') &&
    status.landed === status.total &&
    status.monitors.every(({ reason }) => reason === undefined);
  const isSynced = options.sync && !status.sync && status.state !== 'refused' && status.state !== 'unapproved';
  if (!stop)
    return {
      exit: holds || isSynced ? 0 : (EXITS[status.state] ?? EXIT.person),
      json: status,
      text: `\n${renderStatus(status)}`,
    };
  const state = stop.kind === 'broken' ? 'broken' : stop.kind === 'person' ? 'waiting' : status.state;
  return {
    exit: EXIT[stop.kind],
    json: { ...status, state, reason: stop.message, fix: stop.fix },
    text: renderStop(stop),
  };
}

/** Runs a goal. With `pr`, one that is done then gets its pull request. */
export async function runAndDeliver(
  context: CliContext,
  project: Project,
  goal: string,
  options: RunOptions & { pr?: boolean },
): Reply<'run'> {
  const ran = await runToEnd(context, project, goal, options);
  if (!options.pr) return ran;
  if (ran.json.state !== 'done' || process.exitCode)
    return { ...ran, text: paragraphs(ran.text, 'No pull request was opened, since the goal is not done.') };
  const { pushAndOpen } = await import('./pull-request.ts');
  const delivered = await pushAndOpen(context, project, goal);
  if (!(delivered instanceof Stop))
    return {
      ...ran,
      json: { ...ran.json, pullRequest: delivered.json.url },
      text: paragraphs(ran.text, delivered.text),
    };
  const json = { ...ran.json, reason: delivered.message, fix: delivered.fix };
  return { exit: EXIT[delivered.kind], json, text: paragraphs(ran.text, renderStop(delivered)) };
}

export async function run(
  context: CliContext,
  named: string | undefined,
  options: Omit<RunOptions, 'fleet'> & { fleet?: boolean; pr?: boolean },
): Reply<'run'> {
  const lacking = options.fleet && (await import('../../fleet/temporal.ts')).lackingPackages();
  if (lacking) return lacking;
  const fleet = options.fleet ? (await import('../../fleet/coordinator.ts')).coordinate : undefined;
  return changingGoal(
    context,
    named,
    async (project, goal) =>
      (options.pr && (await missingRemote(project))) || runAndDeliver(context, project, goal, { ...options, fleet }),
  );
}

export const sync = (context: CliContext, named: string | undefined, options: SyncOptions): Reply<'sync'> =>
  changingGoal(context, named, (project, goal) =>
    runToEnd(context, project, goal, { sync: (session, plan) => beginSync(session, plan, options) }),
  );
