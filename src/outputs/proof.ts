import * as z from 'zod';
import { flag, number, text, texts } from './parts.ts';

const flaw = z.object({ part: z.enum(['chain', 'pin', 'evidence', 'signature', 'branch']), message: text, fix: text });

export const verification = z.object({
  ok: flag,
  events: number,
  pins: number,
  commits: number,
  problems: z.array(flaw),
});

export const commitProof = z.object({
  commit: text,
  subject: text,
  status: z
    .enum(['proven', 'unproven', 'refused'])
    .describe("`unproven` makes no claim. `refused` claims a proof that doesn't hold."),
  reason: text,
  measured: flag
    .optional()
    .describe('Whether a proven commit has the very tree that was measured, and not just the same change.'),
  criteria: number.optional().describe('How many criteria the tasks of a proven commit have.'),
  unprovenCriteria: number.optional().describe('How many of those landed unproven.'),
});

export const reconciled = z.object({
  problems: texts,
  reran: flag,
  signer: text.optional().describe('Set only where the signature was checked.'),
  signed: flag,
});

export type Flaw = z.infer<typeof flaw>;
export type Verification = z.infer<typeof verification>;
export type CommitProof = z.infer<typeof commitProof>;
export type Reconciled = z.infer<typeof reconciled>;
