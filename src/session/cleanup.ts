// Frees only what can be made again or that nothing reads. The ledger and its objects are never touched.

import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isName } from '../core/plan/paths.ts';
import { dropRefs, refsUnder } from '../git/branches.ts';
import { SCRATCH_REFS } from '../git/commits.ts';
import type { Garbage } from '../outputs/upkeep.ts';
import { findFiles, namesIn, removeTree } from '../process/files.ts';
import { readClaimFiles, removeClaimFile } from '../project/claim-files.ts';
import { runLock } from '../project/liveness.ts';
import { logDir, type Project } from '../project/project.ts';
import { buildCachesDir, lockBuildCache } from '../workspace/build-caches.ts';
import { CLAIM_REFS, claimsDir } from '../workspace/claimed.ts';
import { sweep } from '../workspace/pool.ts';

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

async function endedClaims({ ledger, clock, cacheDir, stateDir }: Project, ms: number): Promise<Found[]> {
  const now = clock.now();
  const leases = (await ledger.states()).flatMap((state) => [...state.leases.values()]);
  const live = new Set(
    [...leases.filter(({ expires }) => expires > now - ms), ...readClaimFiles(stateDir, now)].map(({ lease }) => lease),
  );
  const claims = claimsDir(cacheDir);
  return within(claims, 'claim', (name) => !live.has(name) && now - touchedAt(join(claims, name)) >= ms);
}

/** The refs that kept a dead process's commits, or an ended claim's, from being pruned. */
export async function dropAbandonedRefs({ git, ledger }: Project): Promise<void> {
  const refs = [...(await refsUnder(git, [SCRATCH_REFS, CLAIM_REFS])).keys()];
  const leases = (await ledger.states()).flatMap((state) => [...state.leases.values()].map(({ lease }) => lease));
  const isAbandoned = (ref: string) =>
    ref.startsWith(CLAIM_REFS) ? !leases.includes(basename(ref)) : endsInDeadPid(ref);
  await dropRefs(git, refs.filter(isAbandoned));
}

/** The logs of a task that has not landed are how a person finds out why, so they stay. */
async function oldLogs(project: Project, goal: string, ms: number): Promise<Found[]> {
  const { tasks } = await project.ledger.state(goal);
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
  await dropAbandonedRefs(project);
  for (const found of await endedClaims(project, KEPT_MS)) await remove(project, found);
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
    ...(await endedClaims(project, ms)),
    ...within(answers, 'cache', (name) => clock.now() - touchedAt(join(answers, name)) >= ms),
  ]);
  const isUnused = (path: string) => !path.endsWith('.lock') && clock.now() - touchedAt(path) >= ms;
  for (const found of within(buildCachesDir(cacheDir), 'cache', () => true).filter(({ path }) => isUnused(path))) {
    const cache = lockBuildCache(found.path);
    if (cache) await free([found]).finally(cache.release);
  }
  for (const goal of new Set([...namesIn(cacheDir), ...namesIn(join(stateDir, 'logs'))].filter(isName))) {
    const release = await store.lock(runLock(goal), 0);
    if (release)
      await free([
        ...within(cacheDir, 'worktree', (name) => name === goal),
        ...(await oldLogs(project, goal, ms)),
      ]).finally(release);
  }
  if (!dry) await dropAbandonedRefs(project);
  return freed;
}
