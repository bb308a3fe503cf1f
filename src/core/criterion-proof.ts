// What pawl found of one criterion. It is stored in the ledger and the evidence, and published in `status`.

import * as z from 'zod';

const text = z.string();
const outcome = z.enum(['failed', 'passed', 'did-not-run']).describe('What the tests did.');

const experimentSchema = z.union([
  z.object({ kind: z.literal('mutant'), path: text, old: text, new: text, outcome }),
  z.object({ kind: z.literal('counterexample'), path: text, text, outcome }),
]);

export const criterionProofSchema = z.object({
  id: text.describe('Its number in the task, from "1".'),
  text,
  status: z
    .enum(['proven', 'unproven', 'unmet', 'pending'])
    .describe('`unproven` could not be shown either way. `unmet` refused the work. `pending` has not been measured.'),
  basis: z
    .enum(['example', 'sample', 'mutant'])
    .optional()
    .describe('What proves it. One that an earlier release called proven has none.'),
  tests: z.array(text).describe("The names of its tests, or an example's commands."),
  reason: text.optional().describe('What was measured, or why it could not be.'),
  review: text.optional().describe("The reviewer's answer for it."),
  experiment: experimentSchema.optional().describe('What the reviewer set for it, and what came of that.'),
  quote: text.optional().describe('The words that it rests on, where the reviewer drew it from a text.'),
});

export type CriterionProof = z.infer<typeof criterionProofSchema>;
export type ExperimentOutcome = z.infer<typeof outcome>;
export type ExamExperiment = z.infer<typeof experimentSchema>;

export const unprovenAmong = (criteria: readonly CriterionProof[] = []): number =>
  criteria.filter(({ status }) => status === 'unproven').length;
