import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { flatten } from '../../src/importers/flatten.ts';
import { requirementsIn } from '../../src/importers/spec.ts';
import { readTaskFile } from '../../src/importers/task-file.ts';
import { markOf, ticked } from '../../src/importers/tick.ts';
import { mentionsIn } from '../../src/prose/mentions.ts';
import { kindOf } from '../../src/prose/task-kind.ts';

const itemsOf = (content) =>
  readTaskFile('f', typeof content === 'string' ? content : JSON.stringify(content, null, 1)).items;
const flat = (content) => flatten(itemsOf(content), (item) => kindOf(item) === 'manual', []);
const shape = (content) => flat(content).open.map(({ id, after }) => `${id}<${after}`);

test.each([
  ['Implement and test tax on a price', 'feature'],
  ['Verify each webhook signature', 'feature'],
  ['Add a test mode to the mailer', 'feature'],
  ['Add a manual refresh button', 'feature'],
  ['Add withTax in src/tax.js, with tests', 'feature'],
  ['Refactor the parser to support comments', 'feature'],
  ['Run jobs in the order of their priority', 'feature'],
  ['Checkpoint the state of a job to disk', 'feature'],
  ['Validation: reject an empty name', 'feature'],
  ['Document upload and preview', 'feature'],
  ['Run the tests on every push', 'chore'],
  ['Checkpoint: confirm that nothing is failing so far', 'check'],
  ['Checkpoint - Ensure all tests pass, ask the user if questions arise', 'check'],
  ['Run the test suite and mend what breaks', 'check'],
  ['Refactor src/sum.js to use a loop, with the same behaviour', 'refactor'],
  ['Document how pricing works for new staff', 'chore'],
  ['Set up the project and its linter', 'chore'],
  ['Add httpx to pyproject.toml', 'chore'],
  ['Write unit and integration tests for the basket', 'tests'],
  ['Verify that a search survives a reload', 'tests'],
  ['Manual testing: the chart resizes', 'manual'],
  ['Obtain an API key from the bank', 'manual'],
  ['Create a pull request for review', 'manual'],
  ['Create PR module: open_request(owner, title) in src/bot/requests.py', 'feature'],
  ['Create the pull request service', 'feature'],
  ['Deploy the service to production', 'manual'],
])('"%s" is of the kind %s', (title, kind) => expect(kindOf({ title, text: '' })).toBe(kind));

test.each([
  ['Add withTax per pricing-rules.md in src/tax.js', ['src/tax.js'], ['pricing-rules.md']],
  ['Add withTax in src/tax.js (data-model.md)', ['src/tax.js'], ['data-model.md']],
  ['Add the route of specs/1/contracts/tax.yaml to src/api.js', ['src/api.js'], ['specs/1/contracts/tax.yaml']],
  ['Add withTax in src/tax.js and update README.md', ['src/tax.js', 'README.md'], []],
  ['Update quickstart.md with the new flag', ['quickstart.md'], []],
])('"%s" writes %j, and only cites %j', (text, files, cited) =>
  expect(mentionsIn(text)).toEqual({ files, tests: [], cited }),
);

describe('no open item is lost, and order holds', () => {
  const task = (id, status, more) => ({ id, title: `Add thing ${id}`, status, ...more });
  const waves = '```json\n{"waves":[{"id":0,"tasks":["1.1","2.1"]},{"id":1,"tasks":["1.2"]}]}\n```\n';
  test.each([
    ['under a ticked parent', '- [ ] 1.0 A\n- [x] 1.1 B\n  - [ ] C\n- [ ] 1.2 D\n', ['1.0<', '3<1.0', '1.2<3']],
    ['above its own parts', '- [ ] T1 Add A in src/a.js\n  - [ ] B\n- [ ] T2 C\n', ['T1<', '2<T1', 'T2<2']],
    ['under a ticked number', '- [x] 1. A\n- [x] 1.1 B\n- [ ] 1.2 C\n', ['1.2<']],
    [
      'with any mark',
      ['~', '/', '>', '?', '🔄'].map((mark, n) => `- [${mark}] T${n} A\n`).join(''),
      ['T0<', 'T1<T0', 'T2<T1', 'T3<T2', 'T4<T3'],
    ],
    [
      'with a repeated id',
      '- [ ] T1 A\n- [ ] T2 B\n- [ ] T1 C\n- [ ] T3 D (depends on T1)\n',
      ['T1<', 'T2<T1', 'T1-2<T2', 'T3<T1-2'],
    ],
    [
      'past a manual step',
      '- [ ] T1 A\n- [ ] T2 Manually test it\n- [ ] T3 B\n- [ ] T4 C, depends on T2\n',
      ['T1<', 'T2<T1', 'T3<T1', 'T4<T2,T3'],
    ],
    [
      "in Kiro's waves",
      `- [ ] 1.1 A\n- [ ] 1.2 B\n- [ ] 2.1 C\n- [ ] 3. Checkpoint\n\n${waves}`,
      ['1.1<', '1.2<1.1,2.1', '2.1<', '3<1.1,1.2,2.1'],
    ],
    ['under headings', '### Task 1: A ✅\nText\n### Task 2: B\n### Task 3: C\n', ['2<', '3<2']],
    [
      'under a task that is done',
      { tasks: [task(1, 'done', { subtasks: [task(1, 'pending')] }), task(2, 'pending', { dependencies: [1] })] },
      ['1.1<', '2<1.1'],
    ],
    [
      'behind a task that was put off',
      { tasks: [task(1, 'deferred'), task(2, 'pending', { dependencies: [1] }), task(3, 'deferred')] },
      ['1<', '2<1'],
    ],
  ])('%s', (_, content, wanted) => expect(shape(content)).toEqual(wanted));

  test('past thousands of finished items', () => {
    const rows = Array.from({ length: 6000 }, (_, n) => `- [${n % 5999 ? 'x' : ' '}] T${n} A\n`);
    expect(shape(rows.join(''))).toEqual(['T0<', 'T5999<T0']);
  });

  test('in any checklist', () => {
    const row = fc.record({
      mark: fc.constantFrom(' ', 'x', '~', '?'),
      id: fc.constantFrom('1.', '1.1', '1.2', '2.', '2.1', 'T1', ''),
      indent: fc.constantFrom('', '  '),
    });
    const property = fc.property(fc.array(row, { minLength: 1, maxLength: 9 }), (rows) => {
      const text = rows.map(({ mark, id, indent }, at) => `${indent}- [${mark}] ${id} Add item${at}`).join('\n');
      const { open, closed } = flat(text);
      const told = open.flatMap(({ title, background }) => [title, ...background]).join(' ');
      for (const [at, { mark }] of rows.entries()) if (mark !== 'x') expect(told, text).toContain(`item${at}`);
      expect(closed.length, text).toBe(rows.filter(({ mark }) => mark === 'x').length);
    });
    fc.assert(property, { seed: 19, numRuns: 300 });
  });
});

const json = (data) => JSON.stringify(data, null, 1);
test.each([
  [
    '\ufeff- [ ] 1. A\r\n  - [x] 1.1 B\r\n  - [~] 1.2 C\r\n- [ ] 2. D\r\n',
    '1.2',
    '\ufeff- [x] 1. A\r\n  - [x] 1.1 B\r\n  - [x] 1.2 C\r\n- [ ] 2. D\r\n',
  ],
  [
    json({ tasks: [{ id: 1, title: 'C', status: 'pending' }] }),
    '1',
    json({ tasks: [{ id: 1, title: 'C', status: 'done' }] }),
  ],
  [
    json({ userStories: [{ id: 'S', title: 'C', passes: false }] }),
    'S',
    json({ userStories: [{ id: 'S', title: 'C', passes: true }] }),
  ],
  [
    '{"id":"a","title":"A"}\n{"id":"c","title":"C","status":"open"}\n',
    'c',
    '{"id":"a","title":"A"}\n{"id":"c","title":"C","status":"closed"}\n',
  ],
  ['- [ ] 1. Another has its place\n', '1', '- [ ] 1. Another has its place\n'],
])('a tick changes only its own item, and a parent that is then done, in %j', (text, id, wanted) =>
  expect(ticked(text, markOf({ id, title: 'C' }))).toBe(wanted),
);

test.each(['', '    '])("a spec's numbered criteria are all read, past a note, with a margin of %j", (margin) => {
  const list = '1. A\n\n   A note.\n2. B\n   wraps\n3. C'.replace(/^(?=.)/gm, margin);
  expect(requirementsIn(`### Requirement 1\n\n${list}\n`).flatMap(({ criteria }) => criteria)).toEqual([
    'A',
    'B wraps',
    'C',
  ]);
});
