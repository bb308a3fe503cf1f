import * as z from 'zod';
import { mean, rankingScores } from '../core/metrics.ts';
import { Stop } from '../core/stop.ts';
import { parseJson } from '../core/text.ts';
import { input, readCases, scalar } from './cases.ts';
import { consultAll, type Instrument } from './instrument.ts';

const COLUMNS = { input: ['query', 'input', 'text'], relevant: ['relevant', 'expected', 'relevant_ids'] };

const listed = z.array(scalar).transform((ids) => ids.map((id): [string, number] => [id, 1]));
const grades = z
  .preprocess(
    (value) =>
      typeof value === 'object'
        ? value
        : /^\s*[[{]/.test(`${value}`)
          ? parseJson(`${value}`)
          : value === undefined
            ? value
            : `${value}`.split(/[\s,;|]+/).filter(Boolean),
    z.union([listed, z.record(z.string(), z.number()).transform(Object.entries)]),
  )
  .transform((pairs) => new Map<string, number>(pairs.filter(([, grade]) => grade > 0)))
  .refine(({ size }) => size > 0);

const ids = z.array(z.union([scalar, z.object({ id: scalar }).transform(({ id }) => id)]));
const ranking = z.union([ids, z.object({ results: ids }).transform(({ results }) => results)]);

/** A JSON array of ids, or one id a line. */
function rankingOf(said: string): string[] | undefined {
  if (/^[[{]/.test(said)) return ranking.safeParse(parseJson(said)).data;
  const lines = said
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  return lines.some((line) => /\s/.test(line)) ? undefined : lines;
}

export async function evalRetriever(file: string, text: string, retriever: Instrument, k: number) {
  const cases = readCases(file, text, COLUMNS, z.object({ input, relevant: grades }));
  if (cases instanceof Stop) return cases;
  const { answers, failures } = await consultAll(retriever, cases, rankingOf);
  const each = answers.map(({ answer, relevant }) => rankingScores(answer, relevant, k));
  const of = (name: keyof ReturnType<typeof rankingScores>) => mean(each.map((scores) => scores[name]));
  const scores =
    each.length > 0
      ? { hit: of('hit'), recall: of('recall'), precision: of('precision'), mrr: of('mrr'), ndcg: of('ndcg') }
      : undefined;
  return { k, cases: cases.length, scored: answers.length, instrumentFailures: failures.length, failures, scores };
}
