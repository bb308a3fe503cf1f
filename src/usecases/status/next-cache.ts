// The last answer to `next`, good for as long as every file behind it is untouched and no cadence has come round.
// Only `next` reads it. Whatever claims, runs or lands folds the ledger itself, so an edit here grants nothing.

import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { version } from '../../../package.json';
import { sha256 } from '../../core/hash.ts';
import { homeOf, locate } from '../../git/locate.ts';
import type { Packet } from '../../outputs/status.ts';
import type { Asker } from '../../project/caller.ts';

interface Kept {
  packet: Packet;
  expires?: number;
  /** Its goal was the only one, and so is meant where none is named. */
  only: boolean;
  /** The agents that hold a lease, and so get another answer. */
  holders: string[];
  stamps: Record<string, string>;
}

/** File times are coarse, so two writes in a row could look like one. SQLite counts its own in its header. */
function stampOf(path: string): string {
  if (!existsSync(path)) return '';
  const stat = statSync(path, { bigint: true });
  const counter = Buffer.alloc(4);
  if (path.endsWith('.db')) {
    const file = openSync(path, 'r');
    readSync(file, counter, 0, 4, 24);
    closeSync(file);
  }
  return `${stat.ino} ${stat.size} ${stat.ctimeNs} ${counter.toString('hex')}`;
}

export const stampsOf = (paths: readonly string[]): Record<string, string> =>
  Object.fromEntries(paths.map((path) => [path, stampOf(path)]));

function fileFor({ agent, dirs }: Asker, goal: string | undefined): string | undefined {
  const [here, ...others] = dirs.map(locate);
  const own = others.filter((place) => (place?.linked || place?.claim) && place.root !== here?.root);
  const home = homeOf(dirs[0] ?? '');
  return (
    home && join(home.commonDir, 'pawl/cache', sha256(JSON.stringify([version, goal, agent, here, own])).slice(0, 24))
  );
}

export function keepPacket(asker: Asker, kept: Kept): void {
  const text = JSON.stringify(kept);
  try {
    for (const goal of kept.only ? [kept.packet.goal, undefined] : [kept.packet.goal]) {
      const file = fileFor(asker, goal);
      if (!file) return;
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(`${file}.${process.pid}`, `${sha256(text)}\n${text}`);
      renameSync(`${file}.${process.pid}`, file);
    }
  } catch {
    // With no cache the answer is the same, only slower.
  }
}

function read(asker: Asker, goal: string | undefined): Kept | undefined {
  try {
    const [sum, text = ''] = readFileSync(fileFor(asker, goal) ?? '', 'utf8').split('\n');
    const kept: Kept = JSON.parse(text);
    const fresh =
      Date.now() < (kept.expires ?? Infinity) &&
      Object.entries(kept.stamps).every(([path, stamp]) => stampOf(path) === stamp);
    return sum === sha256(text) && fresh ? kept : undefined;
  } catch {
    return undefined;
  }
}

export function keptPacket(asker: Asker, goal: string | undefined): Packet | undefined {
  const anyone = read({ ...asker, agent: undefined }, goal);
  return (anyone && !anyone.holders.includes(asker.agent ?? '') ? anyone : read(asker, goal))?.packet;
}
