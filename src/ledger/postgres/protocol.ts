import type { MessagePort } from 'node:worker_threads';

/** How long a connection that has worked is tried again, which covers a restart or a failover. */
export const PATIENCE_MS = 120_000;
export const QUERY_MS = 60_000;

export interface Setup {
  /** The path of the `pg` package. */
  driver: string;
  url: string;
  port: MessagePort;
  answered: Int32Array;
}

export interface Question {
  sql: string;
  values?: unknown[];
  /** The locks that a new connection must take before it does anything. */
  held: string[];
  /** It is not worth a new connection. */
  once?: boolean;
}

export type Outcome = { rows: unknown[] } | { error: string; code?: string };

/** The number of the lock whose name is a statement's first value. */
export const KEY = 'hashtextextended($1, 0)';
