import { splitList } from './lists.ts';
import { sectionsOf } from './sections.ts';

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

/** Advice can't make a plan invalid, so whatever is no field is advice. */
export function parseLessons(text: string): Lesson[] {
  return sectionsOf(text).flatMap(({ depth, heading, line, body }): Lesson | [] => {
    const [, id, title = ''] = /^([^\s:]+):?\s*(.*)$/.exec(heading) ?? [];
    if (depth < 2 || id === undefined) return [];
    const fields = body.map((row) => (row.quoted ? null : FIELD.exec(row.text)));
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
