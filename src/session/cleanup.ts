// Frees only what can be made again or that nothing reads. The ledger and its objects are never touched.

import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isName } from '../core/plan/paths.ts';
import { findFiles, namesIn, removeTree } from '../process/files.ts';
import { readClaimFiles, removeClaimFile } from '../project/claim-files.ts';
import type { Project } from '../project/project.ts';
import { logDir } from '../project/project.ts';
import { claimsDir } from '../workspace/claimed.ts';
import { sweep } from '../workspace/pool.ts';
import { runLock } from './session.ts';

export interface Garbage {
  kind: 'worktree' | 'claim' | 'logs' | 'cache' | 'draft';
  path: string;
  bytes: number;
}

type Found = Omit<Garbage, 'bytes'>;

/** A worktree whose lease has ended may hold work that its agent wants back. */
export const KEPT_MS = 7 * 864e5;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error instanceof Error && 'code' in error && error.code === 'EPERM';
  }
}

const endsInDeadPid = (name: string): boolean => {
  const pid = /[-.](\d+)(\.tmp)?$/.exec(name)?.[1];
  return pid !== undefined && !isAlive(Number(pid));
};

const within = (dir: string, kind: Garbage['kind'], keep: (name: string) => boolean): Found[] =>
  namesIn(dir)
    .filter(keep)
    .map((name) => ({ kind, path: join(dir, name) }));

const touchedAt = (path: string): number => lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;

/** The workspaces of commands that were killed. Each is named for its process, and a run's for its goal. */
const abandoned = ({ cacheDir }: Project): Found[] =>
  within(cacheDir, 'worktree', (name) => name.startsWith('.') && endsInDeadPid(name));

function endedClaims({ ledger, clock, cacheDir, stateDir }: Project, ms: number): Found[] {
  const now = clock.now();
  const leases = ledger.goalNames().flatMap((goal) => [...ledger.state(goal).leases.values()]);
  const held = new Set(
    [...leases.filter(({ expires }) => expires > now - ms), ...readClaimFiles(stateDir, now)].map(({ lease }) => lease),
  );
  const claims = claimsDir(cacheDir);
  return within(claims, 'claim', (name) => !held.has(name) && now - touchedAt(join(claims, name)) >= ms);
}

/** The logs of a task that has not landed are how a person finds out why, so they stay. */
function oldLogs(project: Project, goal: string, ms: number): Found[] {
  const { tasks } = project.ledger.state(goal);
  const dir = logDir(project, goal, '');
  const isOld = (name: string) =>
    [name, ...findFiles(join(dir, name), ['**']).map((file) => join(name, file))].every(
      (path) => project.clock.now() - touchedAt(join(dir, path)) >= ms,
    );
  return within(dir, 'logs', (name) => (!tasks.has(name) || tasks.get(name)?.landed !== undefined) && isOld(name));
}

function sizeOf(path: string): number {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  return stat?.isDirectory()
    ? namesIn(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0)
    : (stat?.size ?? 0);
}

async function remove({ stateDir }: Project, { kind, path }: Found): Promise<void> {
  if (kind === 'worktree') await sweep(path);
  else removeTree(path);
  if (kind === 'claim') removeClaimFile(stateDir, basename(path));
}

/** What every run and worker clears up as it starts. */
export async function clearAbandoned(project: Project): Promise<void> {
  const drafts = findFiles(project.stateDir, ['**/*.tmp'])
    .filter(endsInDeadPid)
    .map((file): Found => ({ kind: 'draft', path: join(project.stateDir, file) }));
  for (const found of [...abandoned(project), ...drafts]) await remove(project, found);
}

export async function clearEndedClaims(project: Project): Promise<void> {
  for (const found of endedClaims(project, KEPT_MS)) await remove(project, found);
}

/** Frees what is older than `ms`, and the worktrees of whatever was killed. A goal that is running is left alone. */
export async function collect(project: Project, ms: number, dry: boolean): Promise<Garbage[]> {
  const { cacheDir, stateDir, store, clock } = project;
  const freed: Garbage[] = [];
  const free = async (all: Found[]) => {
    for (const found of all) {
      freed.push({ ...found, bytes: sizeOf(found.path) });
      if (!dry) await remove(project, found);
    }
  };
  const answers = join(stateDir, 'cache');
  await free([
    ...abandoned(project),
    ...endedClaims(project, ms),
    ...within(answers, 'cache', (name) => clock.now() - touchedAt(join(answers, name)) >= ms),
  ]);
  for (const goal of new Set([...namesIn(cacheDir), ...namesIn(join(stateDir, 'logs'))].filter(isName))) {
    const release = store.lock(runLock(goal), 0);
    if (release)
      await free([...within(cacheDir, 'worktree', (name) => name === goal), ...oldLogs(project, goal, ms)]).finally(
        release,
      );
  }
  return freed;
}
