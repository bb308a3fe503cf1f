// Watches how much memory a command's processes hold together. A limit of the kernel's would need a cgroup, which an
// ordinary user rarely has, or would count address space, of which Node, Go and Java reserve gigabytes that they never use.

import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { quietly } from './files.ts';
import { HAS_PROC, processIds, wasStartedFor } from './reap.ts';

/** A program can fill about 100 MB in this time. Without /proc each look starts a process, so those are rarer. */
const EVERY_MS = HAS_PROC ? 50 : 250;

/** A look costs a few milliseconds. What is only measured sets a cap that has plenty to spare. */
const UNCAPPED_EVERY_MS = 250;

/** Shell that has Linux end this command first, should the machine run out of memory between two looks. */
export const FIRST_TO_GO = '{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null;';

const sum = (kilobytes: RegExpMatchArray[]): number =>
  kilobytes.reduce((total, [, amount]) => total + Number(amount) * 1024, 0);

/** Mapped files are left out, since the kernel can take their pages back. */
const heldBy = (pid: number): number =>
  sum([
    ...quietly(() => readFileSync(`/proc/${pid}/status`, 'latin1')).matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm),
  ]);

function meterFor(dir: string, group: number, older: ReadonlySet<number>): () => Promise<number> {
  if (!HAS_PROC)
    return async () => {
      const { stdout } = await promisify(execFile)('ps', ['-axo', 'pgid=,rss=']).catch(() => ({ stdout: '' }));
      return sum([...stdout.matchAll(new RegExp(`^ *${group} +(\\d+)`, 'gm'))]);
    };
  const [isMarked, ours] = [wasStartedFor(dir), new Set<number>()];
  const isOurs = (pid: number) => ours.has(pid) || (!older.has(pid) && isMarked(pid) && ours.add(pid));
  return async () => [...processIds()].filter(isOurs).reduce((total, pid) => total + heldBy(pid), 0);
}

/** Tells `onSample` the bytes that the processes started for `dir` hold, until the returned timer is cleared. */
export function watchMemory(
  dir: string,
  group: number,
  older: ReadonlySet<number>,
  isCapped: boolean,
  onSample: (bytes: number) => void,
): NodeJS.Timeout {
  const measure = meterFor(dir, group, older);
  return setInterval(() => measure().then(onSample), isCapped ? EVERY_MS : UNCAPPED_EVERY_MS);
}
