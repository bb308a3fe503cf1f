// What pawl found of one criterion. It is stored in the ledger and the evidence, and published in `status`.
import * as z from 'zod';

export const criterionProofSchema = z.object({
  id: z.string().describe('Its number in the task, from "1".'),
  text: z.string(),
  status: z
    .enum(['proven', 'unproven', 'unmet', 'pending'])
    .describe('`unproven` could not be shown either way. `unmet` refused the work. `pending` has not been measured.'),
  tests: z.array(z.string()).describe("The names of its tests, or an example's commands."),
  reason: z.string().optional().describe('What was measured, or why it could not be.'),
  review: z.string().optional().describe("The reviewer's answer for it."),
});

export type CriterionProof = z.infer<typeof criterionProofSchema>;

export const unprovenAmong = (criteria: readonly CriterionProof[] = []): number =>
  criteria.filter(({ status }) => status === 'unproven').length;
