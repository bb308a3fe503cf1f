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

/** Cuts Markdown at its headings. Lines stay as written, because `src/**` and `__init__.py` are not emphasis. */
export function sectionsOf(markdown: string): Section[] {
  const source = markdown
    .replaceAll('\u00a0', ' ')
    .replace(/^([ \t]*)[•◦▪‣●·–—][ \t]*/gm, '$1- ')
    .replace(/^(#{2,6})(?=[^\s#]+:)/gm, '$1 ');
  const lines: Line[] = source.split('\n').map((text, index) => ({ number: index + 1, text, quoted: false }));
  const headings = [{ depth: 0, heading: '', line: 0, end: 0 }];

  const walk = (nodes: ReturnType<typeof fromMarkdown>['children'], top: boolean): void => {
    for (const node of nodes) {
      const [line, end] = [node.position?.start.line ?? 0, node.position?.end.line ?? 0];
      const first = lines[line - 1]?.text ?? '';
      if (node.type === 'heading' && top) {
        const heading = first.replace(/^\s*#+\s*|\s+#+\s*$/g, '').trim();
        headings.push({ depth: node.depth, heading, line, end });
      } else if (node.type === 'list' || node.type === 'listItem') {
        walk(node.children, false);
      } else if (node.type === 'blockquote' || node.type === 'html' || /^\s*(```|~~~)/.test(first)) {
        for (const inside of lines.slice(line - 1, end)) inside.quoted = true;
      }
    }
  };
  walk(fromMarkdown(source).children, true);

  return headings.map(({ end, ...heading }, index) => ({
    ...heading,
    body: lines.slice(end, (headings[index + 1]?.line ?? lines.length + 1) - 1),
  }));
}
