// The table of proof: each criterion, its tests, and the verdict.

import type { CriterionProof } from '../../core/criterion-proof.ts';
import { experimentInWords, verdictInWords } from '../../core/criterion-text.ts';
import { head } from '../../core/text.ts';
import { some } from '../../prose/phrases.ts';
import { markdownTable, markdownText } from './formats.ts';
import { dim, green, indent, lines, red, yellow } from './style.ts';

const COLOURS = { proven: green, unproven: yellow, unmet: red, pending: dim };

/** An example is known by its first command. */
const firstLine = (text: string): string => head(text.replace(/\n.*/s, ''), 200);

export function renderCriteria(criteria: readonly CriterionProof[]): string {
  const width = Math.max(...criteria.map(({ status }) => status.length));
  const one = (criterion: CriterionProof) => {
    const { id, text, status, tests, reason, review, quote, experiment } = criterion;
    const label = `${id}. ${status.padEnd(width)}  `;
    const own = tests.filter((name) => name !== firstLine(text));
    const detail = lines(
      quote && quote !== text && `From: "${firstLine(quote)}"`,
      status === 'proven' && `Basis: ${criterion.basis ?? 'none was recorded'}`,
      own.length > 0 && `Tests: ${some(own)}`,
      status !== 'proven' && (!experiment || experiment.outcome === 'did-not-run') && reason,
      experimentInWords(criterion),
      review && `Reviewer: ${review}`,
    );
    return lines(`${COLOURS[status](label)}${firstLine(text)}`, indent(detail.replace(/.+/g, dim), label.length));
  };
  return lines(...criteria.map(one));
}

export const criteriaAsMarkdown = (criteria: readonly CriterionProof[]): string | false =>
  markdownTable(
    ['', 'criterion', 'verdict', 'tests', 'measured'],
    criteria.map((criterion) => {
      const { id, text, tests, reason, review } = criterion;
      const measured = lines(reason, experimentInWords(criterion), review && `Reviewer: ${review}`);
      return [id, text, verdictInWords(criterion), tests.join('\n'), measured].map(markdownText);
    }),
  );
