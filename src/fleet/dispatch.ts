import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { version } from '../../package.json';
import type { Broken } from '../core/outcome.ts';
import { broken, isBroken, RUN_STOPPED } from '../core/outcome.ts';
import type { GoalState } from '../core/state.ts';
import { messageOf } from '../core/stop.ts';
import { fetch, push, remoteRefs } from '../git/remote.ts';
import type { Perform } from '../jobs/registry.ts';
import { JOBS } from '../jobs/registry.ts';
import { obtain } from '../session/remote.ts';
import type { Session } from '../session/session.ts';
import { newKey, type Order, type Result, seal, unseal } from './parcel.ts';
import { type Fleet, SUITES } from './temporal.ts';
import type { Receipt, Ticket } from './ticket.ts';
import type { job } from './workflow.ts';

/** How long Temporal may be away before a job is broken. */
const OUTAGE_MS = 10 * 60_000;
const CANCEL_MS = 5000;
/** How long a job waits before the coordinator looks whether anybody serves its queue. */
const LONELY_MS = 5000;

const rootOf = (error: unknown): unknown => (error instanceof Error && error.cause ? rootOf(error.cause) : error);

/** Has one session's jobs done by workers, each as a workflow of its own. */
export class Dispatcher {
  /** A job's refs are below this, and its workflow has their name. The first grant tells one ledger's from another's. */
  private readonly scope: string;
  private readonly asked = new Set<string>();
  /** Refs of jobs that are over. They go with the next push. */
  private spent: string[] = [];
  private fetchedTip?: string;

  constructor(
    private readonly session: Session,
    private readonly fleet: Fleet,
    private readonly client: Client,
    private readonly ownQueue: string,
    { goal, decisions }: GoalState,
  ) {
    this.scope = `refs/pawl/jobs/${goal}-${decisions[0]?.id.slice(0, 12)}`;
  }

  readonly perform: Perform = async (kind, order, { log } = {}) => {
    const { project, config, emit } = this.session;
    const { git } = project;
    const [base, key, refs] = [await this.base(), newKey(), `${this.scope}/${kind}-${randomUUID()}`];
    const commit = await seal(git, key, { kind, order, config, base } satisfies Order, base, JOBS[kind].needs(order));
    await push(git, { [`${refs}/order`]: commit }, this.spent.splice(0));
    const host = 'agent' in order ? order.agent.host : SUITES;
    const receipt = await this.await(host, {
      kind,
      refs,
      commit,
      key,
      queue: this.fleet.queueOf(host),
      heartbeatMs: config.heartbeat,
    });
    if (isBroken(receipt)) return receipt;

    await fetch(git, receipt.ref);
    const answer = await unseal<Result<typeof kind>>(git, key, receipt.commit);
    this.spent.push(`${refs}/order`, receipt.ref);
    if (log) mkdirSync(dirname(log), { recursive: true });
    if (log) appendFileSync(log, answer.log, { mode: 0o600 });
    for (const text of answer.notes) emit({ type: 'note', text: `On ${answer.worker}: ${text}` });
    if (receipt.tries > 1)
      emit({ type: 'note', text: `A worker was lost, and ${answer.worker} did its job again. That cost no attempt.` });
    return 'result' in answer ? answer.result : broken(`${answer.broken}\n(on the worker ${answer.worker})`);
  };

  /** Ends the jobs that still have refs, a killed coordinator's too, and deletes those. The caller must hold the goal's run lock. */
  async sweep(): Promise<void> {
    const { git } = this.session.project;
    const refs = [...(await remoteRefs(git, `${this.scope}/*`)).keys()];
    const open = new Set(refs.filter((ref) => !this.spent.includes(ref)).map(dirname));
    // One that is over, or was never started, can't be ended.
    const ended = Promise.allSettled([...open].map((id) => this.client.workflow.getHandle(id).terminate()));
    await Promise.race([ended, setTimeout(CANCEL_MS, undefined, { ref: false })]);
    this.spent = [];
    await push(git, {}, refs);
  }

  private async base(): Promise<string> {
    const { project, goal } = this.session;
    const tip = (await project.ledger.state(goal)).tips.at(-1) ?? '';
    if (tip !== this.fetchedTip) await obtain(project, goal, tip);
    this.fetchedTip = tip;
    return tip;
  }

  private async await(host: string, ticket: Ticket): Promise<Receipt | Broken> {
    const { signal } = this.session;
    const over = new AbortController();
    const stopped = signal.aborted ? undefined : once(signal, 'abort', { signal: over.signal }).catch(() => {});
    setTimeout(LONELY_MS, undefined, { signal: over.signal })
      .then(() => this.lookForWorkers(host))
      .catch(() => {});
    const running = this.run(ticket);
    const receipt = await Promise.race([running, stopped]).finally(() => over.abort());
    if (receipt && !Array.isArray(receipt)) return receipt;
    const cancelled = this.client.workflow
      .getHandle(ticket.refs)
      .cancel()
      .then(() => running);
    await Promise.race([cancelled.catch(() => {}), setTimeout(CANCEL_MS, undefined, { ref: false })]);
    return broken(RUN_STOPPED);
  }

  /** Starting is safe to repeat, so this outlasts a server that restarts, even one that forgets. */
  private async run(ticket: Ticket): Promise<Receipt | Broken> {
    const { WorkflowExecutionAlreadyStartedError: Started, WorkflowFailedError: Failed } = this.fleet.sdk.client;
    const { workflow } = this.client;
    const { signal, watching, emit } = this.session;
    for (let reachedAt = Date.now(); !signal.aborted; await setTimeout(1000)) {
      let started = false;
      try {
        await workflow
          .start<typeof job>('job', {
            workflowId: ticket.refs,
            taskQueue: this.ownQueue,
            args: [ticket],
            workflowIdReusePolicy: 'REJECT_DUPLICATE',
          })
          .catch((error) => error instanceof Started || Promise.reject(error));
        started = true;
        return await workflow.getHandle<typeof job>(ticket.refs).result();
      } catch (error) {
        if (error instanceof Failed) return broken(`No worker saw the job through: ${messageOf(rootOf(error))}`);
        if (started) reachedAt = Date.now();
        if (!watching && Date.now() - reachedAt > OUTAGE_MS)
          return broken(`Temporal can't be used: ${messageOf(error)}`);
        emit({ type: 'note', text: 'Temporal does not answer. The run waits for it.' });
      }
    }
    return broken(RUN_STOPPED);
  }

  private async lookForWorkers(host: string): Promise<void> {
    if (this.asked.has(host)) return;
    this.asked.add(host);
    const { namespace, queueOf } = this.fleet;
    const ACTIVITIES = 2;
    const { pollers } = await this.client.workflowService.describeTaskQueue({
      namespace,
      taskQueue: { name: queueOf(host) },
      taskQueueType: ACTIVITIES,
    });
    const what = host === SUITES ? 'this remote' : `the host ${host}`;
    if (pollers.length === 0)
      this.session.emit({
        type: 'note',
        text: `No worker of pawl ${version} serves ${what} yet. In a clone, start one: pawl worker`,
      });
  }
}
