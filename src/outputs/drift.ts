import * as z from 'zod';
import { number, text, texts } from './parts.ts';

const evidence = z
  .object({
    by: z.enum(['symbol', 'overlap', 'test', 'file', 'absence', 'commit', 'rerank', 'run']),
    file: text.optional(),
    line: number.optional(),
    why: text,
    commit: text.optional(),
  })
  .describe('Why a declaration counts as kept, or a part of it does.');

const declaration = z.object({
  id: text,
  source: text,
  line: number,
  text,
  context: texts,
  status: z.enum(['IMPLEMENTED', 'PLANNED_NOT_IMPLEMENTED', 'CLAIMED_NOT_IMPLEMENTED', 'AMBIGUOUS']),
  reason: text,
  evidence: z.array(evidence),
  elsewhere: z.array(evidence).optional(),
  landed: z
    .object({ branch: text, commit: text })
    .optional()
    .describe('Set where pawl has landed it on a branch that this checkout does not have yet.'),
  navigation: texts.describe('The paths that it names. They say where to look, and prove nothing.'),
  action: z
    .union([z.object({ role: z.literal('executor') }), z.object({ role: z.literal('human'), who: text })])
    .nullable(),
});

const plan = z
  .object({
    id: text,
    source: text,
    line: number,
    title: text,
    kind: z.enum(['feature', 'chore']).describe('A `feature` can be shown by a test that fails first.'),
    files: texts,
    tests: texts,
    acceptance: text,
    allow: texts.describe("The gates that the work can't help setting off."),
    redTests: text.optional().describe('With `--prove`: the stored patch of tests that fail today.'),
    hashes: z
      .record(text, text.nullable())
      .describe('The blob hash of each file that it was made from, if there was one.'),
  })
  .describe('The work that would close one declaration.');

export const drift = z.object({
  declarations: z.array(declaration),
  plans: z.array(plan),
  undeclared: z
    .array(z.object({ commit: text, subject: text, files: texts }))
    .optional()
    .describe('With `--since`: the commits that changed source and that nothing declared.'),
  proving: z
    .object({
      settled: number,
      unsettled: z.array(z.object({ source: text, line: number, message: text })),
      usd: number,
    })
    .optional()
    .describe('With `--prove`: how many promises a run settled, why it did not settle the others, and the cost.'),
  rerank: z
    .object({ asked: number, failures: z.array(z.object({ source: text, line: number, message: text })) })
    .optional(),
});

export type Drift = z.infer<typeof drift>;
export type ReportedPromise = z.infer<typeof declaration>;
export type DriftStatus = ReportedPromise['status'];
export type DriftPlan = z.infer<typeof plan>;
export type Evidence = z.infer<typeof evidence>;
