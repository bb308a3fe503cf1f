import * as z from 'zod';
import type { Finding } from '../core/finding.ts';
import { head, inert, lastJson } from '../core/text.ts';

const verdict = z.object({ approve: z.boolean(), reason: z.string().default('') });

/** The findings in a reviewer's last words, or undefined if those are no verdict. An approval adds nothing. */
export function reviewFindings(reply: string): Finding[] | undefined {
  const said = verdict.safeParse(lastJson(reply)).data;
  if (!said) return undefined;
  const message = head(inert(said.reason), 4000) || 'The reviewer refused it, and gave no reason.';
  return said.approve ? [] : [{ gate: 'review', severity: 'block', message, fix: "Answer the reviewer's objection." }];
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
