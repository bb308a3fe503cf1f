import { Stop } from '../../core/stop.ts';
import { ItemTree } from '../../importers/flatten.ts';
import { readTaskFile } from '../../importers/task-file.ts';
import { kindOf } from '../../prose/task-kind.ts';
import { type Declaration, idOf } from './declaration.ts';

/** The files that other tools keep their tasks in. A TODO list has promises in plain bullets too, so it is not one. */
export const isTaskFile = (path: string): boolean => /(^|\/)tasks\.md$/i.test(path);

/**
 * The promises of a task file, read as `plan import` reads it. What only gathers other items, was given up, or asks for
 * a test run or for a person, promises no code.
 */
export function itemsIn(source: string, text: string): Declaration[] | Stop {
  const read = readTaskFile(source, text);
  if (read instanceof Stop) return read;
  const tree = new ItemTree(read.items);
  return read.items.flatMap((item): Declaration | [] => {
    const { title, written = title, text: details, line, under } = item;
    const [closed, kind] = [tree.closedOf(item), kindOf(item)];
    const isGivenUp = closed !== undefined && closed !== 'done';
    if (isGivenUp || tree.partsOf(item).length > 0 || kind === 'check' || kind === 'manual') return [];
    const above = tree.lineage(item).slice(1).reverse();
    const context = [read.title, under, ...above.map((one) => one.title)].filter((one) => one !== undefined);
    return {
      id: idOf(written),
      source,
      line,
      text: written,
      ticked: closed === 'done',
      context,
      item: { title, details, kind },
    };
  });
}
