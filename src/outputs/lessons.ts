import * as z from 'zod';
import { number, text, texts } from './parts.ts';

export const lesson = z.object({
  id: text.describe('The family and the fingerprint of the failure that it comes from.'),
  status: z.enum(['proposed', 'promoted', 'retired']),
  title: text,
  advice: text,
  files: texts.describe('It fits a task that writes one of these, or whose text has enough of `words`.'),
  words: texts,
  promoted: text.optional(),
  retired: text.optional(),
  occurrences: z.array(z.object({ seq: number, goal: text, task: text.nullable(), attempt: text.optional() })),
  before: number.optional().describe('How often its failure came before its promotion.'),
  after: number.optional(),
  attemptsBefore: number.optional(),
  attemptsAfter: number.optional(),
});

export const failure = z.object({ family: text, fingerprint: text, sample: text });

export const memory = z.object({
  lessons: z.array(lesson),
  failures: z.array(
    failure.extend({
      id: text,
      count: number,
      tasks: number,
      advisory: z.object({ label: text, decider: text, accuracy: number }).optional(),
    }),
  ),
});

export const relabelled = z.object({
  accuracy: number,
  labels: z.array(z.object({ failure: text, label: text.nullable() })),
  instrumentFailures: number,
});

const measurement = z.looseObject({
  scored: number,
  instrumentFailures: number,
  failures: z.array(
    z.object({
      at: number.describe('The line of the case, or the number of the run.'),
      id: text.optional(),
      reason: text,
    }),
  ),
  unmet: texts.describe('The floors of `--require` that were not reached.'),
});

const score = number.nullable().describe('Null where too little could be scored.');

export const deciderScores = measurement.extend({ accuracy: score });
export const repeatScores = measurement.extend({ passAtK: score, passHatK: score });
export const retrieverScores = measurement.extend({
  recall: score,
  hit: score,
  precision: score,
  mrr: score,
  ndcg: score,
});

export type KnownLesson = z.infer<typeof lesson>;
export type Memory = z.infer<typeof memory>;
export type Relabelled = z.infer<typeof relabelled>;
export type Scores<Metric extends string> = z.infer<typeof measurement> & Record<Metric, number | null>;
