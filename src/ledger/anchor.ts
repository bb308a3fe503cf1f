import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { updateRefs } from '../git/branches.ts';
import { storeFile } from '../git/edit-trees.ts';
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

  async head(): Promise<Head> {
    const text = `${(await this.repository.git.objects([REF])).get(REF)?.bytes}`;
    const [, seq, hash] = /^pawl ledger 1 (\d+) (\w+)$/m.exec(text) ?? [];
    return hash === undefined ? GENESIS : { seq: Number(seq), hash };
  }

  /** Why the ledger can't end at `head`, if it can't. */
  async breach(head: Head): Promise<string | undefined> {
    const anchored = await this.head();
    if (anchored.hash === head.hash || existsSync(this.intent(head, anchored))) return undefined;
    return anchored === GENESIS ? `its head in git, ${REF}, is gone` : apart(head, anchored, 'git');
  }

  drop(): Promise<void> {
    return updateRefs(this.repository.git, [`delete ${REF}`]);
  }

  /** The caller must hold the ledger's write lock, and call the result once its rows are committed. */
  async move(from: Head, to: Head): Promise<() => void> {
    const { git, commonDir } = this.repository;
    const stale = namesIn(this.intents);
    mkdirSync(this.intents, { recursive: true });
    writeFileSync(this.intent(from, to), `pawl ledger 1 ${to.seq} ${to.hash}\n`);
    syncToDisk(this.intents);
    const blob = await storeFile(git, this.intent(from, to));
    const objects = join(commonDir, 'objects', blob.slice(0, 2));
    syncToDisk(join(objects, blob.slice(2)), objects);
    // Only the holder of the write lock moves this ref, so a lock file on it was left by a killed process.
    rmSync(join(commonDir, `${REF}.lock`), { force: true });
    await updateRefs(git, [`update ${REF} ${blob}`], { durable: true });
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
