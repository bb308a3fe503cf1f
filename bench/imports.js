// Imports real plan files with every item reopened: `npm run bench -- imports [tuned|untuned]`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chosen, fetched, taskFilesOf } from './repositories.js';
import { git, pawl, repository, scratch, target } from './rig.js';

/** By repository and file, the kind that a model gave every fifth task from its text alone, as a letter each. */
const LABELS = JSON.parse(readFileSync(join(import.meta.dirname, 'import-kinds.json'), 'utf8'));
const LETTERS = { feature: 'f', refactor: 'r', chore: 'c', check: 'k', manual: 'm' };
const EVERY = 5;
const MOST_LABELLED = 12;

const reopened = (text) =>
  text
    .replace(/^(\s*(?:[-*+]|\d+\.) )\[[xX]\]/gm, '$1[ ]')
    .replace(/("status":\s*)"(done|closed|completed)"/g, '$1"open"')
    .replace(/("passes":\s*)true/g, '$1false');

/** How many items a file has, counted without the importers. */
function itemsIn(path, text) {
  if (path.endsWith('.md'))
    return (
      text.replace(/^```[\s\S]*?^```/gm, '').match(/^\s*([-*+]|\d+\.) \[[^P\]]\]/gm)?.length ??
      text.match(/^#+ Task \d/gm)?.length ??
      0
    );
  if (path.endsWith('.jsonl')) return text.trim().split('\n').length;
  const data = JSON.parse(text);
  const list =
    data.userStories ?? data.tasks ?? [data.master, ...Object.values(data)].find((tag) => tag?.tasks.length).tasks;
  return list.reduce((sum, { subtasks }) => sum + 1 + (subtasks?.length ?? 0), 0);
}

export default async function imports([which]) {
  const rows = [];
  for (const { name, at, tuned = false } of chosen(which)) {
    for (const path of taskFilesOf(fetched(name), at)) {
      const text = reopened(git(fetched(name), 'show', `${at}:${path}`));
      const root = repository(scratch(), { [path]: text, '.pawl/config.yaml': 'test: npm test\n' });
      const { json } = pawl(root, ['plan', 'import', 'g', path]);
      if (json.error) console.log(`        ${name} ${path}: ${JSON.stringify(json.error).slice(0, 300)}`);
      const { tasks = [], closed = [], notes = [] } = json;
      const lost =
        itemsIn(path, text) - tasks.length - closed.length - notes.filter((note) => /gathers other/.test(note)).length;
      const sample = tasks.filter((_, nth) => nth % EVERY === 0).slice(0, MOST_LABELLED);
      const labels = LABELS[`${name} ${path}`] ?? '';
      const missed = sample.filter(({ kind }, nth) => labels[nth] !== LETTERS[kind]);
      if (process.env.VERBOSE) {
        console.log(`# ${name} ${path}${lost ? ` lost ${lost}` : ''}`);
        for (const task of missed)
          console.log(labels ? `${labels[sample.indexOf(task)]} ${task.kind}` : '-', task.title);
      }
      rows.push({ name, tuned, lost, labelled: sample.length, right: sample.length - missed.length });
    }
  }
  const sum = (some, key) => some.reduce((total, row) => total + row[key], 0);
  const files = `${rows.length} files of ${new Set(rows.map(({ name }) => name)).size} repositories`;
  target(
    `items lost from ${files}`,
    `${sum(rows, 'lost')}`,
    rows.every(({ lost }) => lost === 0),
    'none',
  );
  for (const tuned of new Set(rows.map((row) => row.tuned))) {
    const [right, all] = ['right', 'labelled'].map((key) =>
      sum(
        rows.filter((row) => row.tuned === tuned),
        key,
      ),
    );
    target(`kinds as labelled, ${tuned ? 'tuned' : 'untuned'}`, `${right} of ${all}`, right >= all * 0.9, '90%');
  }
}
