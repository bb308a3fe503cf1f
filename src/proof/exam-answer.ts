// Reads a reviewer's last words. They are an agent's, so every field may be missing, of another type, or of any size.

import * as z from 'zod';
import type { CriterionProof } from '../core/criterion-proof.ts';
import type { Finding } from '../core/finding.ts';
import type { Verdict } from '../core/outcome.ts';
import { head, inert, lastJson } from '../core/text.ts';
import { table } from '../manifests/loose.ts';

const MOST_CRITERIA = 100;

const text = z.string();
const optional = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const answerSchema = z.preprocess(
  (given) => (typeof given === 'boolean' ? { met: given } : given),
  z.object({
    met: z.boolean().nullable().catch(null),
    why: optional(text),
    reason: optional(text),
    /** Where the reviewer draws up the criteria itself: one of them, and the words that it rests on. */
    text: optional(text),
    quote: optional(text),
    mutant: optional(z.object({ path: text, old: text, new: text })),
    counterexample: optional(z.object({ path: text, text })),
  }),
);

/** What a reviewer says of one criterion. */
export type ExamAnswer = Omit<z.infer<typeof answerSchema>, 'reason'> & { id: string };

export interface Review {
  approve: boolean;
  reason: string;
  answers: ExamAnswer[];
  /** In `check --review`, its test of something that worked before the change and no longer does. */
  regression?: Pick<ExamAnswer, 'why' | 'counterexample'>;
  /** The letter of the candidate that it chose, where it had several. */
  choice?: string;
}

const reviewSchema = z.object({
  approve: z.boolean(),
  reason: text.default(''),
  choice: text.nullish(),
  criteria: z.unknown().optional(),
  regression: optional(z.object({ why: optional(text), counterexample: z.object({ path: text, text }) })),
});

export const NO_VERDICT = 'The reviewer gave no verdict: it must print {"approve": …, "reason": …} last.';

/** Undefined if the words are no verdict. A reviewer need not say anything of any criterion. */
export function reviewIn(reply: string): Review | undefined {
  const said = reviewSchema.safeParse(lastJson(reply)).data;
  if (!said) return undefined;
  const entries = Array.isArray(said.criteria)
    ? said.criteria.map((one, at) => [`${table(one).id ?? at + 1}`, one] as const)
    : Object.entries(table(said.criteria));
  const answers = entries.slice(0, MOST_CRITERIA).flatMap(([id, given]): ExamAnswer | [] => {
    const { reason, ...answer } = answerSchema.safeParse(given).data ?? {};
    if (!('met' in answer)) return [];
    return {
      ...answer,
      id: head(inert(id.trim()), 20),
      why: head(inert(answer.why ?? reason ?? ''), 1000) || undefined,
    };
  });
  const { approve, reason, choice, regression } = said;
  return { approve, reason: head(inert(reason), 4000), answers, regression, choice: choice ?? undefined };
}

/** What a reviewer objects to with no test to show for it. Its counterexamples are for pawl to run. */
export function objectionsIn({ approve, reason, answers }: Review): Finding[] {
  const denied = answers.flatMap(({ id, met, why, counterexample }) =>
    met === false && !counterexample ? `Criterion ${id} is not met${why ? `: ${why}` : '.'}` : [],
  );
  const whole = reason || (denied.length > 0 ? [] : 'The reviewer refused it, and gave no reason.');
  return [approve ? [] : whole, denied]
    .flat()
    .map((message) => ({ gate: 'review', severity: 'block', message, fix: "Answer the reviewer's objection." }));
}

/** The exam that a table of proof records, so that it can be run again with no model. Only mutants are: a counterexample that failed has become a test. */
export const examIn = (criteria: readonly CriterionProof[]): ExamAnswer[] =>
  criteria.map(({ id, review, experiment }) => ({
    id,
    met: null,
    why: review,
    mutant:
      experiment?.kind === 'mutant' ? { path: experiment.path, old: experiment.old, new: experiment.new } : undefined,
  }));

export const letterOf = (index: number): string => String.fromCharCode(65 + index);

/** Which of so many candidates a reviewer chose. An approval that names none takes them as shown. */
export function choiceIn({ choice = 'A' }: Review, choices: number): number | undefined {
  const index = Array.from({ length: choices }, (_, at) => letterOf(at)).indexOf(
    choice.replace(/^candidate /i, '').toUpperCase(),
  );
  return index >= 0 ? index : undefined;
}

/** A verdict on the reviewer's word, with all that it said, and the place of the candidate that it chose, where it approved one. */
export type Reviewed = Verdict & { choice?: number; review?: Review };
