import { type Line, sectionsOf } from '../../prose/sections.ts';
import { splitList } from './lists.ts';

/** Advice that a person has put in force, as `.pawl/lessons.md` has it. */
export interface Lesson {
  /** The family and the fingerprint of the failure that it comes from. */
  id: string;
  title: string;
  advice: string;
  /** It fits a task that writes one of these, or whose text has enough of `words`. */
  files: string[];
  words: string[];
  promoted?: string;
  retired?: string;
  /** The lines that it stands on. */
  span: [first: number, last: number];
}

const FIELD = /^\s*(?:[-*+]\s+)?\**(files|words|promoted|retired)\**\s*:\**\s*(.*)$/i;

/** The fields stand above the advice. Below it, only a bullet that names a field not yet given is one. */
function fieldsIn(body: readonly Line[]): (RegExpExecArray | null)[] {
  const given = new Set<string>();
  let isBelowAdvice = false;
  return body.map(({ quoted, text }) => {
    const found = quoted ? null : FIELD.exec(text);
    const name = found?.[1]?.toLowerCase() ?? '';
    const isField = found !== null && !given.has(name) && (!isBelowAdvice || /^\s*[-*+]\s/.test(text));
    if (isField) given.add(name);
    else isBelowAdvice ||= text.trim() !== '';
    return isField ? found : null;
  });
}

/** Quotes each line that would be read back as a heading or a field. */
export const asAdvice = (text: string): string =>
  text
    .trim()
    .split('\n')
    .map((line, at) =>
      line.startsWith('#') || (FIELD.test(line) && (at === 0 || /^\s*[-*+]\s/.test(line))) ? `> ${line}` : line,
    )
    .join('\n');

/** Advice can't make a plan invalid, so whatever is no field is advice. */
export function parseLessons(text: string): Lesson[] {
  return sectionsOf(text).flatMap(({ depth, heading, line, body }): Lesson | [] => {
    const [, id, title = ''] = /^([^\s:]+):?\s*(.*)$/.exec(heading) ?? [];
    if (depth < 2 || id === undefined) return [];
    const fields = fieldsIn(body);
    const field = (name: string) => fields.find((found) => found?.[1]?.toLowerCase() === name)?.[2]?.trim();
    const advice = body
      .filter((_, at) => !fields[at])
      .map((row) => row.text.trimEnd())
      .join('\n')
      .trim();
    const lists = { files: splitList(field('files') ?? ''), words: splitList(field('words') ?? '') };
    return {
      id: id.toLowerCase(),
      title,
      advice,
      ...lists,
      promoted: field('promoted'),
      retired: field('retired'),
      span: [line, body.at(-1)?.number ?? line],
    };
  });
}

export function lessonText({ id, title, advice, files, words, promoted, retired }: Omit<Lesson, 'span'>): string {
  const fields = Object.entries({ files: files.join(', '), words: words.join(', '), promoted, retired }).flatMap(
    ([name, value]) => (value ? `- ${name}: ${value}` : []),
  );
  return `${[`## ${id}: ${title}`, ...fields].join('\n')}\n\n${advice}\n`;
}
