// The parts of an issue or a pull request that say what is wanted, as opposed to its template.

import { anyOf } from '../patterns/regexp.ts';
import { withoutComments } from './markdown.ts';
import { type Line, sectionsOf } from './sections.ts';

export const ACCEPTANCE = /^\W*(acceptance([ _]?criteria)?|criteria|scenarios?|definition of done|done when)\W*$/i;

export const NOT_CRITERIA =
  /^\W*(out of scope|non-?goals?|not in scope|(steps|how) to reproduce|references|links|checklist)\W*$/i;

/** The labels of the parts that say what is wanted, the surest first. */
const WANTED = [
  ACCEPTANCE,
  /\bexpect(ed)?\b|\b(desired|proposed|suggested|new) (behaviou?r|solution|change|feature)|solution you.d like|^(requirements?|proposal|solution)$|should happen/i,
];

const BOILERPLATE = anyOf(
  [
    /out of scope|non-?goals?|not in scope|\bto reproduce|^reproduc|(actual|current) (behaviou?r|result|output)|what happened/,
    /^(your )?(environment|platform|desktop|smartphone|system|browsers?|screenshots?|stack ?trace)( \(.*| info\w*| details)?$/,
    /^(\w+ )?(versions?|logs?|log output)$|version (are|do|did) you|^what version/,
    /checklist|type of change|existing issue|code of conduct|been tested|test plan|^testing$|alternatives/,
    /^additional|anything else|^(notes?|references|links|related( issues?)?|context)$/,
  ],
  'i',
);

/** A line that a template leaves. */
const LEFT_BY_A_TEMPLATE = /^\W*no response\W*$|^\W*a clear and concise description|^\W*(fixes|closes|resolves) #/i;

/** A line that tells of the writer or their machine, unless it stands among what is wanted. */
const ABOUT_THE_WRITER = anyOf(
  [
    /^\s*[-*+] \[.\] (I|My)\b/,
    /^\s*[-*+] \W*[\w./-]+( [\w./-]+)?\W*( |:)\s*v?\d+(\.[\dx]+)+\S*\s*$/,
    /^\s*[-*+] \W*(os|browser|device|platform|version)\W*(:|\d)/,
  ],
  'i',
);

const isWanted = (label: string): boolean => WANTED.some((pattern) => pattern.test(label));

interface Part {
  label: string;
  /** A bold line is deeper than any heading. */
  depth: number;
  lines: Pick<Line, 'text' | 'quoted'>[];
}

function partsOf(markdown: string): Part[] {
  return sectionsOf(markdown).flatMap(({ heading, depth, body }) => {
    const parts: Part[] = [{ label: heading, depth, lines: [] }];
    for (const { text, quoted } of body) {
      const label = quoted
        ? undefined
        : /^\*\*([^*]+)\*\*:?\s*$|^([A-Z][\w ]{3,30}):\s*$/.exec(text)?.slice(1).find(Boolean);
      if (label && (text.startsWith('*') || [BOILERPLATE, ...WANTED].some((known) => known.test(label))))
        parts.push({ label, depth: 7, lines: [] });
      else if (quoted || !LEFT_BY_A_TEMPLATE.test(text)) parts.at(-1)?.lines.push({ text, quoted });
    }
    return parts;
  });
}

/** A table's rows as the items of a list, less its header and a column of numbers. */
const withTablesAsLists = (text: string): string =>
  text.replace(/^\|.*\n\|[-:| ]+\n/gm, '').replace(/^\|(.*)\|[ \t]*$/gm, (_, row: string) => {
    const cells = row.split(/(?<!\\)\|/).map((cell) => cell.trim());
    return `- ${cells.filter((cell, at) => cell !== '' && (at > 0 || !/^[A-Z-]*\d+\.?$/.test(cell))).join(', ')}`;
  });

/** What an issue asks for, as Markdown with no headings. It is empty where the issue has only its template. */
export function requestIn(markdown: string): string {
  const parts = partsOf(withoutComments(markdown));
  /** A part's own label, and those of the headings that it stands under. */
  const labelsOf = (at: number): string[] => {
    const { label = '', depth = 0 } = parts[at] ?? {};
    const above = parts.slice(0, at).findLastIndex((part) => part.depth > 0 && part.depth < depth);
    return [label.replace(/^\W+|\W+$/g, ''), ...(above < 0 ? [] : labelsOf(above))];
  };
  const textUnder = (accepts: (labels: string[]) => boolean) =>
    parts
      .map(({ lines }, at) => {
        // The nearest label that is known decides: criteria may stand under "Context".
        const nearest = labelsOf(at).find((label) => isWanted(label) || BOILERPLATE.test(label));
        if (!accepts(labelsOf(at)) || (nearest !== undefined && !isWanted(nearest))) return '';
        const kept = lines.filter(
          ({ text, quoted }) => quoted || nearest !== undefined || !ABOUT_THE_WRITER.test(text),
        );
        return withTablesAsLists(kept.map(({ text }) => text).join('\n'))
          .replace(/^\s*[-*+] (\[.\])?\s*$/gm, '')
          .trim();
      })
      .filter(Boolean)
      .join('\n\n');
  const candidates = [
    ...WANTED.map((pattern) => (labels: string[]) => labels.some((label) => pattern.test(label))),
    () => true,
  ];
  return candidates.map(textUnder).find(Boolean) ?? '';
}
