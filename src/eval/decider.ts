import * as z from 'zod';
import { labelScores } from '../core/metrics.ts';
import { Stop } from '../core/stop.ts';
import { parseJson } from '../core/text.ts';
import { input, readCases, scalar } from './cases.ts';
import { consultAll, type Instrument } from './instrument.ts';

const COLUMNS = { input: ['input', 'text', 'query', 'prompt'], label: ['label', 'expected', 'answer'] };
const answer = z.union([scalar, z.null(), z.object({ label: scalar.nullable() }).transform(({ label }) => label)]);

/** A label, bare or in JSON. Null is an abstention, and undefined a malformed answer. */
export function labelOf(said: string): string | null | undefined {
  const label = /^[\p{L}\p{N}_][\p{L}\p{N}_ ./:+-]{0,79}$/u.test(said) ? said : answer.safeParse(parseJson(said)).data;
  return label && /^(abstain|null)$/i.test(label) ? null : label?.toLowerCase() || (label === null ? null : undefined);
}

export async function evalDecider(file: string, text: string, decider: Instrument) {
  const cases = readCases(file, text, COLUMNS, z.object({ input, label: scalar }));
  if (cases instanceof Stop) return cases;
  const { answers, failures } = await consultAll(decider, cases, labelOf);
  const scores =
    answers.length > 0
      ? labelScores(answers.map(({ label, answer: given }) => ({ wanted: label.toLowerCase(), given })))
      : undefined;
  return { cases: cases.length, scored: answers.length, instrumentFailures: failures.length, failures, scores };
}
