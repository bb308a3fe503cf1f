import { MOST_DEPTH, MOST_TASKS, overLimit } from '../core/limits.ts';
import { isName } from '../core/plan/paths.ts';
import type { Item } from './importer.ts';

export function itemsExcess(items: readonly Item[]): string | undefined {
  if (items.length > MOST_TASKS) return overLimit('The file', MOST_TASKS, 'tasks');
  const parents = new Map(items.map(({ id, parent }) => [id, parent]));
  const isDeep = ({ id }: Item) => {
    const line = new Set<string>();
    for (
      let up: string | undefined = id;
      up !== undefined && !line.has(up) && line.size <= MOST_DEPTH;
      up = parents.get(up)
    )
      line.add(up);
    return line.size > MOST_DEPTH;
  };
  return items.some(isDeep) ? overLimit('The nesting', MOST_DEPTH, 'levels') : undefined;
}

/** The items that are work to do, each with what it had from its parents, and waiting only for others of them. */
export function flatten(items: readonly Item[], notes: string[]): { open: Item[]; closed: Item[] } {
  const byId = new Map<string, Item>();
  const parts = new Map<string | undefined, Item[]>();
  const names = new Map<Item, string>();
  const taken = new Set<string>();
  for (const item of items) {
    const plain = item.id.replace(/[^\p{L}\p{N}_.-]+/gu, '-').slice(0, 70);
    let name = isName(plain) ? plain : `task-${names.size + 1}`;
    for (let nth = 2; taken.has(name.toLowerCase()); nth++) name = `${plain}-${nth}`;
    if (name !== item.id) notes.push(`"${item.id}" is called ${name}, since an id must be plain and unique.`);
    taken.add(name.toLowerCase());
    names.set(item, name);
    if (!byId.has(item.id)) byId.set(item.id, item);
    parts
      .set(item.parent, parts.get(item.parent) ?? [])
      .get(item.parent)
      ?.push(item);
  }
  const lineage = (item: Item): Item[] => {
    const line = [item];
    for (let up = byId.get(item.parent ?? ''); up && !line.includes(up); up = byId.get(up.parent ?? '')) line.push(up);
    return line;
  };
  const closedOf = (item: Item) => lineage(item).find(({ closed }) => closed)?.closed;
  const openParts = (item: Item) =>
    (parts.get(item.id) ?? []).filter((part) => !closedOf(part) && !lineage(item).includes(part));
  const leavesOf = (item: Item): Item[] =>
    closedOf(item) ? [] : openParts(item).length > 0 ? openParts(item).flatMap(leavesOf) : [item];

  // What a finished item waited for still comes before what waits for it.
  const awaited = (other: string, by: Item, seen = new Set<string>()): Item[] => {
    const item = byId.get(other);
    if (!item && seen.size === 0)
      notes.push(`${by.id} depends on "${other}", which the source doesn't have. That was left out.`);
    if (!item || seen.has(other) || lineage(by).includes(item)) return [];
    return closedOf(item) ? item.after.flatMap((earlier) => awaited(earlier, by, seen.add(other))) : leavesOf(item);
  };
  const open = items.flatMap((item): Item | [] => {
    const [, ...above] = lineage(item);
    if (closedOf(item)) return [];
    if (openParts(item).length > 0) {
      notes.push(`${item.id} "${item.title}" gathers other items, so its text and dependencies went to each of them.`);
      return [];
    }
    const after = [item, ...above].flatMap((one) => one.after).flatMap((other) => awaited(other, item));
    return {
      ...item,
      id: names.get(item) ?? item.id,
      after: [...new Set(after.flatMap((one) => names.get(one) ?? []))],
      priority: [item, ...above].find(({ priority }) => priority !== undefined)?.priority,
      text: [item.text, ...above.map(({ title, text }) => `Part of: ${title}\n${text}`.trim())]
        .filter(Boolean)
        .join('\n\n'),
    };
  });
  return { open, closed: items.flatMap((item) => (closedOf(item) ? { ...item, closed: closedOf(item) } : [])) };
}
