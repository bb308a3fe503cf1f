import { placeOf } from '../../core/finding.ts';
import { head } from '../../core/text.ts';
import type { Drift, DriftStatus, ReportedPromise } from '../../outputs/drift.ts';
import { count, some, whoDecides } from '../../prose/phrases.ts';
import { markdownTable, markdownText, sarifLog } from './formats.ts';
import { bold, dim, green, indent, lines, paragraphs, red, yellow } from './style.ts';

const STATUSES: Record<
  DriftStatus,
  { mark: string; label: string; summary: string; level: 'error' | 'warning' | 'note' }
> = {
  IMPLEMENTED: { mark: green('✓'), label: 'implemented', summary: 'The code keeps it.', level: 'note' },
  AMBIGUOUS: {
    mark: yellow('?'),
    label: 'ambiguous',
    summary: "pawl can't tell from the code, so a person must.",
    level: 'note',
  },
  PLANNED_NOT_IMPLEMENTED: {
    mark: yellow('○'),
    label: 'planned, not implemented',
    summary: 'It is promised, and not there.',
    level: 'warning',
  },
  CLAIMED_NOT_IMPLEMENTED: {
    mark: red('✗'),
    label: 'claimed, not implemented',
    summary: 'It is ticked off, and not there.',
    level: 'error',
  },
};

const having = ({ declarations }: Drift, wanted: string): ReportedPromise[] =>
  declarations.filter(({ status, landed }) => status === wanted && !landed);

const unmerged = ({ declarations }: Drift): ReportedPromise[] => declarations.filter(({ landed }) => landed);

function headline(drift: Drift): string {
  const tally = Object.entries(STATUSES).flatMap(([status, { label }]) =>
    having(drift, status).length > 0 ? `${having(drift, status).length} ${label}` : [],
  );
  if (unmerged(drift).length > 0) tally.push(`${unmerged(drift).length} landed, not merged`);
  return `${count(drift.declarations.length, 'declaration')}${tally.length > 0 ? `: ${tally.join('; ')}` : ''}`;
}

const grounds = ({ status, reason, evidence, elsewhere = [], action }: ReportedPromise): string =>
  lines(
    status !== 'IMPLEMENTED' && reason,
    ...evidence.map((one) => `${placeOf(one)}  ${one.why}`.trim()),
    ...elsewhere.map((one) => `Found elsewhere: ${placeOf(one)}  ${one.why}`),
    action?.role === 'human' && whoDecides(action.who),
  );

const mishaps = ({ rerank }: Drift): string[] =>
  (rerank?.failures ?? []).map(({ source, line, message }) => `${source}:${line}: ${message}`);
const unsettled = ({ proving }: Drift): string[] =>
  (proving?.unsettled ?? []).map(({ source, line, message }) => `${source}:${line}: ${message}`);
const undeclared = (drift: Drift): string[] =>
  (drift.undeclared ?? []).map(({ commit, subject, files }) => `${commit.slice(0, 7)} ${subject} (${some(files, 3)})`);

function terminal(drift: Drift): string {
  const one = (reported: ReportedPromise) => {
    const { id, source, line, text, status } = reported;
    const plan = status === 'IMPLEMENTED' ? undefined : drift.plans.find((candidate) => candidate.id === id);
    const detail = lines(grounds(reported), plan && `Plan: ${[...plan.files, ...plan.tests].join(', ')}`);
    return lines(
      `${STATUSES[status].mark} ${source}:${line}  ${head(text, 160)}`,
      indent(lines(...detail.split('\n').map(dim)), 4),
    );
  };
  const group = (title: string, rows: string[]) => rows.length > 0 && lines(bold(title), indent(lines(...rows)));
  const none = drift.declarations.length === 0 && !drift.undeclared;
  return paragraphs(
    ...Object.entries(STATUSES).map(([status, { label }]) => group(label, having(drift, status).map(one))),
    group('landed, not merged', unmerged(drift).map(one)),
    group('not settled by running', unsettled(drift)),
    group('commits that nothing declared', undeclared(drift)),
    group('the reranker failed, which changed no verdict', mishaps(drift)),
    lines(
      `${headline(drift)}.`,
      !drift.proving &&
        having(drift, 'AMBIGUOUS').length > 0 &&
        'To settle more of them by running tests:  pawl drift --prove',
      none &&
        'pawl reads TODO and ROADMAP files, task lists, specs and the changelog. Name any other file with --from.',
    ),
  );
}

function sarif(drift: Drift): string {
  const rules = [
    ...Object.entries(STATUSES).map(([id, { summary }]) => ({ id, summary })),
    { id: 'UNDECLARED', summary: 'A commit that nothing declared.' },
  ];
  const open = drift.declarations
    .filter(({ status }) => status !== 'IMPLEMENTED')
    .map((one) => ({
      rule: one.status,
      level: STATUSES[one.status].level,
      message: lines(one.text, grounds(one)),
      file: one.source,
      line: one.line,
    }));
  const commits = undeclared(drift).map(
    (message, at) => ({ rule: 'UNDECLARED', level: 'note', message, file: drift.undeclared?.[at]?.files[0] }) as const,
  );
  return sarifLog(rules, [...open, ...commits], mishaps(drift), true);
}

function markdown(drift: Drift): string {
  const rows = drift.declarations.map((one) => [
    `\`${one.status}\``,
    ...[`${one.source}:${one.line}`, one.text, grounds(one)].map(markdownText),
  ]);
  const list = (title: string, items: string[]) =>
    items.length > 0 && lines(`${title}:\n`, ...items.map((item) => `- ${markdownText(item)}`));
  return paragraphs(
    `### pawl drift: ${headline(drift)}`,
    markdownTable(['status', 'where', 'declaration', 'why'], rows),
    list('Commits that nothing declared', undeclared(drift)),
    list('Not settled by running', unsettled(drift)),
    list('The reranker failed', mishaps(drift)),
  );
}

export const DRIFT_REPORTS = { terminal, sarif, markdown };
