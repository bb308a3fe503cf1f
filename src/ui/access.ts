import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { sha256 } from '../core/hash.ts';
import { parseJson } from '../core/text.ts';
import { writeWhole } from '../process/files.ts';

const KEPT_MS = 24 * 3600_000;
const TICKET_MS = 60_000;

const kept = z.object({
  version: z.literal(1),
  port: z.number().int().min(1).max(65_535),
  tokens: z.array(z.object({ hash: z.string(), at: z.number() })),
});

const mint = (): string => randomBytes(24).toString('base64url');

/**
 * Who may ask. The token is new at each start, and is stored nowhere. The hashes of the last day's are, so that a page
 * outlives a restart. An agent could add to those, so they only ever read.
 */
export class Access {
  readonly token = mint();
  readonly lastPort?: number;
  private readonly earlier: z.infer<typeof kept>['tokens'];
  private readonly file: string;
  private ticket?: { value: string; until: number };

  constructor(stateDir: string) {
    this.file = join(stateDir, 'ui.json');
    const { data } = kept.safeParse(parseJson(existsSync(this.file) ? readFileSync(this.file, 'utf8') : ''));
    this.lastPort = data?.port;
    this.earlier = (data?.tokens ?? []).filter(({ at }) => Date.now() - at < KEPT_MS).slice(-20);
  }

  remember(port: number): void {
    writeWhole(
      this.file,
      JSON.stringify({ version: 1, port, tokens: [...this.earlier, { hash: sha256(this.token), at: Date.now() }] }),
    );
  }

  /** Hashes are compared, so that the time taken says nothing of the token. */
  standingOf(token: string): 'current' | 'earlier' | undefined {
    const hash = sha256(token);
    if (hash === sha256(this.token)) return 'current';
    return this.earlier.some((one) => one.hash === hash) ? 'earlier' : undefined;
  }

  /** Stands in for the token on a browser's command line, which any process can read. It works once. */
  issueTicket(): string {
    this.ticket = { value: mint(), until: Date.now() + TICKET_MS };
    return this.ticket.value;
  }

  redeem(value: string): boolean {
    const fits =
      this.ticket !== undefined && sha256(value) === sha256(this.ticket.value) && Date.now() < this.ticket.until;
    if (fits) this.ticket = undefined;
    return fits;
  }
}
