import type { Item } from './importer.ts';

/** Gives each repeat of an id one of its own. A mention of that id then means the nearest item above, or else the first. */
export function withUniqueIds<T extends Item>(items: readonly T[], notes: string[] = []): T[] {
  const written = new Set(items.map(({ id }) => id.toLowerCase()));
  const taken = new Set<string>();
  const latest = new Map<string, string>();
  const meant = (id: string) => latest.get(id) ?? id;
  return items.map((item) => {
    const isFree = (name: string) =>
      !taken.has(name.toLowerCase()) && (name === item.id || !written.has(name.toLowerCase()));
    let id = item.id;
    for (let nth = 2; !isFree(id); nth++) id = `${item.id}-${nth}`;
    if (id !== item.id) notes.push(`"${item.id}" at line ${item.line} is called ${id}, since an id must be unique.`);
    const linked = { ...item, id, after: item.after.map(meant), parent: item.parent && meant(item.parent) };
    taken.add(id.toLowerCase());
    latest.set(item.id, id);
    return linked;
  });
}
