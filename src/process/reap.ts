import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { sha256 } from '../core/hash.ts';
import { quietly } from './files.ts';

export const HAS_PROC = existsSync('/proc/self/stat');

/** The variable that every process started for `dir` inherits, by which it is found even after `setsid`. */
export const markFor = (dir: string): string => `PAWL_MARK_${sha256(dir).slice(0, 16)}`;

/** A second mark, which outlasts a cleared environment: a limit on file locks. Linux passes that on, and never enforces it. */
const lockLimitFor = (dir: string): number => 2 ** 40 + Number.parseInt(sha256(dir).slice(0, 10), 16);

/** Shell that sets it. The flag is `-w` in dash and `-x` in bash. */
export const markingLimit = (dir: string): string =>
  `{ ulimit -S -w ${lockLimitFor(dir)} || ulimit -S -x ${lockLimitFor(dir)}; } 2>/dev/null;`;

export function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has gone already.
  }
}

/** The processes that there are now, where the system lists them cheaply. */
export const processIds = (): Set<number> => new Set(HAS_PROC ? readdirSync('/proc').map(Number).filter(Boolean) : []);

function statusOf(pid: number): { parent: number; isAlive: boolean } {
  const stat = quietly(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  const [state, parent = 0] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { parent: Number(parent), isAlive: stat !== '' && state !== 'Z' };
}

/** Only the marks count. A process that merely works in `dir`, such as a person's editor, is not pawl's to end. */
export function wasStartedFor(dir: string): (pid: number) => boolean {
  const marks = Object.entries({ environ: `${markFor(dir)}=`, limits: ` ${lockLimitFor(dir)} ` });
  return (pid) =>
    marks.some(([file, mark]) => quietly(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')).includes(mark));
}

function fromProc(dir: string, older: ReadonlySet<number>): number[] {
  const ancestors = new Set([1]);
  for (let pid = process.pid; pid > 1; pid = statusOf(pid).parent) ancestors.add(pid);
  const isMarked = wasStartedFor(dir);
  return [...processIds()].filter(
    (pid) => !ancestors.has(pid) && !older.has(pid) && isMarked(pid) && statusOf(pid).isAlive,
  );
}

function fromPs(dir: string): number[] {
  const { stdout } = spawnSync('ps', ['-axwwE', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 1 << 28 });
  const lines = (stdout ?? '').split('\n').filter((line) => line.includes(`${markFor(dir)}=`));
  return lines.map((line) => Number.parseInt(line, 10));
}

/** Ends every process that was started for `dir`. It looks again until none is left, since they may be forking. `older` ones were there before. */
export async function reap(dir: string, older: ReadonlySet<number> = new Set()): Promise<void> {
  for (let round = 0; round < 50; round++) {
    const pids = HAS_PROC ? fromProc(dir, older) : fromPs(dir);
    if (pids.length === 0) return;
    for (const pid of pids) kill(pid);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}
