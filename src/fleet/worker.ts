import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { basename } from 'node:path';
import { Worker as Thread } from 'node:worker_threads';
import { asset } from '../assets.ts';
import { Fault, messageOf, Stop } from '../core/stop.ts';
import { head } from '../core/text.ts';
import { HOSTS } from '../hosts/registry.ts';
import { isOneOf } from '../patterns/choices.ts';
import { type Env, which } from '../process/env.ts';
import { refusedToAttempts } from '../project/person.ts';
import type { Watcher } from '../project/progress.ts';
import type { Project } from '../project/project.ts';
import { clearAbandoned } from '../session/cleanup.ts';
import type { Instruction, JobReport, ThreadOptions } from './job-thread.ts';
import { secretsOf } from './secrets.ts';
import { type Fleet, joinFleet, SUITES } from './temporal.ts';
import type { Receipt, Ticket } from './ticket.ts';

const BEAT_MS = 500;

export interface WorkerOptions {
  name: string;
  hosts: string[];
  /** How many jobs it takes at once from each queue. */
  jobs: number;
}

/** The hosts whose program is here. Those that the config itself spells out need none. */
export const hostsHere = (env: Env): string[] =>
  Object.keys(HOSTS).filter((host) => isOneOf(host, ['command', 'acp', 'api']) || which(host, env));

/** The one activity. It beats while the job thread works, and passes a cancellation on to it. */
function activityOf({ sdk }: Fleet, jobThread: Thread, { emit }: Watcher, done: () => void) {
  const waiting = new Map<string, (report: JobReport) => void>();
  const tell = (instruction: Instruction) => jobThread.postMessage(instruction);
  jobThread.on('message', (report: JobReport) => waiting.get(report.id)?.(report));

  jobThread.on('exit', () => {
    for (const [id, answer] of waiting) answer({ id, failure: 'the worker has crashed' });
  });

  return async (ticket: Ticket): Promise<Receipt> => {
    const context = sdk.activity.Context.current();
    const [id, subject] = [randomUUID(), basename(ticket.refs).slice(0, ticket.kind.length + 9)];
    const beating = setInterval(() => context.heartbeat(), BEAT_MS);
    context.cancellationSignal.addEventListener('abort', () => tell({ cancel: id }));
    emit({ type: 'doing', subject, what: 'running' });
    tell({ id, ticket, tries: context.info.attempt });
    const report = await new Promise<JobReport>((resolve) => waiting.set(id, resolve));
    waiting.delete(id);
    clearInterval(beating);
    if ('receipt' in report) {
      emit({ type: 'passed', subject, what: 'handed in', findings: [] });
      done();
      return report.receipt;
    }
    const failure = context.cancellationSignal.aborted ? 'was called off' : `failed: ${head(report.failure, 500)}`;
    emit({ type: 'setback', subject, reason: failure });
    throw sdk.activity.ApplicationFailure.retryable(failure);
  };
}

/** Serves jobs until it is stopped, and returns how many it did. It has no ledger, and decides nothing. */
export async function serve(
  project: Project,
  { name, hosts, jobs }: WorkerOptions,
  watcher: Watcher,
): Promise<number | Stop> {
  const { git, env, root } = project;
  const fleet = refusedToAttempts(project, 'start a worker') ?? (await joinFleet(git, env));
  if (fleet instanceof Stop) return fleet;
  const { sdk, connection, namespace, options } = fleet;
  await clearAbandoned(project);
  const secrets = await secretsOf(project, env, options.address ?? '');
  const jobThread = new Thread(asset('job-thread.cjs'), {
    workerData: { dir: root, worker: name, secrets } satisfies ThreadOptions,
  });
  const ended = once(jobThread, 'exit');
  let served = 0;
  const activities = { job: activityOf(fleet, jobThread, watcher, () => served++) };
  const queues = await Promise.all(
    [SUITES, ...hosts].map((host) =>
      sdk.worker.Worker.create({
        connection,
        namespace,
        activities,
        identity: name,
        taskQueue: fleet.queueOf(host),
        maxConcurrentActivityTaskExecutions: jobs,
        // A frozen worker takes a job into each poll that it has open.
        maxConcurrentActivityTaskPolls: 1,
        maxHeartbeatThrottleInterval: 2 * BEAT_MS,
      }),
    ),
  );
  watcher.emit({
    type: 'note',
    text: `${name} serves ${hosts.join(', ')} and test runs, ${jobs} of each at once. Stop it with Ctrl-C.`,
  });
  const stopped = Promise.race([ended, watcher.signal.aborted || once(watcher.signal, 'abort')]);
  try {
    await Promise.all(queues.map((queue) => queue.runUntil(stopped)));
  } catch (error) {
    for (const queue of queues) if (queue.getState() === 'RUNNING') queue.shutdown();
    throw new Fault(`The worker can't go on: ${messageOf(error)}`, 'Its jobs go to other workers. Start it again.');
  } finally {
    jobThread.postMessage({ quit: true } satisfies Instruction);
    await Promise.allSettled([ended, connection.close()]);
  }
  return served;
}
