import type { Item } from '../../importers/importer.ts';
import { itemsAbout, type Requirement } from '../../importers/spec.ts';
import { kindOf } from '../../prose/task-kind.ts';
import type { ImportedTask } from './task-text.ts';

/**
 * Gives each open item its kind and its share of the spec. A requirement is only met once all of its tasks are done, so
 * the last feature among them has to prove it, and the others have it as background.
 */
export function importedTasks(
  open: readonly Item[],
  requirements: readonly Requirement[],
): { tasks: ImportedTask[]; unplaced: Requirement[] } {
  const tasks = open.map(
    (item): ImportedTask => ({ ...item, kind: item.closed ? 'manual' : kindOf(item), criteria: [] }),
  );
  const unplaced: Requirement[] = [];
  for (const requirement of requirements) {
    const { id, title, criteria } = requirement;
    const candidates = id === undefined ? tasks.filter(({ kind }) => kind === 'feature') : tasks;
    const about = new Set(itemsAbout(requirement, candidates));
    const own = tasks.filter((task) => about.has(task));
    const last = own.findLast(({ kind }) => kind === 'feature');
    last?.criteria.push(...criteria);
    const told = [title, ...criteria.map((text) => `- ${text}`)].join('\n');
    for (const task of own.filter((one) => one !== last)) task.background = [...(task.background ?? []), told];
    if (own.length === 0 && id === undefined) unplaced.push(requirement);
  }
  return { tasks, unplaced };
}
