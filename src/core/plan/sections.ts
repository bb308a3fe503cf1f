import { fromMarkdown } from 'mdast-util-from-markdown';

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

const titleOf = (line: string): string => line.replace(/^\s*#+\s*|\s+#+\s*$/g, '').trim();

/** Cuts at each heading that nothing encloses, since the parser's time grows with the square of a document's lists. */
function piecesOf(lines: readonly string[]): { above: number; text: string }[] {
  const starts = [0];
  let closer: RegExp | undefined;
  for (const [at, line] of lines.entries()) {
    const fence = /^ {0,3}(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    if (closer) closer = closer.test(line) ? undefined : closer;
    else if (fence) closer = new RegExp(`^ {0,3}${fence}+\\s*$`);
    else if (/^ {0,3}<!--(?!.*-->)/.test(line)) closer = /-->/;
    else if (/^ {0,3}<(pre|script|style|textarea)\b(?!.*<\/)/i.test(line)) closer = /<\/(pre|script|style|textarea)>/i;
    else if (/^ {0,3}<\/?(details|div|p|table|summary|section|center)\b/i.test(line)) closer = /^\s*$/;
    else if (at > 0 && /^#{1,6}([ \t]|$)/.test(line)) starts.push(at);
  }
  return starts.map((above, nth) => ({ above, text: lines.slice(above, starts[nth + 1]).join('\n') }));
}

/** Cuts Markdown at its headings. Lines stay as written, because `src/**` and `__init__.py` are not emphasis. */
export function sectionsOf(markdown: string): Section[] {
  const source = markdown
    .replaceAll('\u00a0', ' ')
    .replace(/^([ \t]*)[•◦▪‣●·–—][ \t]*/gm, '$1- ')
    .replace(/^(#{2,6})(?=[^\s#]+:)/gm, '$1 ');
  const lines: Line[] = source.split('\n').map((text, index) => ({ number: index + 1, text, quoted: false }));
  const headings = [{ depth: 0, heading: '', line: 0, end: 0 }];

  const walk = (nodes: ReturnType<typeof fromMarkdown>['children'], above: number, top: boolean): void => {
    for (const node of nodes) {
      const [line, end] = [above + (node.position?.start.line ?? 0), above + (node.position?.end.line ?? 0)];
      const first = lines[line - 1]?.text ?? '';
      if (node.type === 'heading' && top) {
        headings.push({ depth: node.depth, heading: titleOf(first), line, end });
      } else if (node.type === 'list' || node.type === 'listItem') {
        walk(node.children, above, false);
      } else if (node.type === 'blockquote' || node.type === 'html' || /^\s*(```|~~~)/.test(first)) {
        for (const inside of lines.slice(line - 1, end)) inside.quoted = true;
      }
    }
  };
  for (const { above, text } of piecesOf(lines.map((line) => line.text))) {
    const [first = '', marks] = /^(#{1,6})(?:[ \t].*)?$/m.exec(text) ?? [];
    if (NEEDS_PARSING.test(text)) walk(fromMarkdown(text).children, above, true);
    else if (marks) headings.push({ depth: marks.length, heading: titleOf(first), line: above + 1, end: above + 1 });
  }

  return headings.map(({ end, ...heading }, index) => ({
    ...heading,
    body: lines.slice(end, (headings[index + 1]?.line ?? lines.length + 1) - 1),
  }));
}
