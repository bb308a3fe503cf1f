import type { Entry, Event } from '../core/events.ts';
import { canonical, sha256 } from '../core/hash.ts';

/** An entry as it is stored. */
export interface Row {
  seq: number;
  at: string;
  goal: string;
  type: string;
  data: string;
  prev: string;
  hash: string;
}

export interface Head {
  seq: number;
  hash: string;
}

export const GENESIS: Head = { seq: 0, hash: '0'.repeat(64) };

const hashRow = ({ seq, at, goal, type, data, prev }: Omit<Row, 'hash'>): string =>
  sha256(JSON.stringify([seq, at, goal, type, data, prev]));

export function link(after: Head, at: string, { goal, type, ...data }: Event): Row {
  const row = { seq: after.seq + 1, at, goal, type, data: canonical(data), prev: after.hash };
  return { ...row, hash: hashRow(row) };
}

/** Why `row` can't follow `after`, if it can't. */
export function breach(after: Head, row: Row): string | undefined {
  if (row.seq !== after.seq + 1) return `row ${after.seq + 1} is missing`;
  if (hashRow(row) !== row.hash) return `row ${row.seq} was edited, moved or forged: it doesn't match its hash`;
  if (row.prev !== after.hash) return `row ${row.seq} doesn't follow row ${after.seq}: one of them was forged or moved`;
  return undefined;
}

export const entryOf = ({ seq, at, hash, goal, type, data }: Row): Entry => ({
  seq,
  at,
  hash,
  event: Object.assign(JSON.parse(data) ?? {}, { goal, type }),
});
