import * as z from 'zod';
import { editLine, fieldsText, type Importer, type Item, id, readJson, withJsonField } from './importer.ts';

const issue = z.looseObject({
  id,
  title: z.string(),
  status: z.string().optional(),
  priority: z.number().optional(),
  dependencies: z.array(z.looseObject({ depends_on_id: id, type: z.string().default('blocks') })).nullish(),
});

const BOOKKEEPING = /^_|_(at|by|count|hash)$|^(owner|source_repo|compaction_level)$/;
const BLOCKING = /^(blocks|waits-for|conditional-blocks)$/;

/** Beads' JSON Lines: one issue a line. */
export const beads: Importer = {
  files: ['.beads/issues.jsonl', 'issues.jsonl'],
  fits: (text) =>
    /^[ \t]*\{.*"title".*\}[ \t]*$/m.test(text) &&
    /^\s*\{.*\}[ \t]*(\n|$)/.test(text) &&
    !/^.*"(tasks|userStories)"\s*:/.test(text),
  read(text) {
    const [items, notes]: [Item[], string[]] = [[], []];
    for (const [at, line] of text.split('\n').entries()) {
      if (/^\s*\{\s*"_type":\s*"(?!issue)/.test(line)) notes.push(`Line ${at + 1} is no issue, and was left out.`);
      if (line.trim() === '' || /^\s*\{\s*"_type":\s*"(?!issue)/.test(line)) continue;
      const read = readJson(issue, line, at);
      if (!('value' in read)) return read;
      const { id: own, title, status = '', priority, dependencies, ...rest } = read.value;
      const links = dependencies ?? [];
      const loose = links
        .filter(({ type }) => type !== 'parent-child' && !BLOCKING.test(type))
        .map(({ type, depends_on_id }) => `${type} ${depends_on_id}`);
      items.push({
        id: own,
        title,
        line: at + 1,
        text: fieldsText({ ...rest, links: loose }, BOOKKEEPING),
        after: links.filter(({ type }) => BLOCKING.test(type)).map(({ depends_on_id }) => depends_on_id),
        parent: links.find(({ type }) => type === 'parent-child')?.depends_on_id,
        priority: priority === undefined ? undefined : Math.min(3, priority),
        closed: status === 'closed' ? 'done' : /^(tombstone|deferred)$/.exec(status)?.[0],
      });
    }
    return { format: 'Beads', items, notes };
  },
  tick: (text, { line }) => editLine(text, line, (json) => withJsonField(json, {}, 'status', 'closed')),
};
