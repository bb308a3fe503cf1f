import * as z from 'zod';
import { number, text } from './parts.ts';

export const diagnosis = z.object({
  name: text,
  status: z.enum(['ok', 'warn', 'fail']),
  message: text,
  fix: text.optional(),
});

export const garbage = z.object({
  kind: z.enum(['worktree', 'claim', 'logs', 'cache', 'draft']),
  path: text,
  bytes: number,
});

export const ledgerImport = z.object({
  store: text,
  events: number,
  added: number,
  objects: number,
  aside: text.optional().describe('Where the ledger that it replaced now is.'),
});

export type Diagnosis = z.infer<typeof diagnosis>;
export type Garbage = z.infer<typeof garbage>;
export type LedgerImport = z.infer<typeof ledgerImport>;
