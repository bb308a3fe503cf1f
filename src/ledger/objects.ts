import { sha256 } from '../core/hash.ts';
import { Fault } from '../core/stop.ts';
import type { ObjectStore } from './store.ts';

/** Content that is named by its SHA-256. */
export class Objects {
  constructor(private readonly shelf: ObjectStore) {}

  /** Storing the right content again mends a damaged copy. */
  put(content: string | Buffer): string {
    const hash = sha256(content);
    const stored = this.raw(hash);
    if (stored === undefined || sha256(stored) !== hash) this.shelf.write(hash, Buffer.from(content));
    return hash;
  }

  /** What is stored under a name, unchecked. */
  raw(hash: string): Buffer | undefined {
    return /^[0-9a-f]{64}$/.test(hash) ? this.shelf.read(hash) : undefined;
  }

  damage(hash: string): string | undefined {
    const stored = this.raw(hash);
    if (stored === undefined) return `object ${hash} is missing`;
    return sha256(stored) === hash ? undefined : `object ${hash} no longer hashes to its name`;
  }

  get(hash: string): Buffer {
    const stored = this.raw(hash);
    if (stored !== undefined && sha256(stored) === hash) return stored;
    throw new Fault(`In pawl's state, ${this.damage(hash)}.`, 'Run `pawl verify` to see the extent of the damage.');
  }
}
