import { expect, test } from 'vitest';
import { BASE, blockers, codeFor, honest, INTAKE, nodeTest, ONCE, quickWorld, testsFor } from '../support/world.js';

const TASKS = 'specs/1/tasks.md';

async function imported(files, script, ...flags) {
  const w = quickWorld({ files: { ...BASE, ...files }, story: null, script });
  w.write({ [INTAKE]: `---\n${ONCE}\n---\n# The goal\n` });
  const { code, out } = await w.pawl('plan', 'import', 'g', 'specs/1', ...flags);
  expect(code, out).toBe(0);
  return w;
}

test('a plan runs as it is written, waits only where it must for a person, and is ticked as it lands', async () => {
  const plan = [
    'T1 Checkpoint: confirm that nothing is failing so far',
    'T2 Manually test the old screen',
    'T3 Refactor src/old.js to use a sum',
    'T4 [US1] Implement and test `a` per specs/1/contracts/a.md',
    'T5 Document how it works for new staff',
  ];
  const files = {
    [TASKS]: plan.map((line) => `- [ ] ${line}\r\n`).join(''),
    'specs/1/contracts/a.md': '# a\n',
    'specs/1/spec.md': '### User Story 1 - Count\n\n1. `a(1)` is 2\n',
  };
  const script = {
    'builder T3': { write: { 'src/old.js': 'export const double = (n) => n + n;\n' } },
    'tester T4': { write: testsFor('a') },
    'builder T4': { write: codeFor('a') },
    'builder T5': { write: { 'docs/a.md': '# a\n' } },
  };
  const w = await imported(files, script, '--tick');
  const waiting = await w.approveAndRun();
  expect([waiting.code, waiting.json.fix, w.landed()], waiting.out).toEqual([
    3,
    'pawl confirm g T2',
    ['T1', 'T3', 'T4', 'T5'],
  ]);
  expect(waiting.json.tasks[3].criteria.at(-1)).toMatchObject({ text: '`a(1)` is 2', status: 'proven' });
  expect(w.calls().map(({ task }) => task)).toEqual(['T3', 'T4', 'T4', 'T5']);
  expect(w.git('show', '--format=', '--name-only', 'pawl/g')).toBe(`docs/a.md\n${TASKS}`);

  const { declarations } = (await w.pawl('drift', '--json')).json;
  expect(declarations.filter(({ source }) => source === TASKS).map(({ landed }) => landed?.branch)).toEqual([
    'pawl/g',
    'pawl/g',
    'pawl/g',
  ]);

  expect([(await w.pawl('confirm', 'g', 'T2')).code, (await w.terminal(['confirm', 'g', 'T2'])).code]).toEqual([3, 0]);
  w.write({ 'later.txt': 'later' });
  w.sh('git add later.txt && git commit -qm Later');
  expect([
    (await w.run()).code,
    (await w.pawl('sync', 'g')).code,
    (await w.pawl('verify', 'main..pawl/g')).code,
  ]).toEqual([0, 0, 0]);
  expect(w.git('show', `pawl/g:${TASKS}`)).toBe(files[TASKS].replaceAll('[ ]', '[x]').trim());
});

test('a cited document and the task file are not written, and an unrelated test finishes no feature', async () => {
  const files = {
    [TASKS]: '- [ ] Add `a` per rules.md\n- [ ] Implement and test tax on a price\n',
    'specs/1/rules.md': 'Round down\n',
  };
  const idle = nodeTest("import { double } from '../src/old.js';", ['again', 'assert.equal(double(3), 6)']);
  const w = await imported(files, {
    'tester 1': honest('a')['tester a'],
    'builder 1': { write: { ...codeFor('a'), 'specs/1/rules.md': 'Round up\n', [TASKS]: '' } },
    'tester 2': { write: { 'test/more.test.js': idle } },
  });
  const { json } = await w.approveAndRun();
  expect([json.tasks[0].findings.map(({ file }) => file), blockers(json, '2'), w.landed()]).toEqual([
    ['specs/1/rules.md', TASKS],
    ['red'],
    [],
  ]);
});

test('a check that fails goes to the builder, even if it failed before the goal began', async () => {
  const files = { [TASKS]: '- [ ] Run the tests\n', 'src/old.js': 'export const double = (n) => n * 3;\n' };
  const w = await imported(files, { builder: { write: { 'src/old.js': BASE['src/old.js'] } } });
  expect([(await w.approveAndRun()).code, w.calls()[0].prompt]).toEqual([0, expect.stringContaining('doubles fails')]);
});

test.each([
  [
    'Kiro',
    { 'requirements.md': '### Requirement 1\n\n#### Acceptance Criteria\n\n1. It adds\n2. It carries\n' },
    '\n  - _Requirements: 1.2_',
    'It carries',
  ],
  [
    'OpenSpec',
    {
      'specs/sums/spec.md':
        '### Requirement: Carry digits\n\n#### Scenario: Nine\n- **WHEN** 9 gains 1\n- **THEN** it is 10\n',
    },
    '',
    'WHEN 9 gains 1, THEN it is 10',
  ],
])('the last task that a %s requirement is about has to prove it', async (_, spec, cites, criterion) => {
  const files = Object.fromEntries(Object.entries(spec).map(([path, text]) => [`specs/1/${path}`, text]));
  const w = await imported(
    { ...files, [TASKS]: `- [ ] 1. Read carry digits${cites}\n- [ ] 2. Print carry digits${cites}\n` },
    {},
  );
  const { tasks } = (await w.pawl('plan', 'show', 'g', '--json')).json;
  expect(tasks.map(({ criteria }) => criteria.map(({ text }) => text))).toEqual([
    ['Read carry digits'],
    ['Print carry digits', criterion],
  ]);
});
