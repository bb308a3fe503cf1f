import { markdownExcess } from '../core/size-limits.ts';
import { pathsIn } from '../prose/paths.ts';
import { type Line, sectionsOf } from '../prose/sections.ts';
import { type ListItem, orderByPlace, orderByWaves, statedAfter, wavesIn } from './checklist-order.ts';
import { editLine, type Importer } from './importer.ts';
import { withUniqueIds } from './unique-ids.ts';

/** A box with any one mark in it. Only a tick means done: people use the others for "started", "later" and "unsure". */
const BOX = /^(\s*)(?:(?:[-*+]|\d+[.)])\s*)?\[(\p{Emoji_Presentation}|[^\]]?)\ufe0f?\](?![(:[])(\\?\*(?!\*))?\s*(.*)$/u;
const TICK = /[xX✓✔✅☑]/u;
const NUMBER = /^\**(T\d+[a-z]?|\d+(?:\.\d+)+|\d+(?=\.))\**[.:]?\**\s+/;
/** In Spec Kit's notes, "[P] tasks = different files" explains a label, and "[1]" is a footnote. */
const NO_MARK = /[P\d]/;
/** Lists under these headings are for reviewing the plan itself. */
const REVIEW_OF_THE_PLAN =
  /^\W*((task |format )?validation checklist|review (& acceptance )?checklist|execution status)/i;

function entryOf(line: Line, nth: number): Omit<ListItem, 'phase'> | undefined {
  const [box, space = '', mark = '', optional, said = ''] =
    (line.quoted ? null : BOX.exec(line.text.replaceAll('\t', '    '))) ?? [];
  if (box === undefined || said.trim() === '' || NO_MARK.test(mark)) return undefined;
  const number = NUMBER.exec(said);
  const title = said
    .slice(number?.[0].length ?? 0)
    .replace(/^(\[(P|US\d+)\]\s*)+/, '')
    .trim();
  const priority = /[([]P([0-3])[)\]]/.exec(said)?.[1];
  return {
    id: number?.[1] ?? `${nth}`,
    title,
    text: '',
    line: line.number,
    written: said.trim(),
    numbered: number !== null,
    indent: space.length,
    parallel: /\[P\]/.test(said),
    closed: TICK.test(mark) ? 'done' : /^~~.*~~$/.test(title) ? 'struck out' : undefined,
    after: [],
    background: optional ? ['what the source marks as optional'] : [],
    priority: priority === undefined ? undefined : Number(priority),
  };
}

/** The items as they are written, each with the text that is indented under it, and all else that the file says. */
function readEntries(markdown: string): { title?: string; entries: ListItem[]; loose: string[] } {
  const [entries, loose]: [ListItem[], string[]] = [[], []];
  let title: string | undefined;
  let phase = 0;
  let rank: number | undefined;
  const uncommented = markdown.replace(/<!--[\s\S]*?-->/g, (comment) => comment.replace(/[^\n]/g, ''));
  for (const { depth, heading, line, body } of sectionsOf(uncommented)) {
    if (depth === 1) title ??= heading;
    if (depth <= 2) {
      const priority = /Priority: P(\d)/i.exec(heading)?.[1];
      [phase, rank] = [line, priority === undefined ? undefined : Math.min(3, Number(priority))];
    }
    if (depth > 1) loose.push(`${heading}:`);
    const above: ListItem[] = [];
    for (const row of body) {
      const read = entryOf(row, entries.length + 1);
      const found = read?.numbered || !REVIEW_OF_THE_PLAN.test(heading) ? read : undefined;
      const indent = found?.indent ?? row.text.replaceAll('\t', '    ').search(/\S/);
      while (indent >= 0 && (above.at(-1)?.indent ?? -1) >= indent) above.pop();
      const owner = above.at(-1);
      if (found) {
        // Kiro puts "2.1" under "2", and sometimes not by indenting it.
        const parent = owner?.id ?? (found.numbered ? /^(.+)\.\d+$/.exec(found.id)?.[1] : undefined);
        const numbered = found.numbered || owner?.numbered === true;
        const under = heading === title ? undefined : heading;
        const entry = { ...found, priority: found.priority ?? rank, phase, under, parent, numbered };
        entries.push(entry);
        above.push(entry);
      } else if (owner) owner.text += `\n${row.text.slice(Math.min(indent, owner.indent + 2))}`;
      else if (!/^\s*-{3,}\s*$/.test(row.text)) loose.push(row.text);
    }
  }
  return { title, entries, loose };
}

/** A heading such as "### Task 1.1: Do this", with a tick at either end if it is done. */
const TASK_HEADING = /^#{2,4} (?:([✅✓✔]) )?Task (\d+(?:\.\d+)*)[:.]? (.+?)( [✅✓✔].*)?$/u;

/** Some files have no boxes, and give each task a heading. This makes a checklist of them, line for line. */
function withBoxes(markdown: string): string {
  let isInTask = false;
  const asItem = (line: string) => {
    const [heading, tickBefore, number = '', title, tickAfter] = TASK_HEADING.exec(line) ?? [];
    if (/^#{1,4} /.test(line)) isInTask = heading !== undefined;
    if (heading)
      return `- [${tickBefore || tickAfter ? 'x' : ' '}] ${number}${number.includes('.') ? '' : '.'} ${title}`;
    return isInTask ? `  ${line}` : line;
  };
  return markdown.split('\n').map(asItem).join('\n');
}

/** An item with steps or files of its own doesn't only gather its parts: it is a task, and comes before them. */
function separateWorkingParents(entries: readonly ListItem[]): void {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  for (const entry of entries) {
    const parent = byId.get(entry.parent ?? '');
    const works =
      parent !== undefined && (/^\s*[-*] (?!_)/m.test(parent.text) || pathsIn(parent.title, () => false).length > 0);
    if (works) entry.after.push(parent.id);
    if (works || !parent) entry.parent = undefined;
  }
}

function formatOf(markdown: string, leaves: readonly ListItem[]): string {
  if (/^T\d/.test(leaves[0]?.id ?? '')) return 'Spec Kit';
  if (/_Requirements:/.test(markdown)) return 'Kiro';
  return leaves.length > 0 ? 'OpenSpec' : 'Markdown';
}

/** Any Markdown checklist, and so the `tasks.md` of Spec Kit, OpenSpec and Kiro. */
export const checklist: Importer = {
  files: ['tasks.md', 'TODO.md'],
  fits: () => true,
  read(markdown) {
    const excess = markdownExcess(markdown);
    if (excess) return excess;
    const boxed = readEntries(markdown);
    const { title, entries: written, loose } = boxed.entries.length > 0 ? boxed : readEntries(withBoxes(markdown));
    if (written.length === 0)
      return {
        message: 'It has no checklist, and is no task file that pawl knows.',
        fix: 'Write each task as "- [ ] what to do".',
      };

    const notes: string[] = [];
    const stated = written.map((entry) => ({ ...entry, text: entry.text.trim(), after: statedAfter(entry, written) }));
    const entries = withUniqueIds(stated, notes);
    separateWorkingParents(entries);
    const parents = new Set(entries.map(({ parent }) => parent));
    const leaves = entries.filter((entry) => entry.numbered && !parents.has(entry.id));
    // Tests that are to fail until later tasks are done could never land, and pawl has each task tested first anyway.
    const ahead = ({ under = '' }: ListItem) => Number(/^tests? (for|first)/i.test(under));
    if (leaves.some(ahead))
      notes.push("Each phase's tests were put after its code, since pawl writes every task's tests first.");
    const waves = wavesIn(markdown);
    if (waves) orderByWaves(leaves, waves);
    else orderByPlace(leaves.toSorted((a, b) => a.phase - b.phase || ahead(a) - ahead(b)));
    const text = loose
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim();
    return { format: formatOf(markdown, leaves), title, text, items: entries, notes };
  },
  tick: (text, { line }) =>
    editLine(text, line, (row) =>
      row.startsWith('#') ? row.replace(/\s*$/, ' ✅$&') : row.replace(/\[[^\]]{0,3}\]/u, '[x]'),
    ),
};
