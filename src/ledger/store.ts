import { Fault } from '../core/stop.ts';
import type { Head, Row } from './chain.ts';

/** The version of the rows and objects, in either store and in an export. */
export const FORMAT = 1;

/** Rows are read in pages of this many, so that a long ledger is never in memory whole. */
const PAGE = 1000;

/** Content by its hash, unchecked. */
export interface ObjectStore {
  read(hash: string): Promise<Buffer | undefined>;
  write(hash: string, content: Buffer): Promise<void>;
  hashes(): Promise<string[]>;
}

/** Frees a lock. */
export type Release = () => Promise<void> | void;

/** Where a ledger is kept. A store checks no row: the ledger does, as it reads. */
export interface Store {
  /** For messages. It has no password in it. */
  readonly name: string;
  /** Other machines may write to it. */
  readonly shared: boolean;
  readonly objects: ObjectStore;
  /** What to try when it can't be used. */
  readonly remedy: string;
  exists(): boolean;
  /** At most `most` rows, from `from` on. It creates nothing, and throws `Newer` for a format that is. */
  page(from: number, most: number): Promise<Row[]>;
  /** The newest head that it knows of apart from the rows. A chain alone can't show that its newest rows were dropped. */
  anchor(): Promise<Head>;
  /** Why the ledger can't end at `head`, if it can't. */
  breach(head: Head): Promise<string | undefined>;
  /** Keeps other writers waiting. */
  exclusively<T>(work: () => Promise<T>): Promise<T>;
  /** Within `exclusively`. It adds all the rows, or none and returns false if another writer got in after all. */
  append(from: Head, rows: readonly Row[]): Promise<boolean>;
  /** Takes a lock that is freed when this process ends, however it ends. Undefined if it is taken already. */
  lock(name: string, waitMs?: number): Promise<Release | undefined>;
  isLocked(name: string): Promise<boolean>;
  /** Calls `ring` when rows may have been added, until the result is called. */
  watch(ring: () => void): () => void;
  /** Leaves it empty of rows, and returns where the old ones now are. */
  setAside(label: string): Promise<string>;
  /** For a process that was told to stop: a server that is away is no longer waited for. */
  stopWaiting?(): void;
}

export class Newer extends Fault {
  constructor(what: string, format: number) {
    super(`${what} has format ${format}, and this pawl reads up to ${FORMAT}.`, 'Upgrade pawl.');
  }
}

/** The rows from `from` on, a page at a time. */
export async function* pagesOf(store: Store, from: number): AsyncGenerator<Row[]> {
  for (let next: number | undefined = from; next !== undefined; ) {
    const page: Row[] = await store.page(next, PAGE);
    const lastOfFullPage: Row | undefined = page[PAGE - 1];
    next = lastOfFullPage && lastOfFullPage.seq + 1;
    yield page;
  }
}

/** How `head` differs from the one that `keeper` has. */
export function apart(head: Head, kept: Head, keeper: string): string {
  if (kept.seq > head.seq) return `row ${head.seq + 1} is missing: ${keeper} has the head at row ${kept.seq}`;
  if (kept.seq < head.seq) return `row ${kept.seq + 1} is forged: ${keeper} has the head at row ${kept.seq}`;
  return `row ${head.seq} is not the head that ${keeper} has: the chain was rewritten`;
}
