import { markdownExcess } from '../core/limits.ts';
import { type Line, sectionsOf } from '../core/plan/sections.ts';
import type { Importer, Item } from './importer.ts';

const BOX = /^(\s*)(?:(?:[-*+]|\d+[.)])\s*)?\[([ xX~-]?)\](?!\()(\\?\*)?\s*(.*)$/;
const NUMBER = /^\**(T\d+[a-z]?|\d+(?:\.\d+)+|\d+(?=\.))\**[.:]?\**\s+/;
const DEPENDS =
  /\b(?:depends on|dependencies|blocked by|after):?\s+((?:(?:tasks? )?(?:T\d+[a-z]?|\d+(?:\.\d+)+)(?:,? and |, ?| ?[-–] ?)?)+)/gi;

interface Entry extends Item {
  indent: number;
  /** The heading of the second level that it stands under: Spec Kit's phase. */
  phase: number;
  /** The headings between that and it. */
  under: string;
  numbered: boolean;
  parallel: boolean;
}

function entryOf(line: Line, nth: number): Omit<Entry, 'phase' | 'under'> | undefined {
  const [box, space = '', mark = '', optional, said = ''] =
    (line.quoted ? null : BOX.exec(line.text.replaceAll('\t', '    '))) ?? [];
  if (box === undefined || said.trim() === '') return undefined;
  const number = NUMBER.exec(said);
  const title = said
    .slice(number?.[0].length ?? 0)
    .replace(/^(\[(P|US\d+)\]\s*)+/, '')
    .trim();
  const closed = /x/i.test(mark) ? 'done' : /^~~.*~~$/.test(title) ? 'struck out' : undefined;
  const priority = /[([]P([0-3])[)\]]/.exec(said)?.[1];
  const own = {
    id: number?.[1] ?? `${nth}`,
    numbered: number !== null,
    indent: space.length,
    parallel: /\[P\]/.test(said),
  };
  return {
    ...own,
    title,
    closed,
    after: [],
    text: optional ? 'The source marks this as optional.' : '',
    priority: priority === undefined ? undefined : Number(priority),
  };
}

function statedAfter({ title, text }: Entry, all: readonly Entry[]): string[] {
  const lists = [...`${title}\n${text}`.matchAll(DEPENDS)].map(([, list = '']) => list);
  return lists
    .flatMap((list) => [...list.matchAll(/(T\d+[a-z]?|\d+(?:\.\d+)+)(?: ?[-–] ?(T\d+))?/g)])
    .flatMap(([, from = '', to]) => {
      const [first, last] = [from, to].map((end) => all.findIndex(({ id }) => id === end));
      return first !== undefined && last !== undefined && first >= 0 && last > first
        ? all.slice(first, last + 1).map(({ id }) => id)
        : from;
    });
}

/** A numbered list is done in order. Neighbours of one phase that are marked `[P]` go side by side. */
function order(entries: readonly Entry[]): void {
  let [before, beside]: Entry[][] = [[], []];
  for (const entry of entries) {
    const joins =
      entry.parallel && beside?.[0]?.parallel && beside[0].phase === entry.phase && beside[0].under === entry.under;
    if (!joins) [before, beside] = [beside, []];
    entry.after.push(...(before ?? []).map(({ id }) => id));
    beside?.push(entry);
  }
}

/** Any Markdown checklist, and so the `tasks.md` of Spec Kit, OpenSpec and Kiro. */
export const checklist: Importer = {
  files: ['tasks.md', 'TODO.md'],
  fits: () => true,
  read(markdown) {
    const excess = markdownExcess(markdown);
    if (excess) return excess;
    const [entries, loose, notes]: [Entry[], string[], string[]] = [[], [], []];
    let [title, phase, rank]: [string?, number?, number?] = [];
    for (const { depth, heading, line, body } of sectionsOf(
      markdown.replace(/<!--[\s\S]*?-->/g, (comment) => comment.replace(/[^\n]/g, '')),
    )) {
      if (depth === 1) title ??= heading;
      if (depth <= 2) [phase, rank] = [line, Number(/Priority: P(\d)/i.exec(heading)?.[1] ?? Number.NaN)];
      const above: Entry[] = [];
      if (depth > 1) loose.push(`${heading}:`);
      for (const row of body) {
        const found = entryOf(row, entries.length + 1);
        const indent = found?.indent ?? row.text.replaceAll('\t', '    ').search(/\S/);
        while (indent >= 0 && (above.at(-1)?.indent ?? -1) >= indent) above.pop();
        const owner = above.at(-1);
        if (found) {
          const priority = found.priority ?? (rank === undefined || Number.isNaN(rank) ? undefined : Math.min(3, rank));
          const entry = { ...found, priority, phase: phase ?? 0, under: heading, parent: owner?.id };
          entries.push(entry);
          above.push(entry);
        } else if (owner) owner.text += `\n${row.text.slice(Math.min(indent, owner.indent + 2))}`;
        else if (!/^\s*-{3,}\s*$/.test(row.text)) loose.push(row.text);
      }
    }
    if (entries.length === 0)
      return {
        message: 'It has no checklist, and is no task file that pawl knows.',
        fix: 'Write each task as "- [ ] what to do".',
      };

    const byId = new Map(entries.toReversed().map((entry) => [entry.id, entry]));
    for (const entry of entries) {
      // Kiro puts "2.1" under "2", and sometimes not by indenting it. One with work of its own comes before its parts.
      const above = entry.parent ?? (entry.numbered ? entry.id.replace(/\.\d+$/, '') : entry.id);
      const parent = above === entry.id ? undefined : byId.get(above);
      const works = parent?.text.split('\n').some((line) => /^\s*[-*] (?!_)/.test(line));
      entry.parent = works ? undefined : parent?.id;
      entry.text = [entry.text.trim(), entry.under && entry.under !== title && `Under: ${entry.under}`]
        .filter(Boolean)
        .join('\n\n');
      entry.after.push(...statedAfter(entry, entries), ...(works && parent ? [parent.id] : []));
    }
    const parents = new Set(entries.map(({ parent }) => parent));
    const leaves = entries.filter(({ id, numbered }) => numbered && !parents.has(id));
    // Tests that are to fail until later tasks are done could never land, and pawl has each task tested first anyway.
    const ahead = ({ under }: Entry) => Number(/^tests? (for|first)/i.test(under));
    if (leaves.some(ahead))
      notes.push("Each phase's tests were put after its code, since pawl writes every task's tests first.");
    order(leaves.toSorted((a, b) => a.phase - b.phase || ahead(a) - ahead(b)));
    const format = /^T\d/.test(leaves[0]?.id ?? '')
      ? 'Spec Kit'
      : /_Requirements:/.test(markdown)
        ? 'Kiro'
        : leaves.length > 0
          ? 'OpenSpec'
          : 'Markdown';
    return {
      format,
      title,
      text: loose
        .join('\n')
        .replace(/\n{3,}/g, '\n\n')
        .trim(),
      items: entries,
      notes,
    };
  },
};
