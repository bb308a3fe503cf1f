import * as z from 'zod';
import type { Finding } from '../core/finding.ts';
import { head, inert, parseJson } from '../core/text.ts';

const verdict = z.object({ approve: z.boolean(), reason: z.string().default('') });

/** The findings in a reviewer's last words, or undefined if those are no verdict. An approval adds nothing. */
export function reviewFindings(reply: string): Finding[] | undefined {
  const text = reply.slice(-50_000).replace(/[\s`]+$/, '');
  const starts = [...text.matchAll(/\{\s*"/g)].map(({ index }) => index).reverse();
  const said = starts.slice(0, 200).flatMap((start) => verdict.safeParse(parseJson(text.slice(start))).data ?? [])[0];
  if (!said) return undefined;
  const message = head(inert(said.reason), 4000) || 'The reviewer refused it, and gave no reason.';
  return said.approve ? [] : [{ gate: 'review', severity: 'block', message, fix: "Answer the reviewer's objection." }];
}
