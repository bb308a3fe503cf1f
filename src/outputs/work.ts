import * as z from 'zod';
import { criteria, findings, flag, number, text, texts } from './parts.ts';

export const claim = z.object({
  goal: text,
  task: text,
  lease: text,
  worktree: text,
  expires: text,
  files: texts,
  tests: texts,
  prompt: text,
});

export const release = z.object({
  goal: text,
  task: text,
  released: flag,
  kept: text.optional().describe('Its worktree, where that has work in it and was not removed.'),
});

export const submit = z.object({
  goal: text,
  task: text,
  verdict: z.enum(['passed', 'refused', 'broken', 'asked']),
  findings,
  landed: flag,
  open: flag.describe('The caller still has the task, and may try again.'),
  commit: text.optional(),
  reason: text,
  fix: text,
});

export const loop = z.object({
  name: text,
  outcome: z.enum(['done', 'ceiling', 'stalled', 'asked', 'broken', 'interrupted']),
  iterations: number,
  reason: text,
  findings: findings.readonly(),
  branch: text.optional(),
  commit: text.optional(),
});

export const chatLoop = z.object({ name: text, worktree: text, prompt: text });

export const check = z.object({
  verdict: z.enum(['passed', 'refused', 'broken']),
  findings,
  base: text,
  suite: text.describe('The suite that was run, or why none was.'),
  ran: flag,
  reason: text.optional().describe('Why the tests could not be run to a verdict.'),
  files: number,
  criteria: criteria.optional().describe('Those of the story that `--story` gave, or that the reviewer drew up.'),
  review: text.optional().describe('What the reviewer said of the whole change.'),
  regression: z
    .object({ path: text, text })
    .optional()
    .describe("The reviewer's test that passes on the base, and fails on the change."),
});

export type Claim = z.infer<typeof claim>;
export type Submitted = z.infer<typeof submit>;
export type Looped = z.infer<typeof loop>;
export type CheckOutput = z.infer<typeof check>;
