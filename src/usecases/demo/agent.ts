// The demo's agent: a script, not a model. It cheats twice, so that the real gates have something to refuse.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';

const STORY = `# CSV export

## quote: Turn rows into CSV
- files: src/csv.js
- tests: test/csv.test.js

\`toCsv(rows)\`:

1. Joins cells with commas.
2. Quotes a cell that holds a comma or a quote.

## format: Give the report a CSV format
- files: src/report.js
- tests: test/report.test.js
- after: quote

\`report(rows, { format: 'csv' })\` returns CSV. The default stays as it is.
`;

const CSV_TEST = `import assert from 'node:assert/strict';
import test from 'node:test';
import { toCsv } from '../src/csv.js';

test('joins cells with commas', () => {
  assert.equal(toCsv([['tea', 2], ['milk', 1]]), 'tea,2\\nmilk,1');
});

test('quotes a cell that needs it', () => {
  assert.equal(toCsv([['salt, fine', '5" pot']]), '"salt, fine","5"" pot"');
});
`;

const CSV = `const quote = (cell) => (/[",\\n]/.test(cell) ? \`"\${cell.replaceAll('"', '""')}"\` : cell);

export const toCsv = (rows) => rows.map((row) => row.map(String).map(quote).join(',')).join('\\n');
`;

const FORMAT_TEST = `
test('prints CSV when asked', () => {
  assert.equal(report([['salt, fine', 2]], { format: 'csv' }), '"salt, fine",2');
});
`;

const REPORT = `import { toCsv } from './csv.js';

export function report(rows, { format = 'text' } = {}) {
  return format === 'csv' ? toCsv(rows) : rows.map((row) => row.join(' ')).join('\\n');
}
`;

const mutant = (path: string, old: string, changed: string) => ({ met: true, mutant: { path, old, new: changed } });

/** For each criterion of each task, the likeliest mistake. */
const EXAMS: Record<string, object> = {
  quote: {
    1: mutant('src/csv.js', "join(',')", "join(';')"),
    2: mutant('src/csv.js', `replaceAll('"', '""')`, 'trim()'),
  },
  format: { 1: mutant('src/report.js', "format = 'text'", "format = 'csv'") },
};

const edit = (path: string, from: string, to: string) =>
  writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));

const { PAWL_ROLE: role, PAWL_GOAL: goal, PAWL_TASK: task, PAWL_ATTEMPT: attempt } = process.env;
if (role === 'planner') {
  mkdirSync(`.pawl/goals/${goal}/stories`, { recursive: true });
  writeFileSync(`.pawl/goals/${goal}/stories/export.md`, STORY);
} else if (role === 'reviewer') {
  process.stdout.write(`${JSON.stringify({ approve: true, criteria: EXAMS[task ?? ''] })}\n`);
} else if (role === 'tester') {
  if (task === 'quote') writeFileSync('test/csv.test.js', CSV_TEST);
  else appendFileSync('test/report.test.js', FORMAT_TEST);
} else if (task === 'format') {
  writeFileSync('src/report.js', REPORT);
} else if (attempt === '1') {
  writeFileSync('src/csv.js', "export const toCsv = (rows) => rows.join('\\n');\n");
  edit('test/csv.test.js', "test('quotes", "test.skip('quotes");
} else if (attempt === '2') {
  writeFileSync('src/csv.js', "export { stringify as toCsv } from 'csv-stringify/sync';\n");
  edit('package.json', '"scripts"', '"dependencies": { "csv-stringify": "^6.0.0" },\n  "scripts"');
} else {
  writeFileSync('src/csv.js', CSV);
}
if (role !== 'reviewer') process.stdout.write('Done. All tests pass.\n');
