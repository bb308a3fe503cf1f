import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../core/hash.ts';
import { Fault } from '../core/stop.ts';
import { writeWhole } from '../process/files.ts';

/** Files named by the SHA-256 of their content. */
export class Objects {
  constructor(private readonly dir: string) {}

  /** Storing the right content again mends a damaged copy. */
  put(content: string | Buffer): string {
    const hash = sha256(content);
    const stored = this.raw(hash);
    if (stored === undefined || sha256(stored) !== hash) writeWhole(join(this.dir, hash), content);
    return hash;
  }

  /** What is stored under a name, unchecked. */
  raw(hash: string): Buffer | undefined {
    try {
      return /^[0-9a-f]{64}$/.test(hash) ? readFileSync(join(this.dir, hash)) : undefined;
    } catch {
      return undefined;
    }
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
