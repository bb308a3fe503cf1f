import { placeOf } from '../../core/finding.ts';
import { testTally } from '../../core/results.ts';
import { head } from '../../core/text.ts';
import { count } from '../../prose/phrases.ts';
import type { Report } from '../../usecases/status/report.ts';
import { criteriaAsMarkdown } from './criteria.ts';
import { markdownTable, markdownText as text } from './formats.ts';
import { lines, paragraphs } from './style.ts';

/** A pull request's body may have 65,536 characters. */
const MOST_ROWS = 100;
const ROOM_FOR_CRITERIA = 25_000;

/** Each task's table of proof, as far as there is room. Tasks with a criterion in doubt come first. */
function criteriaTables(details: Report['details']): string[] {
  const measured = details.filter(({ criteria }) => criteria.some(({ status }) => status !== 'pending'));
  const isProven = ({ criteria }: Report['details'][number]) =>
    Number(criteria.every(({ status }) => status === 'proven'));
  let room = ROOM_FOR_CRITERIA;
  const tables = measured
    .toSorted((a, b) => isProven(a) - isProven(b))
    .map(({ id, title, criteria, review }) =>
      paragraphs(
        `### ${text(`${id}: ${title}`)}`,
        criteriaAsMarkdown(criteria),
        review && text(`Reviewer: ${head(review, 1000)}`),
      ),
    )
    .filter((table) => {
      room -= table.length;
      return room > 0;
    });
  const rest = measured.length - tables.length;
  return rest > 0
    ? [...tables, `The criteria of ${count(rest, 'more task')} don't fit here. \`pawl report\` has them all.`]
    : tables;
}

export function reportAsMarkdown({ view, details }: Report): string {
  const { goal, title, state, landed, total, spent, reason, tasks, unproven } = view;
  const rows = tasks.slice(0, MOST_ROWS).map(({ id, title: name, state: is, commit }) => {
    const { proof, refusals = [], selection } = details.find((one) => one.id === id) ?? {};
    const gates = new Set(
      refusals.flatMap(({ findings }) =>
        findings.filter(({ severity }) => severity === 'block').map(({ gate }) => gate),
      ),
    );
    const tests = proof?.suite && (proof.suite.total > 0 ? testTally(proof.suite) : 'exit code only');
    return [
      text(`${id}: ${name}`),
      commit ? `landed ${commit.slice(0, 7)}` : is,
      text([tests, selection].filter(Boolean).join(', ')),
      [...gates].join(', '),
    ];
  });
  const closing = view.findings.map((one) => `- ${text(`[${one.gate}] ${placeOf(one)} ${one.message}`.slice(0, 500))}`);
  const notes = details.flatMap(({ id, reason: why, warnings }) => [
    ...(why ? [`${id}: ${why}`] : []),
    ...warnings.map((one) => `${id}: [${one.gate}] ${placeOf(one)} ${one.message}`),
  ]);
  return paragraphs(
    `## ${text(title ?? goal)}`,
    text(
      `${state}: ${landed} of ${count(total, 'task')} landed, in ${spent.minutes.toFixed(1)} minutes${spent.usd > 0 ? ` and for $${spent.usd.toFixed(2)}` : ''}. ${reason}`,
    ),
    unproven.length > 0 && 'The branch also has commits that pawl did not make or prove.',
    closing.length > 0 && lines('The closing gate found:\n', ...closing.slice(0, 30)),
    closing.length > 30 && `And ${closing.length - 30} more. \`pawl status\` has them all.`,
    markdownTable(['task', 'state', 'proof', 'refused on the way by'], rows),
    tasks.length > MOST_ROWS && `And ${tasks.length - MOST_ROWS} more.`,
    ...criteriaTables(details),
    notes.length > 0 && lines('To look at:\n', ...notes.slice(0, 30).map((note) => `- ${text(note.slice(0, 500))}`)),
    notes.length > 30 && `And ${notes.length - 30} more.`,
  );
}
