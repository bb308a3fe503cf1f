import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { sha256 } from '../core/hash.ts';

/** The variable that every process started for `dir` inherits, by which it is found even after `setsid`. */
export const markFor = (dir: string): string => `PAWL_MARK_${sha256(dir).slice(0, 16)}`;

export function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has gone already.
  }
}

function quietly(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/** The processes that there are now, where the system lists them cheaply. */
export const processIds = (): Set<number> =>
  new Set(existsSync('/proc/self/stat') ? readdirSync('/proc').map(Number).filter(Boolean) : []);

function fromProc(dir: string, older: ReadonlySet<number>): number[] {
  const statusOf = (pid: number) => {
    const stat = quietly(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
    const [state, parent, , , terminal] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return stat && state !== 'Z' ? { parent: Number(parent), terminal: terminal !== '0' } : undefined;
  };
  const ancestors = new Set([1]);
  for (let pid = process.pid; pid > 1; pid = statusOf(pid)?.parent ?? 0) ancestors.add(pid);

  const mark = `${markFor(dir)}=`;
  return [...processIds()].filter((pid) => {
    const status = ancestors.has(pid) || older.has(pid) ? undefined : statusOf(pid);
    if (!status) return false;
    if (quietly(() => readFileSync(`/proc/${pid}/environ`, 'latin1')).includes(mark)) return true;
    // A daemon that cleared its environment is an orphan that works in `dir`. A person's shell there has a terminal.
    const orphan = !status.terminal && status.parent !== process.pid && ancestors.has(status.parent);
    return orphan && `${quietly(() => readlinkSync(`/proc/${pid}/cwd`))}/`.startsWith(`${dir}/`);
  });
}

function fromPs(dir: string): number[] {
  const { stdout } = spawnSync('ps', ['-axwwE', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 1 << 28 });
  const lines = (stdout ?? '').split('\n').filter((line) => line.includes(`${markFor(dir)}=`));
  return lines.map((line) => Number.parseInt(line, 10));
}

/** Ends every process that was started for `dir`. It looks again until none is left, since they may be forking. `older` ones were there before. */
export async function reap(dir: string, older: ReadonlySet<number> = new Set()): Promise<void> {
  for (let round = 0; round < 50; round++) {
    const pids = existsSync('/proc/self/stat') ? fromProc(dir, older) : fromPs(dir);
    if (pids.length === 0) return;
    for (const pid of pids) kill(pid);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}
