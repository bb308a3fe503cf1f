import { sha256 } from '../core/hash.ts';
import { Fault } from '../core/stop.ts';
import type { ObjectStore } from './store.ts';

/** Content that is named by its SHA-256. */
export class Objects {
  constructor(private readonly store: ObjectStore) {}

  /** Storing the right content again mends a damaged copy. */
  async put(content: string | Buffer): Promise<string> {
    const hash = sha256(content);
    if (await this.damage(hash)) await this.store.write(hash, Buffer.from(content));
    return hash;
  }

  /** What is stored under a name, unchecked. */
  async raw(hash: string): Promise<Buffer | undefined> {
    return /^[0-9a-f]{64}$/.test(hash) ? this.store.read(hash) : undefined;
  }

  async damage(hash: string): Promise<string | undefined> {
    const stored = await this.raw(hash);
    if (stored === undefined) return `object ${hash} is missing`;
    return sha256(stored) === hash ? undefined : `object ${hash} no longer hashes to its name`;
  }

  async get(hash: string): Promise<Buffer> {
    const stored = await this.raw(hash);
    if (stored !== undefined && sha256(stored) === hash) return stored;
    const damage = await this.damage(hash);
    throw new Fault(`In pawl's state, ${damage}.`, 'Run `pawl verify` to see the extent of the damage.');
  }

  /** A value that pawl itself stored as JSON. The hash vouches that it is the same one, so its type is the caller's to say. */
  async json<Value>(hash: string): Promise<Value> {
    return JSON.parse((await this.get(hash)).toString());
  }
}
