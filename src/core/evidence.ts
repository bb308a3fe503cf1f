import * as z from 'zod';
import { canonical, hashOf } from './hash.ts';
import { parseJson } from './text.ts';

const STATEMENT = 'https://in-toto.io/Statement/v1';

const predicateType = (kind: string): string => `urn:pawl:evidence:${kind}:v1`;

export interface Subject {
  name: string;
  digest: Record<string, string>;
}

/** An in-toto statement that carries its own hash, as the text that is stored. */
export function statement(kind: 'task' | 'goal', subject: Subject[], predicate: object): string {
  const body = { _type: STATEMENT, subject, predicateType: predicateType(kind), predicate };
  return `${canonical({ ...body, selfHash: hashOf(body) })}\n`;
}

const taskEvidence = z.object({
  predicateType: z.literal(predicateType('task')),
  predicate: z.object({ goal: z.string(), task: z.string(), tree: z.string(), parentTree: z.string() }),
});

export const readTaskEvidence = (text: string) => taskEvidence.safeParse(parseJson(text)).data?.predicate;
