// A landed commit's subject follows the style of the repository's own.

import type { Task } from './plan/task.ts';

export type CommitStyle = 'conventional' | 'lower-case' | 'plain';

const CONVENTIONAL = /^(feat|fix|chore|docs|refactor|test|perf|build|ci|style|revert)(\([^)]*\))?!?: /;
const ASKS_FOR_CONVENTIONAL =
  /^(\.commitlintrc|commitlint\.config\.|cog\.toml$|\.?cz\.(toml|json|yaml)$|release-please-config\.json$)/;
const MENDS = /^(fix|correct|mend|repair|prevent|stop|avoid|don't|do not)\b/i;
/** commitlint's limit, for the subject and for each line of the body. */
const MOST_COLUMNS = 100;
const FEWEST_SUBJECTS = 3;

/** `subjects` are those of people's latest commits, and `rootFiles` the names at the repository's root. */
export function commitStyleOf(subjects: readonly string[], rootFiles: readonly string[]): CommitStyle {
  const mostly = (pattern: RegExp) =>
    subjects.length >= FEWEST_SUBJECTS &&
    subjects.filter((subject) => pattern.test(subject)).length > subjects.length * 0.6;
  if (rootFiles.some((name) => ASKS_FOR_CONVENTIONAL.test(name)) || mostly(CONVENTIONAL)) return 'conventional';
  return mostly(/^[a-z]+ [^:]*$/) ? 'lower-case' : 'plain';
}

/** A name such as `URL` or `GitHub` keeps its capitals. */
const lowerFirst = (title: string): string => title.replace(/^[A-Z](?=[a-z']*\b)/, (letter) => letter.toLowerCase());

function typeOf({ kind, title }: Pick<Task, 'kind' | 'title'>, paths: readonly string[]): string {
  if (kind === 'feature') return MENDS.test(title) ? 'fix' : 'feat';
  if (paths.length > 0 && paths.every((path) => /\.(mdx?|rst|adoc)$/.test(path))) return 'docs';
  return kind === 'refactor' ? 'refactor' : 'chore';
}

/** Breaks each line at its last space that fits. */
const wrapped = (text: string): string =>
  text.replace(new RegExp(`(?=.{${MOST_COLUMNS + 1}})(.{1,${MOST_COLUMNS - 1}}) `, 'g'), '$1\n');

export function inStyle(
  style: CommitStyle,
  task: Pick<Task, 'kind' | 'title' | 'prose'>,
  paths: readonly string[],
): { subject: string; body: string } {
  const { title, prose } = task;
  const body = prose === title ? '' : prose;
  if (style !== 'conventional') return { subject: style === 'plain' ? title : lowerFirst(title), body };
  const subject = CONVENTIONAL.test(title)
    ? title
    : `${typeOf(task, paths)}: ${lowerFirst(title.replace(/^fix:? (?=\S)/i, '')).replace(/\.$/, '')}`;
  const [first = '', ...rest] = wrapped(subject).split('\n');
  return { subject: first, body: wrapped([rest.length > 0 ? title : '', body].filter(Boolean).join('\n\n')) };
}
