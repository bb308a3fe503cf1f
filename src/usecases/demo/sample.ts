export const DEMO_GOAL = 'csv-export';
export const DEMO_REQUEST = 'Add a CSV export to the report command';

export const SAMPLE: Record<string, string> = {
  'package.json': `${JSON.stringify({ name: 'report', type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'src/report.js': `export function report(rows) {
  return rows.map((row) => row.join(' ')).join('\\n');
}
`,
  'test/report.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { report } from '../src/report.js';

test('prints a line for each row', () => {
  assert.equal(report([['tea', 2], ['milk', 1]]), 'tea 2\\nmilk 1');
});
`,
};
