// The table of proof: each criterion, its tests, and the verdict.
import type { CriterionProof } from '../../core/criterion-proof.ts';
import { head, some } from '../../core/text.ts';
import { markdownTable, markdownText } from './formats.ts';
import { dim, green, indent, lines, red, yellow } from './style.ts';

const COLOURS = { proven: green, unproven: yellow, unmet: red, pending: dim };

/** An example is known by its first command. */
const firstLine = (text: string): string => head(text.replace(/\n.*/s, ''), 200);

export function renderCriteria(criteria: readonly CriterionProof[]): string {
  const width = Math.max(...criteria.map(({ status }) => status.length));
  const one = ({ id, text, status, tests, reason, review }: CriterionProof) => {
    const label = `${id}. ${status.padEnd(width)}  `;
    const own = tests.filter((name) => name !== firstLine(text));
    const detail = lines(
      own.length > 0 && `Tests: ${some(own)}`,
      status !== 'proven' && reason,
      review && `Reviewer: ${review}`,
    );
    return lines(`${COLOURS[status](label)}${firstLine(text)}`, indent(detail.replace(/.+/g, dim), label.length));
  };
  return lines(...criteria.map(one));
}

export const criteriaAsMarkdown = (criteria: readonly CriterionProof[]): string | false =>
  markdownTable(
    ['', 'criterion', 'verdict', 'tests', 'measured'],
    criteria.map(({ id, text, status, tests, reason = '' }) =>
      [id, text, status, tests.join('\n'), reason].map(markdownText),
    ),
  );
