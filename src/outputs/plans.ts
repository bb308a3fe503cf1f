import * as z from 'zod';
import { GATE_IDS } from '../core/finding.ts';
import { budget, grant, number, problem, text, texts } from './parts.ts';

const task = z.object({
  id: text,
  title: text,
  prose: text.describe('The acceptance criteria.'),
  criteria: z.array(z.object({ id: text, text })).describe('The items of its prose, and then its examples.'),
  examples: texts.describe('The commands that its examples run.'),
  story: text,
  line: number,
  kind: z.enum(['feature', 'refactor', 'chore', 'check', 'manual', 'monitor']),
  autoKind: z.boolean().optional().describe('Set for `kind: auto`, which begins as a feature.'),
  priority: z.enum(['P0', 'P1', 'P2', 'P3']),
  files: texts,
  tests: texts,
  after: texts,
  packages: texts.describe('What any task of the story lists.'),
  checks: texts,
  artifacts: texts.describe('Globs of the files that its checks must leave.'),
  allow: z.array(z.enum(GATE_IDS)),
  every: number.optional().describe("A monitor's cadence, in milliseconds."),
  repo: text.optional().describe("The path of another repository that it writes, from this one's root."),
  lanes: texts.describe('The agents that compete to build it.'),
  repeat: number.optional().describe('Runs that must all pass before it lands.'),
  attemptBudget: number.optional().describe("The attempts that each role has, in place of the goal's."),
  readOnly: texts.describe('Documents that it is to follow, and may not write.'),
  tickIn: z
    .object({ file: text, item: text })
    .optional()
    .describe('The item of a task file that is ticked as it lands.'),
  redTests: text.optional().describe('The stored patch of tests that `drift --prove` saw fail.'),
  hashes: z.record(text, text).describe('The blob hash that each file had when the task was made from it, or `none`.'),
});

export const plan = z.object({
  goal: text,
  title: text,
  code: text,
  grant,
  scope: texts,
  budget,
  waves: z.array(texts),
  tasks: z.array(task),
  warnings: z.array(problem),
  changed: texts,
});

export const planImport = z.object({
  goal: text,
  format: text,
  tasks: z.array(z.object({ id: text, title: text, after: texts, kind: task.shape.kind })),
  closed: z
    .array(z.object({ id: text, title: text, status: text }))
    .describe('What the source has finished or set aside.'),
  missing: z
    .array(z.object({ task: text, lacks: texts }))
    .describe('The tasks that name no files or no tests, and so may write any until someone narrows them.'),
  notes: texts,
});

export type Import = z.infer<typeof planImport>;
