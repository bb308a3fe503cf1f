import * as z from 'zod';
import type { Finding } from '../core/finding.ts';
import { head, inert, lastJson } from '../core/text.ts';
import { table } from '../manifests/loose.ts';

const verdict = z.object({ approve: z.boolean(), reason: z.string().default('') });

export interface CriterionAnswer {
  met: boolean;
  why: string;
}

const answer = z.preprocess(
  (given) => (typeof given === 'boolean' ? { met: given } : given),
  z.object({ met: z.boolean(), why: z.string().optional(), reason: z.string().optional() }),
);

/** What a reviewer's last words say of each criterion, by its id. A reviewer need not say anything. */
export function criterionAnswers(reply: string): Map<string, CriterionAnswer> {
  const { criteria } = table(lastJson(reply));
  const entries = Array.isArray(criteria)
    ? criteria.map((one, at) => [`${table(one).id ?? at + 1}`, one] as const)
    : Object.entries(table(criteria));
  return new Map(
    entries.flatMap(([id, given]) => {
      const { data } = answer.safeParse(given);
      const why = head(inert(data?.why ?? data?.reason ?? ''), 1000) || (data?.met ? 'It is met.' : 'It is not met.');
      return data ? [[id, { met: data.met, why }]] : [];
    }),
  );
}

/** The findings in a reviewer's last words, or undefined if those are no verdict. To deny any criterion is to refuse. */
export function reviewFindings(reply: string): Finding[] | undefined {
  const said = verdict.safeParse(lastJson(reply)).data;
  if (!said) return undefined;
  const denied = [...criterionAnswers(reply)].flatMap(([id, { met, why }]) =>
    met ? [] : `Criterion ${id} is not met: ${why}`,
  );
  const reason =
    head(inert(said.reason), 4000) || (denied.length > 0 ? [] : 'The reviewer refused it, and gave no reason.');
  const objections = [said.approve ? [] : reason, denied].flat();
  return objections.map((message) => ({
    gate: 'review',
    severity: 'block',
    message,
    fix: "Answer the reviewer's objection.",
  }));
}

export const letterOf = (index: number): string => String.fromCharCode(65 + index);

/** Which of so many candidates a reviewer's last words choose. An approval that names none takes them as shown. */
export function choiceIn(reply: string, choices: number): number | undefined {
  const said = z.object({ choice: z.string().nullish() }).safeParse(lastJson(reply)).data;
  const index = Array.from({ length: choices }, (_, at) => letterOf(at)).indexOf(
    (said?.choice ?? 'A').replace(/^candidate /i, '').toUpperCase(),
  );
  return said && index >= 0 ? index : undefined;
}
