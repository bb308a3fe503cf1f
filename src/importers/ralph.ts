import * as z from 'zod';
import { fieldsText, type Importer, id, lineFinder, readJson, withJsonField } from './importer.ts';

const ids = z.array(id).nullish();
const story = z.looseObject({
  id: id.optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  priority: z.coerce.number().optional().catch(undefined),
  passes: z.boolean().optional(),
  dependsOn: ids,
  dependencies: ids,
});
const prd = z.preprocess(
  (data) => (Array.isArray(data) ? { userStories: data } : data),
  z.looseObject({ project: z.string().optional(), userStories: z.array(story) }),
);

/** A Ralph loop's `prd.json`. Its priorities are an order, which the tasks keep. */
export const ralph: Importer = {
  files: ['prd.json', 'scripts/ralph/prd.json'],
  fits: (text) => /^\s*[{[]/.test(text) && /"(userStories|passes)"\s*:/.test(text),
  read(text) {
    const read = readJson(prd, text);
    if (!('value' in read)) return read;
    const { project, userStories, ...about } = read.value;
    const [lineOf, list] = [lineFinder(text), /^\s*\[/.test(text) ? [] : ['userStories']];
    const items = userStories
      .map((one, at) => ({
        ...one,
        id: one.id ?? `${at + 1}`,
        place: { line: lineOf(one.title ?? one.description), jsonPath: [...list, at] },
      }))
      .sort((a, b) => (a.priority ?? 1e9) - (b.priority ?? 1e9))
      .map(({ id: own, title, priority, passes, dependsOn, dependencies, place, ...rest }) => ({
        ...place,
        id: own,
        title: title ?? `${rest.description ?? own}`,
        text: fieldsText(rest, /^$/),
        after: [...(dependsOn ?? []), ...(dependencies ?? [])],
        priority: priority === undefined ? undefined : Math.min(3, priority),
        closed: passes ? 'done' : undefined,
      }));
    return { format: 'Ralph', title: project, text: fieldsText(about, /^branchName$/), items, notes: [] };
  },
  tick: (text, item) => withJsonField(text, item, 'passes', true),
};
