import type { Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

/** A run of whole lines that can be parsed alone. */
export interface Piece {
  /** The lines, and the characters, that stand before it. */
  above: number;
  offset: number;
  text: string;
}

/** A longer list is cut at its next item. */
const PIECE_LINES = 100;

/** Text is taken as written, because `src/**` and `__init__.py` are not emphasis. Reading those marks is also what is slow. */
const INLINE = [
  'attention',
  'autolink',
  'characterEscape',
  'characterReference',
  'codeText',
  'hardBreakEscape',
  'htmlText',
  'labelEnd',
  'labelStartImage',
  'labelStartLink',
];

/** Cuts where nothing encloses a heading or an item, since the parser's time grows with the square of a document's lists. */
export function piecesOf(markdown: string): Piece[] {
  const starts = [{ above: 0, offset: 0 }];
  let closer: RegExp | undefined;
  let offset = 0;
  for (const [at, line] of markdown.split('\n').entries()) {
    const [, marks, info = ''] = /^ {0,3}(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    const fence = marks?.startsWith('`') && info.includes('`') ? undefined : marks;
    const long = at - (starts.at(-1)?.above ?? 0) >= PIECE_LINES;
    if (closer) closer = closer.test(line) ? undefined : closer;
    else if (fence) closer = new RegExp(`^ {0,3}${fence[0]}{${fence.length},}\\s*$`);
    else if (/^ {0,3}<!--(?!.*-->)/.test(line)) closer = /-->/;
    else if (/^ {0,3}<(pre|script|style|textarea)\b(?!.*<\/)/i.test(line)) closer = /<\/(pre|script|style|textarea)>/i;
    else if (/^ {0,3}<\/?(details|div|p|table|summary|section|center)\b/i.test(line)) closer = /^\s*$/;
    else if ((at > 0 && /^#{1,6}([ \t]|$)/.test(line)) || (long && /^([-*+]|\d+[.)]) +\S/.test(line)))
      starts.push({ above: at, offset });
    offset += line.length + 1;
  }
  return starts.map((start, nth) => ({
    ...start,
    text: markdown.slice(start.offset, (starts[nth + 1]?.offset ?? offset) - 1),
  }));
}

/** Its blocks, with their places in the whole document. */
export function blocksOf({ above, offset, text }: Piece): RootContent[] {
  const shift = (node: Nodes): void => {
    for (const point of node.position ? [node.position.start, node.position.end] : []) {
      point.line += above;
      point.offset = (point.offset ?? 0) + offset;
    }
    if ('children' in node) node.children.forEach(shift);
  };
  const root = fromMarkdown(text, { extensions: [{ disable: { null: INLINE } }] });
  shift(root);
  return root.children;
}

/** The items of every list, outer ones first, each as its first paragraph is written. */
export function listItemsIn(markdown: string): { text: string; ordered: boolean }[] {
  const itemsUnder = (node: Nodes): { text: string; ordered: boolean }[] =>
    node.type !== 'list'
      ? []
      : node.children.flatMap(({ children }) => {
          const { start, end } = children[0]?.position ?? {};
          return [
            { text: markdown.slice(start?.offset ?? 0, end?.offset ?? 0), ordered: node.ordered === true },
            ...children.flatMap(itemsUnder),
          ];
        });
  return piecesOf(markdown).flatMap(blocksOf).flatMap(itemsUnder);
}

/** A `<!--` in a short code span is shown to a reader, and opens nothing. With `unclosed`, one that is never closed hides the rest. */
export const withoutComments = (markdown: string, { unclosed = false } = {}): string =>
  markdown.replace(/(?<![`\\])`[^`\s][^`\n]{0,20}`(?!`)|<!--.*?(?:-->|$)/gs, (found) =>
    found.startsWith('<') && (unclosed || found.endsWith('-->')) ? '' : found,
  );
