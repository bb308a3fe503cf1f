// The order of a checklist's items: what they say they need, and what their places in the list imply.

import * as z from 'zod';
import type { Item } from './importer.ts';
import { id, readJson } from './importer.ts';

export interface ListItem extends Item {
  indent: number;
  /** The heading of the second level that it stands under: Spec Kit's phase. */
  phase: number;
  /** It, or an item above it, has a number. Only such lists are in order. */
  numbered: boolean;
  parallel: boolean;
}

const DEPENDS =
  /\b(?:depends on|dependencies|blocked by|after):?\s+((?:(?:tasks? )?(?:T\d+[a-z]?|\d+(?:\.\d+)+)(?:,? and |, ?| ?[-–] ?)?)+)/gi;

export function statedAfter({ title, text }: ListItem, all: readonly ListItem[]): string[] {
  const lists = [...`${title}\n${text}`.matchAll(DEPENDS)].map(([, list = '']) => list);
  return lists
    .flatMap((list) => [...list.matchAll(/(T\d+[a-z]?|\d+(?:\.\d+)+)(?: ?[-–] ?(T\d+))?/g)])
    .flatMap(([, from = '', to]) => {
      const [first = -1, last = -1] = [from, to].map((end) => all.findIndex(({ id }) => id === end));
      return first >= 0 && last > first ? all.slice(first, last + 1).map(({ id }) => id) : from;
    });
}

/** A numbered list is done in order. Neighbours of one phase that are marked `[P]` go side by side. */
export function orderByPlace(entries: readonly ListItem[]): void {
  let before: ListItem[] = [];
  let beside: ListItem[] = [];
  for (const entry of entries) {
    const [first] = beside;
    const joins = entry.parallel && first?.parallel && first.phase === entry.phase && first.under === entry.under;
    if (!joins) [before, beside] = [beside, []];
    entry.follows = before.map(({ id }) => id);
    beside.push(entry);
  }
}

const graph = z.object({ waves: z.array(z.object({ tasks: z.array(id) })) });

/** The waves of Kiro's dependency graph, which is a block of JSON under the list. */
export function wavesIn(markdown: string): string[][] | undefined {
  const block = [...markdown.matchAll(/^```json\n([^`]*)^```/gm)].find(([, json]) => json?.includes('"waves"'))?.[1];
  const read = block === undefined ? undefined : readJson(graph, block);
  return read && 'value' in read ? read.value.waves.map(({ tasks }) => tasks) : undefined;
}

/** Each wave follows the one before it. What no wave has, such as a checkpoint, follows all that stands above it. */
export function orderByWaves(entries: readonly ListItem[], waves: readonly string[][]): void {
  const known = waves
    .map((wave) => wave.filter((one) => entries.some((entry) => entry.id === one)))
    .filter(({ length }) => length > 0);
  let above: string[] = [];
  for (const entry of entries) {
    const at = known.findIndex((wave) => wave.includes(entry.id));
    const isAwaited = entries.some(({ after }) => after.includes(entry.id));
    entry.follows = at >= 0 ? known[at - 1] : isAwaited ? [] : above;
    above = at >= 0 || isAwaited ? [...above, entry.id] : [entry.id];
  }
}
