import { isName } from '../core/plan/paths.ts';
import { MOST_DEPTH, MOST_TASKS, overLimit } from '../core/size-limits.ts';
import type { Item } from './importer.ts';
import { markOf } from './tick.ts';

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

/** The source has put it off, and not given it up, so whatever needs it must still wait. */
export const PUT_OFF = 'deferred';

/** Each item's id, in a form that a task may have. */
function plainNames(items: readonly Item[], notes: string[]): Map<Item, string> {
  const names = new Map<Item, string>();
  const taken = new Set<string>();
  for (const item of items) {
    const plain = item.id.replace(/[^\p{L}\p{N}_.-]+/gu, '-').slice(0, 70);
    const first = isName(plain) ? plain : `task-${names.size + 1}`;
    let name = first;
    for (let nth = 2; taken.has(name.toLowerCase()); nth++) name = `${first}-${nth}`;
    if (name !== item.id) notes.push(`"${item.id}" is called ${name}, since an id must be plain and unique.`);
    taken.add(name.toLowerCase());
    names.set(item, name);
  }
  return names;
}

/** Items with unique ids, as a tree. */
export class ItemTree {
  readonly byId: ReadonlyMap<string, Item>;
  private readonly parts = new Map<string | undefined, Item[]>();

  constructor(items: readonly Item[]) {
    this.byId = new Map(items.map((item) => [item.id, item]));
    for (const item of items) if (!this.parts.get(item.parent)?.push(item)) this.parts.set(item.parent, [item]);
  }

  /** The item, and then each that it is a part of. */
  lineage(item: Item): Item[] {
    const line = [item];
    for (let up = this.byId.get(item.parent ?? ''); up && !line.includes(up); up = this.byId.get(up.parent ?? ''))
      line.push(up);
    return line;
  }

  partsOf(item: Item): Item[] {
    return (this.parts.get(item.id) ?? []).filter((part) => !this.lineage(item).includes(part));
  }

  /** An item is given up with its parent. It is never done, or put off, just because its parent is. */
  closedOf(item: Item): string | undefined {
    return (
      item.closed ?? this.lineage(item).find(({ closed }) => closed && closed !== 'done' && closed !== PUT_OFF)?.closed
    );
  }

  /** The work that is left of an item: its open parts, or else itself if it is open. */
  workOf(item: Item): Item[] {
    const inner = this.partsOf(item).flatMap((part) => this.workOf(part));
    return inner.length > 0 || this.closedOf(item) ? inner : [item];
  }
}

const linksOf = ({ after, follows = [] }: Item) => [
  ...after.map((id) => ({ id, isNeeded: true })),
  ...follows.map((id) => ({ id, isNeeded: false })),
];

/**
 * The items that are work to do, each with what it had from its parents, and waiting only for others of them. An item
 * that was put off is among them, still `closed`, if one of them needs it. `isManual` items hold up only what needs them.
 */
export function flatten(
  items: readonly Item[],
  isManual: (item: Item) => boolean,
  notes: string[],
): { open: Item[]; closed: Item[] } {
  const tree = new ItemTree(items);
  const names = plainNames(items, notes);
  const work = new Set(items.filter((item) => tree.workOf(item)[0] === item));

  function awaitedBy(by: Item): Item[] {
    const awaited: Item[] = [];
    // What a finished or bypassed item waited for still comes before what waits for it.
    const through = new Set([by]);
    for (const passed of through) {
      for (const { id, isNeeded } of tree.lineage(passed).flatMap(linksOf)) {
        const item = tree.byId.get(id);
        if (!item && passed === by)
          notes.push(`${by.id} depends on "${id}", which the source doesn't have. That was left out.`);
        if (!item || tree.lineage(by).includes(item)) continue;
        const left = [...(item.closed === PUT_OFF && isNeeded ? [item] : []), ...tree.workOf(item)];
        const bypassed = left.length === 0 ? [item] : isNeeded ? [] : left.filter(isManual);
        awaited.push(...left.filter((one) => !bypassed.includes(one)));
        for (const one of bypassed) through.add(one);
      }
    }
    return awaited;
  }

  const waits = new Map<Item, Item[]>();
  // A set's loop also visits what is added to it.
  for (const item of work) {
    const putOffAbove = tree.lineage(item).filter((above) => above !== item && above.closed === PUT_OFF);
    const awaited = item.closed ? [] : [...putOffAbove, ...awaitedBy(item)];
    waits.set(
      item,
      [...new Set(awaited)].filter((one) => one !== item),
    );
    for (const one of awaited) work.add(one);
  }
  for (const item of items.filter((one) => !work.has(one) && !tree.closedOf(one)))
    notes.push(`${item.id} "${item.title}" gathers other items, so its text and dependencies went to each of them.`);

  const taskOf = (item: Item): Item => {
    const [, ...above] = tree.lineage(item);
    return {
      ...item,
      mark: markOf(item),
      id: names.get(item) ?? item.id,
      after: (waits.get(item) ?? []).flatMap((one) => names.get(one) ?? []),
      priority: [item, ...above].find(({ priority }) => priority !== undefined)?.priority,
      background: [...above.map(({ title, text }) => `${title}\n${text}`.trim()), ...(item.background ?? [])],
    };
  };
  return {
    open: items.filter((item) => work.has(item)).map(taskOf),
    closed: items.flatMap((item) =>
      tree.closedOf(item) && !work.has(item) ? { ...item, closed: tree.closedOf(item) } : [],
    ),
  };
}
