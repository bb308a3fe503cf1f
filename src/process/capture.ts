import { createHash } from 'node:crypto';
import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';

const KEPT_BYTES = 32 << 20;
const TAIL_BYTES = 256 << 10;

/** Holds the start and the end of a stream of any size, and the hash of all of it. */
export class Capture {
  truncated = false;
  private readonly hash = createHash('sha256');
  private readonly start: Buffer[] = [];
  private end = Buffer.alloc(0);
  private size = 0;
  private readonly log?: number;

  constructor(logFile?: string) {
    if (logFile === undefined) return;
    mkdirSync(dirname(logFile), { recursive: true });
    this.log = openSync(logFile, 'a', 0o600);
  }

  add(chunk: Buffer): void {
    this.hash.update(chunk);
    this.truncated = this.size >= KEPT_BYTES;
    this.size += chunk.length;
    if (this.truncated) this.end = Buffer.concat([this.end, chunk]).subarray(-TAIL_BYTES);
    else this.keep(chunk);
  }

  finish(): { text: string; sha256: string } {
    if (this.truncated) this.keep(Buffer.concat([Buffer.from(`\n[cut: ${this.size} bytes in all]\n`), this.end]));
    if (this.log !== undefined) closeSync(this.log);
    return { text: Buffer.concat(this.start).toString(), sha256: this.hash.digest('hex') };
  }

  private keep(chunk: Buffer): void {
    this.start.push(chunk);
    try {
      if (this.log !== undefined) writeSync(this.log, chunk);
    } catch {
      // The log is a convenience. A full disk will surface where it matters, in the ledger.
    }
  }
}
