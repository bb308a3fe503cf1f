// What the hooks must know of a claim, and of a live run, in plain files: they have no time to open the ledger.
// These only steer an agent early. The gates judge the tree whatever is written here.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface ClaimFile {
  lease: string;
  goal: string;
  /** Null for a loop. */
  task: string | null;
  worktree: string;
  /** The checkout that it was claimed from. */
  home: string;
  /** The root of the repository that it writes, and the commit that the worktree began as. */
  repository: string;
  start: string;
  expires: number;
  /** A regular expression of the paths that may be written, and the same in words. */
  writable: string;
  told: string;
  /** The one chat that holds it. */
  chat?: string;
  /** The tree that the chat was last sent back to work on. */
  judged?: string;
}

function readAll(dir: string, end: string): string[] {
  try {
    return (existsSync(dir) ? readdirSync(dir) : []).flatMap((name) =>
      name.endsWith(end) ? readFileSync(join(dir, name), 'utf8') : [],
    );
  } catch {
    return [];
  }
}

export function readClaimFiles(stateDir: string, now: number): ClaimFile[] {
  return readAll(join(stateDir, 'holdings'), '.json')
    .map((text): ClaimFile => JSON.parse(text))
    .filter(({ expires }) => expires > now);
}

export function writeClaimFile(stateDir: string, holding: ClaimFile): void {
  const file = join(stateDir, 'holdings', `${holding.lease}.json`);
  mkdirSync(join(stateDir, 'holdings'), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(holding));
  renameSync(`${file}.${process.pid}`, file);
}

export const removeClaimFile = (stateDir: string, lease: string): void =>
  rmSync(join(stateDir, 'holdings', `${lease}.json`), { force: true });

/** A process's id and when it began, since ids are used again. Nothing for one that has ended. */
function identityOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0) && `${pid}`;
    const fields = readFileSync(`/proc/${pid}/stat`, 'latin1').replace(/.*\) /s, '').split(' ');
    return fields[0] === 'Z' ? undefined : `${pid} ${fields[19]}`;
  } catch {
    return undefined;
  }
}

/** Says that this process is running a goal, until the result is called or the process ends. */
export function announceRun(stateDir: string, goal: string): () => void {
  const file = join(stateDir, 'locks', `${goal}.pid`);
  mkdirSync(join(stateDir, 'locks'), { recursive: true });
  writeFileSync(file, identityOf(process.pid) ?? '');
  return () => rmSync(file, { force: true });
}

export const isRunLive = (stateDir: string): boolean =>
  readAll(join(stateDir, 'locks'), '.pid').some((text) => identityOf(Number.parseInt(text, 10)) === text);
