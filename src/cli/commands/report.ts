import { resolve } from 'node:path';
import { placeOf } from '../../core/finding.ts';
import { count } from '../../core/text.ts';
import { writeWhole } from '../../process/files.ts';
import { withGoal } from '../../project/open.ts';
import { reportPage } from '../../ui/report.tsx';
import { type Report, reportOf } from '../../usecases/status/report.ts';
import type { CliContext, Reply } from '../context.ts';
import { markdownTable, markdownText as text } from '../render/formats.ts';
import { lines, paragraphs } from '../render/style.ts';

/** A pull request's body may have 65,536 characters. */
const MOST_ROWS = 100;

function markdown({ view, details }: Report): string {
  const { goal, title, state, landed, total, spent, reason, tasks, unproven } = view;
  const rows = tasks.slice(0, MOST_ROWS).map(({ id, title: name, state: is, commit }) => {
    const { proof, refusals = [], selection } = details.find((one) => one.id === id) ?? {};
    const gates = new Set(
      refusals.flatMap(({ findings }) =>
        findings.filter(({ severity }) => severity === 'block').map(({ gate }) => gate),
      ),
    );
    const tests =
      proof?.suite &&
      (proof.suite.total > 0 ? `${proof.suite.passed} of ${count(proof.suite.total, 'test')} pass` : 'exit code only');
    return [
      text(`${id}: ${name}`),
      commit ? `landed ${commit.slice(0, 7)}` : is,
      text([tests, selection].filter(Boolean).join(', ')),
      [...gates].join(', '),
    ];
  });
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
    markdownTable(['task', 'state', 'proof', 'refused on the way by'], rows),
    tasks.length > MOST_ROWS && `And ${tasks.length - MOST_ROWS} more.`,
    notes.length > 0 && lines('To look at:\n', ...notes.slice(0, 30).map((note) => `- ${text(note.slice(0, 500))}`)),
  );
}

export const report = (
  context: CliContext,
  named: string | undefined,
  options: { format?: 'html' | 'markdown'; out?: string },
): Reply<'report'> =>
  withGoal(context, named, async (project, goal) => {
    const format = options.format ?? (options.out?.endsWith('.md') ? 'markdown' : 'html');
    const content = (format === 'html' ? reportPage : markdown)(await reportOf(project, goal));
    const file = options.out ?? (format === 'html' ? `pawl-${goal}.html` : '-');
    if (file === '-') return { json: { goal, format, content }, text: content, verbatim: true };
    writeWhole(resolve(context.dir, file), `${content}\n`);
    return { json: { goal, format, file: resolve(context.dir, file) }, text: `Wrote ${file}` };
  });
