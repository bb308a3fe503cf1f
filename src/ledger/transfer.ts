// A ledger as JSON Lines: a header with the format and the head, each row, each object, and a last line that counts them.

import * as z from 'zod';
import { sha256 } from '../core/hash.ts';
import { Fault } from '../core/stop.ts';
import { parseJson } from '../core/text.ts';
import { GENESIS, type Head, type Row } from './chain.ts';
import { Fold, type Ledger, Tampered } from './ledger.ts';
import { FORMAT, Newer, type Store } from './store.ts';

const header = z.object({
  pawl: z.literal('ledger'),
  version: z.number(),
  head: z.object({ seq: z.number(), hash: z.string() }),
});
const text = z.string();
const entry = z.union([
  z.object({ seq: z.number(), at: text, goal: text, type: text, data: text, prev: text, hash: text }),
  z.object({ object: text, base64: text }),
  z.object({ end: z.literal(true), objects: z.number() }),
]);

/** Objects go in before the rows that name them, so none that a row needs can be missed by listing them afterwards. */
export async function* exported(ledger: Ledger, store: Store): AsyncGenerator<string> {
  const head = await ledger.head();
  yield JSON.stringify({ pawl: 'ledger', version: FORMAT, head });
  for await (const page of ledger.pages()) for (const row of page) if (row.seq <= head.seq) yield JSON.stringify(row);
  let objects = 0;
  for (const object of await store.objects.hashes()) {
    const content = await store.objects.read(object);
    // One that is damaged must not make the whole backup unreadable. `verify` names it, here and there.
    if (!content || sha256(content) !== object) continue;
    objects++;
    yield JSON.stringify({ object, base64: content.toString('base64') });
  }
  yield JSON.stringify({ end: true, objects });
}

export interface Backup {
  rows: Row[];
  objects: number;
}

/** Checks every line, and hands each object to `keep`. Returns the rows, or what is wrong and where. */
export async function readBackup(
  lines: AsyncIterable<string>,
  keep: (content: Buffer) => Promise<unknown>,
): Promise<Backup | { line: number; message: string }> {
  const [fold, backup]: [Fold, Backup] = [new Fold(), { rows: [], objects: 0 }];
  let [line, ended] = [0, false];
  let head: Head | undefined;
  const take = async (json: unknown): Promise<string | undefined> => {
    if (!head) {
      const { data } = header.safeParse(json);
      if (data && data.version > FORMAT) throw new Newer('The export', data.version);
      head = data?.head;
      return head ? undefined : 'This is not the header of an exported ledger.';
    }
    const { data } = entry.safeParse(json);
    if (!data || ended) return 'This is no line of an exported ledger.';
    if ('seq' in data) {
      fold.take(data);
      backup.rows.push(data);
    } else if ('object' in data) {
      const content = Buffer.from(data.base64, 'base64');
      if (sha256(content) !== data.object) return "This object doesn't match its hash.";
      await keep(content);
      backup.objects++;
    } else if (data.objects !== backup.objects || fold.head.hash !== head.hash)
      return 'Rows or objects before this are missing.';
    ended = 'end' in data;
    return undefined;
  };
  try {
    for await (const written of lines) {
      line++;
      const message = written.trim() === '' ? undefined : await take(parseJson(written.trim()));
      if (message) return { line, message };
    }
  } catch (error) {
    if (error instanceof Tampered || error instanceof SyntaxError)
      return { line, message: `The chain does not hold: ${error.message}.` };
    throw error;
  }
  return ended ? backup : { line, message: 'The file is cut short.' };
}

const has = (rows: readonly Row[], { seq, hash }: Head): boolean => (rows[seq - 1] ?? GENESIS).hash === hash;

/** The store's head, or undefined if its ledger is damaged. */
async function soundHead(ledger: Ledger, { shared }: Store): Promise<Head | undefined> {
  try {
    return await ledger.head();
  } catch (error) {
    // A server that is away is no damage, and nor is a newer format.
    if (error instanceof Tampered || (error instanceof Fault && !(error instanceof Newer) && !shared)) return undefined;
    throw error;
  }
}

/**
 * Makes the store hold `rows`. Where that would lose a row which it has or had, it does nothing unless `replace` is
 * set. What it had is then set aside under that label.
 */
export async function restore(
  ledger: Ledger,
  store: Store,
  rows: readonly Row[],
  { replace, label }: { replace: boolean; label: string },
): Promise<{ added: number; aside?: string } | undefined> {
  const head = await soundHead(ledger, store);
  if (!replace && !has(rows, head ?? (await store.anchor()))) return undefined;
  const kept = head && has(rows, head) ? head : undefined;
  const aside = kept ? undefined : await store.setAside(label);
  const from = kept ?? GENESIS;
  const fresh = rows.slice(from.seq);
  const added = async () => (await store.page(from.seq + 1, 1)).length === 0 && store.append(from, fresh);
  if (fresh.length > 0 && !(await store.exclusively(added)))
    throw new Fault('The ledger was written to during the import.', 'Stop what is running, and import it again.');
  return { added: fresh.length, aside };
}
