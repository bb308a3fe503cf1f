import * as z from 'zod';
import { fieldsText, type Importer, type Item, id, lineFinder, readJson, withJsonField } from './importer.ts';

const entry = z.looseObject({
  id,
  title: z.string(),
  status: z.string().nullish(),
  priority: z.string().nullish(),
  dependencies: z.array(id).nullish(),
});
const list = z.looseObject({ tasks: z.array(entry.extend({ subtasks: z.array(entry).nullish() })) });

const PRIORITIES = ['critical', 'high', 'medium', 'low'];
const BOOKKEEPING = /^(parent(Task)?Id|(created|updated)At|subtasks)$/;

function itemOf({
  id: own,
  title,
  status,
  priority,
  dependencies,
  ...rest
}: z.infer<typeof entry>): Omit<Item, 'line'> {
  const rank = PRIORITIES.indexOf(priority?.toLowerCase() ?? '');
  const closed = /^(done|completed|cancelled|deferred)$/i
    .exec(status ?? '')?.[0]
    .toLowerCase()
    .replace('completed', 'done');
  return {
    id: own,
    title,
    text: fieldsText(rest, BOOKKEEPING),
    after: dependencies ?? [],
    priority: rank < 0 ? undefined : rank,
    closed,
  };
}

/** Task Master's `tasks.json`, with tags or without. */
export const taskMaster: Importer = {
  files: ['.taskmaster/tasks/tasks.json', 'tasks/tasks.json', 'tasks.json'],
  fits: (text) => /^\s*\{/.test(text) && /"tasks"\s*:/.test(text),
  read(text, { tag }) {
    const read = readJson(
      z.preprocess(
        (data) =>
          typeof data === 'object' && data && 'tasks' in data && Array.isArray(data.tasks) ? { master: data } : data,
        z.record(z.string(), list),
      ),
      text,
    );
    if (!('value' in read)) return read;
    const tags = Object.keys(read.value);
    const chosen =
      tag ??
      tags.find((name) => name === 'master' && read.value.master?.tasks.length) ??
      tags.find((name) => read.value[name]?.tasks.length) ??
      'master';
    const tasks = read.value[chosen]?.tasks;
    if (!tasks) return { message: `It has no tag "${chosen}".`, fix: `Give --tag one of: ${tags.join(', ')}.` };
    const lineOf = lineFinder(text);
    const isTagged = !Array.isArray(JSON.parse(text).tasks);
    if (isTagged) lineOf(chosen);
    const items = tasks.flatMap((task, at) => {
      const jsonPath = [...(isTagged ? [chosen] : []), 'tasks', at];
      const whole = { ...itemOf(task), line: lineOf(task.title), jsonPath };
      const parts = (task.subtasks ?? []).map((part, nth) => ({
        ...itemOf(part),
        line: lineOf(part.title),
        jsonPath: [...jsonPath, 'subtasks', nth],
      }));
      // A bare number in a subtask is a sibling where there is one, and otherwise a task.
      const full = (other: string) => (parts.some((part) => part.id === other) ? `${task.id}.${other}` : other);
      return [
        whole,
        ...parts.map((part) => ({
          ...part,
          id: full(part.id),
          after: part.after.map((other) => (other === part.id ? other : full(other))),
          parent: task.id,
        })),
      ];
    });
    const others = tags.filter((name) => name !== chosen && read.value[name]?.tasks.length);
    return {
      format: 'Task Master',
      items,
      otherTags: others,
      notes: others.map((name) => `The tag "${name}" was left out. Import it into another goal with --tag.`),
    };
  },
  tick: (text, item) => withJsonField(text, item, 'status', 'done'),
};
