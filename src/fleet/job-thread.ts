// Does a worker's jobs, on a thread of its own: copying packages can block one for longer than a heartbeat may wait.

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { hashOf } from '../core/hash.ts';
import { isBroken } from '../core/outcome.ts';
import { Fault, messageOf, Stop } from '../core/stop.ts';
import { tail } from '../core/text.ts';
import { updateRefs } from '../git/branches.ts';
import { fetch, push } from '../git/remote.ts';
import { openPool, temporaryName } from '../jobs/pool.ts';
import { performIn } from '../jobs/registry.ts';
import type { Secrets } from '../jobs/sandbox-policy.ts';
import type { Watcher } from '../project/progress.ts';
import { headOf, openProject, type Project } from '../project/project.ts';
import type { Pool } from '../workspace/pool.ts';
import { type Order, type Result, seal, unseal } from './parcel.ts';
import type { Receipt, Ticket } from './ticket.ts';

export interface ThreadOptions {
  dir: string;
  worker: string;
  secrets: Secrets;
}

export type Instruction = { id: string; ticket: Ticket; tries: number } | { cancel: string } | { quit: true };
export type JobReport = { id: string } & ({ receipt: Receipt } | { failure: string });

const MOST_LOG = 4 << 20;

const { dir, worker, secrets }: ThreadOptions = workerData;
const pools = new Map<string, Promise<Pool | Stop>>();
const running = new Map<string, AbortController>();

/** Workspaces are kept from job to job, for as long as the config is the same, since it decides their packages and their sandbox. */
function poolFor(project: Project, { config }: Order, notes: string[]): Promise<Pool | Stop> {
  const settings = hashOf({ ...config, agents: undefined });
  const open = async () => {
    const installed = await headOf(project);
    const watcher: Watcher = {
      signal: new AbortController().signal,
      emit: (one) => one.type === 'note' && notes.push(one.text),
    };
    return installed instanceof Stop
      ? installed
      : openPool(project, { name: temporaryName('worker'), config, installed, worker, secrets }, watcher);
  };
  const pool = pools.get(settings) ?? open();
  pools.set(settings, pool);
  return pool;
}

async function work(ticket: Ticket, tries: number, signal: AbortSignal): Promise<Receipt> {
  const project = openProject(dir, process.env);
  if (project instanceof Stop) throw new Fault(project.message);
  const { git } = project;
  await fetch(git, `${ticket.refs}/order`);
  const opened = await unseal<Order>(git, ticket.key, ticket.commit);
  const { kind, order, config, base } = opened;
  // With a ref on it, the next fetch brings only what is new. Jobs side by side may race for it.
  await updateRefs(git, [`update refs/pawl/worked ${base}`]).catch(() => {});

  const notes: string[] = [];
  const pool = await poolFor(project, opened, notes);
  if (pool instanceof Stop) throw new Fault(`${pool.message} ${pool.fix}`);
  const log = pool.temporaryFile();
  const done = await performIn(pool, config, signal)(kind, order, { log });
  const output = existsSync(log) ? tail(readFileSync(log, 'utf8'), MOST_LOG) : '';
  rmSync(log, { force: true });
  signal.throwIfAborted();

  const result: Result = {
    worker,
    notes,
    log: output,
    ...(isBroken(done) ? { broken: done.reason } : { result: done }),
  };
  const commit = await seal(git, ticket.key, result, base, 'tree' in done && done.tree ? [done.tree] : []);
  const ref = `${ticket.refs}/result-${commit}`;
  await push(git, { [ref]: commit });
  return { ref, commit, tries };
}

async function obey(instruction: Instruction): Promise<void> {
  if ('cancel' in instruction) return running.get(instruction.cancel)?.abort();
  if ('quit' in instruction) {
    for (const pool of await Promise.allSettled(pools.values()))
      if (pool.status === 'fulfilled' && !(pool.value instanceof Stop)) await pool.value.close();
    return parentPort?.close();
  }
  const { id, ticket, tries } = instruction;
  const cancel = new AbortController();
  running.set(id, cancel);
  const report: JobReport = await work(ticket, tries, cancel.signal).then(
    (receipt) => ({ id, receipt }),
    (error) => ({ id, failure: messageOf(error) }),
  );
  running.delete(id);
  parentPort?.postMessage(report);
}

parentPort?.on('message', obey);
