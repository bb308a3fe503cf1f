import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { invalid } from '../core/plan/plan.ts';
import type { Stop } from '../core/stop.ts';
import { inert } from '../core/text.ts';
import { itemsExcess } from './flatten.ts';
import type { Imported } from './importer.ts';
import { IMPORTERS, importerFor } from './registry.ts';
import { withUniqueIds } from './unique-ids.ts';
/** Reads another tool's task file, whatever its format. The items have unique ids, and text that is safe to show. */
export function readTaskFile(file: string, written: string, tag?: string): Imported | Stop {
  const text = inert(written);
  const source = importerFor(text).read(text, { tag });
  if (!('items' in source)) return invalid(file, [{ file, ...source }]);
  const excess = itemsExcess(source.items);
  if (excess) return invalid(file, [{ file, message: excess, fix: 'Split it into smaller files.' }]);
  const items = withUniqueIds(source.items, source.notes);
  return { ...source, items: items.map((item) => ({ ...item, title: inert(item.title), text: inert(item.text) })) };
}

/** The task file that a path means: itself, or where it is a folder, the first that a tool would keep there. */
export function taskFileAt(dir: string, path: string): string {
  const isFolder = statSync(resolve(dir, path), { throwIfNoEntry: false })?.isDirectory();
  const inside = IMPORTERS.flatMap(({ files }) => files).map((name) => join(path, name));
  return (isFolder && inside.find((one) => existsSync(resolve(dir, one)))) || path;
}
