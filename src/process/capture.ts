import { createHash } from 'node:crypto';
import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { whereSecretMayBegin, withoutSecrets } from '../core/secrets.ts';

const KEPT_BYTES = 32 << 20;
const TAIL_BYTES = 256 << 10;

/** Holds the start and the end of a stream of any size, less its secrets, and the hash of all of it. */
export class Capture {
  truncated = false;
  private readonly hash = createHash('sha256');
  private readonly decoder = new StringDecoder();
  private readonly kept: string[] = [];
  /** What may be the start of a secret that the next chunk completes. */
  private heldBack = '';
  private end = Buffer.alloc(0);
  private size = 0;
  private readonly log?: number;

  constructor(
    private readonly secrets: readonly string[] = [],
    logFile?: string,
  ) {
    if (logFile === undefined) return;
    mkdirSync(dirname(logFile), { recursive: true });
    this.log = openSync(logFile, 'a', 0o600);
  }

  add(chunk: Buffer): void {
    this.hash.update(chunk);
    this.truncated = this.size >= KEPT_BYTES;
    this.size += chunk.length;
    if (this.truncated) this.end = Buffer.concat([this.end, chunk]).subarray(-TAIL_BYTES);
    else {
      const text = this.heldBack + this.decoder.write(chunk);
      const cut = whereSecretMayBegin(text, this.secrets);
      this.heldBack = text.slice(cut);
      this.keep(text.slice(0, cut));
    }
  }

  finish(): { text: string; sha256: string } {
    this.keep(this.truncated ? `\n[cut: ${this.size} bytes in all]\n${this.end}` : this.heldBack + this.decoder.end());
    if (this.log !== undefined) closeSync(this.log);
    return { text: this.kept.join(''), sha256: this.hash.digest('hex') };
  }

  private keep(printed: string): void {
    const text = withoutSecrets(printed, this.secrets);
    this.kept.push(text);
    try {
      if (this.log !== undefined) writeSync(this.log, text);
    } catch {
      // The log is a convenience. A full disk will surface where it matters, in the ledger.
    }
  }
}
