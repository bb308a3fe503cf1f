import { sha256 } from '../core/hash.ts';
import { inert } from '../core/text.ts';
import type { Item } from './importer.ts';
import { importerFor } from './registry.ts';
import { withUniqueIds } from './unique-ids.ts';

/** Names an item by its id and its words, so that a tick never goes to another that has taken its place. */
export const markOf = ({ id, title }: Pick<Item, 'id' | 'title'>): string =>
  sha256(`${id} ${inert(title)}`).slice(0, 8);

/** A task file with the marked item done, and with it each item that only gathers parts which are now all done. */
export function ticked(file: string, mark: string): string {
  const [, bom = '', written = ''] = /^(\ufeff?)(.*)$/s.exec(file) ?? [];
  const text = inert(written.replaceAll('\r\n', '\n'));
  const importer = importerFor(text);
  const first = importer.read(text, {});
  const lists = 'items' in first ? [first, ...(first.otherTags ?? []).map((tag) => importer.read(text, { tag }))] : [];
  const isMarked = (item: Item) => !item.closed && markOf(item) === mark;
  const items = lists
    .map((list) => ('items' in list ? withUniqueIds(list.items) : []))
    .find((all) => all.some(isMarked));

  const done: Item[] = [];
  for (let item = items?.find(isMarked); item && !item.closed && !done.includes(item); ) {
    done.push(item);
    const { parent }: Item = item;
    const isLast: boolean = !items?.some((other) => other.parent === parent && !other.closed && !done.includes(other));
    item = isLast ? items?.find(({ id }) => id === parent) : undefined;
  }
  return bom + done.reduce(importer.tick, written);
}
