import type { RootContent } from 'mdast';
import { blocksOf, piecesOf } from './markdown.ts';

export interface Line {
  number: number;
  text: string;
  /** In a code fence, quotation or HTML block, where nothing is a field. */
  quoted: boolean;
}

export interface Section {
  /** 0 for what stands before the first heading. */
  depth: number;
  heading: string;
  line: number;
  body: Line[];
}

/** Without one of these, a piece is plain text under at most the heading that it starts with. */
const NEEDS_PARSING = /```|~~~|^[-*+\d.) \t]*[<>]|^[ \t]*[-=]+[ \t]*$|^[ \t]+#/m;

const titleOf = (line: string): string =>
  line
    .trim()
    .replace(/^#+|(?<=\s)#+$/g, '')
    .trim();

/** Turns the spaces, bullets and headings that word processors and quick typing leave into Markdown's own. */
export const withPlainMarks = (markdown: string): string =>
  markdown
    .replaceAll('\u00a0', ' ')
    .replace(/^([ \t]*)[•◦▪‣●·–—][ \t]*/gm, '$1- ')
    .replace(/^(#{2,6})(?=[^\s#]+:)/gm, '$1 ');

/** Cuts Markdown at its headings. Lines stay as written. */
export function sectionsOf(markdown: string): Section[] {
  const source = withPlainMarks(markdown);
  const lines: Line[] = source.split('\n').map((text, index) => ({ number: index + 1, text, quoted: false }));
  const headings = [{ depth: 0, heading: '', line: 0, end: 0 }];

  const walk = (nodes: readonly RootContent[], top: boolean): void => {
    for (const node of nodes) {
      const [line, end] = [node.position?.start.line ?? 0, node.position?.end.line ?? 0];
      const first = lines[line - 1]?.text ?? '';
      if (node.type === 'heading' && top) {
        headings.push({ depth: node.depth, heading: titleOf(first), line, end });
      } else if (node.type === 'list' || node.type === 'listItem') {
        walk(node.children, false);
      } else if (node.type === 'blockquote' || node.type === 'html' || /^\s*(```|~~~)/.test(first)) {
        for (const inside of lines.slice(line - 1, end)) inside.quoted = true;
      }
    }
  };
  for (const piece of piecesOf(source)) {
    const { above, text } = piece;
    const [first = '', marks] = /^(#{1,6})(?:[ \t].*)?$/m.exec(text) ?? [];
    if (NEEDS_PARSING.test(text)) walk(blocksOf(piece), true);
    else if (marks) headings.push({ depth: marks.length, heading: titleOf(first), line: above + 1, end: above + 1 });
  }

  return headings.map(({ end, ...heading }, index) => ({
    ...heading,
    body: lines.slice(end, (headings[index + 1]?.line ?? lines.length + 1) - 1),
  }));
}
