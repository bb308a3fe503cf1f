import type { ListItem, Nodes, RootContent } from 'mdast';
import { blocksOf, piecesOf } from '../../prose/markdown.ts';
import { DONE, NEGATIVE, NO_GOAL, ORDERS, promises, sentencesByLine, UNRELEASED } from '../../prose/promises.ts';
import { type Declaration, idOf } from './declaration.ts';

/** A `list` is all promises. A `spec` has them among its prose. A `changelog` claims what its unreleased part lists. */
export type Genre = 'list' | 'spec' | 'changelog';

const VERSION = /\d+\.\d+/;
const BOX = /^(?:\[([^\]P\d]?)\]\*?(?!\()|([☐⬜])|([☑☒✅✔✓]\ufe0f?|DONE:?\s))\s*/u;
const STRUCK = /~~.*?~~|<(s|del|strike)>.*?<\/\1>/g;

/** Bullets and headings as people type them, and as reStructuredText has them, in the form that Markdown wants. */
function tidy(text: string): string {
  const front = /^---\n[\s\S]*?\n---\n/.exec(text)?.[0] ?? '';
  const body = (/^\w+:/m.test(front) ? front.replace(/[^\n]/g, '') + text.slice(front.length) : text)
    .replaceAll('\u00a0', ' ')
    .replace(/^([ \t]*)(?:[•◦▪‣●·–—][ \t]*|-(?=\[.?\]|[A-Z][a-z]))/gm, '$1- ')
    .replace(/^([ \t]*)(?=\[[ xX]\] |[☐☑☒✅✔✓⬜] )/gm, '$1- ')
    .replace(/^(#{2,6})(?=[A-Za-z])/gm, '$1 ')
    .replace(/^(?=[~^]{4})(?<=\S.*\n)([~^])\1{3,}$/gm, '----');
  // A list that is indented as a whole would otherwise be a code block.
  const margin = /^(?: {4,}|\t+)(?=(?:[-*+]|\d+[.)]) )/m.exec(body)?.[0];
  return margin && !/^ {0,3}([-*+]|\d+[.)]) /m.test(body) ? body.replace(new RegExp(`^${margin}`, 'gm'), '') : body;
}

interface Scope {
  context: string[];
  ticked: boolean;
}

/** The promises of a Markdown or plain text file. Text is taken as written, since `__init__.py` is not emphasis. */
export function declarationsIn(source: string, written: string, genre: Genre): Declaration[] {
  const markdown = tidy(written);
  const children = piecesOf(markdown).flatMap(blocksOf);
  const found: Declaration[] = [];
  const raw = ({ position }: Nodes) => markdown.slice(position?.start.offset, position?.end.offset);
  const lineOf = ({ position }: Nodes) => position?.start.line ?? 1;
  const flat = (text: string) =>
    text
      .replace(/<!--.*?-->/gs, '')
      .replace(/\s+/g, ' ')
      .trim();
  const declare = (text: string, line: number, { context, ticked }: Scope) => {
    const whole = text.replace(STRUCK, '').trim();
    const struck = whole !== text && (text.search(STRUCK) === 0 ? !ORDERS.test(whole) : false);
    if (/\p{L}/u.test(whole) && !struck && !NEGATIVE.test(whole))
      found.push({ id: idOf(whole), source, line, text: whole, ticked, context });
  };

  const item = (node: ListItem, scope: Scope): void => {
    const [first] = node.children;
    const said = first?.type === 'paragraph' || first?.type === 'definition' ? flat(raw(first)) : '';
    const [box = '', mark = '', , tick] = BOX.exec(said) ?? [];
    const text = said.slice(box.length);
    if (
      NO_GOAL.test(text.replace(/(?<=.{40}).*/, '').replace(/^(?!.*:).*/, '')) ||
      /^(~~.*~~|<(s|del)>.*>)\W*$/.test(text)
    )
      return;
    const inner = node.children.flatMap((child) => (child.type === 'list' ? child.children : []));
    const ticked = box ? tick !== undefined || /[xX✓✔]/.test(mark) : scope.ticked;
    const heads = inner.length > 0 && (text.endsWith(':') || !promises(text.replace(/^[\d.]+\s+/, '')));
    const note = /^_?(requirements?|notes?|see|refs?|depends on)\b[^:]{0,12}:/i.test(text);
    if (!heads && !note && (genre !== 'spec' || box || promises(text)))
      declare(text, lineOf(node), { ...scope, ticked });
    for (const child of inner) item(child, { context: [...scope.context, text], ticked });
  };

  const listed = children.some(({ type }) => type === 'list');
  const headings: { depth: number; text: string }[] = [];
  let label = '';
  const block = (node: RootContent, next: RootContent | undefined, releasedLater: boolean): void => {
    if (node.type === 'heading') {
      const text = flat(raw(node).replace(/^#+|#+\s*$|\n\s*[-=]+\s*$/g, ''));
      headings.splice(0, headings.length, ...headings.filter(({ depth }) => depth < node.depth), {
        depth: node.depth,
        text,
      });
      label = '';
      return;
    }
    const said = node.type === 'paragraph' ? flat(raw(node)) : '';
    const leads =
      next?.type === 'list' &&
      (/:\W*$/.test(said) || /^\*\*.*\*\*$/.test(said) || /^[\w -]{1,24}$/.test(said)) &&
      !said.includes('. ');
    if (leads) label = said;
    const context = [...headings.map(({ text }) => text), label].filter(Boolean);
    const unreleased = context.some((text) => UNRELEASED.test(text)) || releasedLater;
    if (
      leads ||
      context.some((text) => NO_GOAL.test(text) || text.startsWith('~~')) ||
      (genre === 'changelog' && !unreleased)
    )
      return;
    const scope = { context, ticked: genre === 'changelog' || context.some((text) => DONE.test(text)) };
    if (node.type === 'list') for (const child of node.children) item(child, scope);
    if (node.type !== 'paragraph' || genre === 'changelog') return;
    const bare = genre === 'list' && !listed && headings.length === 0;
    for (const { text, line } of sentencesByLine(raw(node), lineOf(node))) {
      if (promises(text) || (bare && !/^(todos?|roadmap|tasks)\W*$|:$/i.test(text))) declare(flat(text), line, scope);
    }
  };

  // Some changelogs head the coming version with its number, and say "Unreleased" below.
  let pending = false;
  for (const [at, node] of children.entries()) {
    if (node.type === 'heading' && VERSION.test(raw(node))) pending = false;
    if (node.type === 'paragraph' && /^\W*unreleased\W*$/i.test(raw(node))) pending = true;
    else if (node.type === 'heading' && VERSION.test(raw(node)) && genre === 'changelog')
      block({ ...node, depth: 1 }, undefined, false);
    else block(node, children[at + 1], pending);
  }
  return found;
}
