import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Fault } from '../core/stop.ts';
import type { Repository } from '../git/git.ts';
import { namesIn, syncToDisk } from '../process/files.ts';
import { GENESIS, type Head } from './chain.ts';
import { apart } from './store.ts';

const REF = 'refs/pawl/ledger';

/**
 * The ledger's head, kept a second time in git. A chain can't show that its newest rows were dropped; this can.
 *
 * The ref moves before the rows are committed. A note of that intent covers the gap, so that a crash inside it is
 * told apart from a dropped row. Each step is on the disk before the next begins, so a power cut is such a crash too.
 */
export class Anchor {
  private readonly intents: string;

  constructor(
    private readonly repository: Repository,
    stateDir: string,
  ) {
    this.intents = join(stateDir, 'appending');
  }

  head(): Head {
    const text = this.repository.git.runSync(['cat-file', '--batch'], `${REF}\n`);
    if (text instanceof Fault) throw text;
    const [, seq, hash] = /^pawl ledger 1 (\d+) (\w+)$/m.exec(text) ?? [];
    return hash === undefined ? GENESIS : { seq: Number(seq), hash };
  }

  /** Why the ledger can't end at `head`, if it can't. */
  breach(head: Head): string | undefined {
    const anchored = this.head();
    if (anchored.hash === head.hash || existsSync(this.intent(head, anchored))) return undefined;
    return anchored === GENESIS ? `its head in git, ${REF}, is gone` : apart(head, anchored, 'git');
  }

  drop(): void {
    const dropped = this.repository.git.runSync(['update-ref', '-d', REF]);
    if (dropped instanceof Fault) throw dropped;
  }

  /** The caller must hold the ledger's write lock, and call the result once its rows are committed. */
  move(from: Head, to: Head): () => void {
    const { git, commonDir } = this.repository;
    const stale = namesIn(this.intents);
    mkdirSync(this.intents, { recursive: true });
    writeFileSync(this.intent(from, to), '');
    syncToDisk(this.intents);
    const blob = git.runSync(['hash-object', '-w', '--stdin'], `pawl ledger 1 ${to.seq} ${to.hash}\n`);
    if (blob instanceof Fault) throw blob;
    const objects = join(commonDir, 'objects', blob.slice(0, 2));
    syncToDisk(join(objects, blob.slice(2)), objects);
    // Only the holder of the write lock moves this ref, so a lock file on it was left by a killed process.
    rmSync(join(commonDir, `${REF}.lock`), { force: true });
    const moved = git.with(['-c', 'core.fsync=reference'], {}).runSync(['update-ref', REF, blob]);
    if (moved instanceof Fault) throw moved;
    // git before 2.36 syncs no ref, and none syncs the folder that it renames one in.
    syncToDisk(join(commonDir, REF), dirname(join(commonDir, REF)), join(commonDir, 'reftable'));
    for (const path of stale.map((name) => join(this.intents, name))) {
      if (path !== this.intent(from, to)) rmSync(path, { force: true });
    }
    return () => rmSync(this.intent(from, to), { force: true });
  }

  private intent(from: Head, to: Head): string {
    return join(this.intents, `${from.hash}-${to.hash}`);
  }
}
