// With no exam, pawl proves only what it has seen asserted, and refuses no honest work.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/tools.js';
import { BASE, nodeTest, ONCE, quickWorld } from '../support/world.js';

/** Runs a task of one attempt, and gives its state and then each criterion's basis or status. */
async function outcomeOf({ prose, tests, code, ...options }) {
  const story = `## a: Change it\n- files: ${Object.keys(code).join(', ')}\n- tests: ${Object.keys(tests).join(', ')}\n\n${prose}\n`;
  const script = { tester: { write: tests }, builder: { write: code } };
  const [task] = (await quickWorld({ story, script, intake: ONCE, ...options }).approveAndRun()).json.tasks;
  return [task.state, ...task.criteria.map(({ status, basis }) => basis ?? status)];
}

const capTests = (...cases) => nodeTest("import { cap } from '../src/cap.js';", ...cases);

test('a sample is not proven by a test that the runner never finds', async () => {
  const asserting = (line) => `import assert from 'node:assert';\nimport { cap } from '../src/cap.js';\n${line};\n`;
  const outcome = await outcomeOf({
    files: {
      ...BASE,
      'run.sh': 'for file in test/*.check.js; do [ -f "$file" ] || exit 0; node "$file" || exit; done\n',
    },
    config: { test: 'sh run.sh' },
    prose: '1. `cap(12, 10)` is `10`.\n2. `cap(4, 10)` is `4`.',
    tests: {
      'test/big.check.js': asserting('assert.equal(cap(12, 10), 10)'),
      'test/small.test.js': capTests(['small', 'assert.equal(cap(4, 10), 4)']),
    },
    code: { 'src/cap.js': 'export const cap = (n, top) => n - Math.abs(n - top);\n' },
  });
  expect(outcome).toEqual(['landed', 'unproven', 'unproven']);
});

test('a module that crashes as it loads, once it is gutted, proves nothing', async () => {
  const outcome = await outcomeOf({
    prose: 'It caps a number.',
    tests: { 'test/cap.test.js': capTests(['caps a number', 'assert.equal(cap.length, 2)']) },
    code: {
      'src/cap.js':
        'export function cap(n, top) {\n  return { n, top };\n}\nexport const SAMPLE = cap(10, 3).n.toFixed(2);\n',
    },
  });
  expect(outcome).toEqual(['landed', 'unproven']);
});

test('two samples that differ by a minus sign contradict nothing', async () => {
  const outcome = await outcomeOf({
    prose: '1. `cap(5, 3)` is `3`.\n2. `cap(-5, 3)` is `-5`.',
    tests: {
      'test/cap.test.js': capTests(['big', 'assert.equal(cap(5, 3), 3)'], ['small', 'assert.equal(cap(-5, 3), -5)']),
    },
    code: { 'src/cap.js': 'export function cap(n, top) {\n  return Math.min(n, top);\n}\n' },
  });
  expect(outcome).toEqual(['landed', 'sample', 'sample']);
});

test('a change of types alone lands on a test of types', async () => {
  const modules = join(ROOT, 'node_modules');
  const compilerOptions = {
    ...{ target: 'ESNext', module: 'ESNext', moduleResolution: 'Bundler', skipLibCheck: true, types: [] },
    paths: { vitest: [join(modules, 'vitest/dist/index.d.ts')] },
  };
  const slash = (type) => ({ 'src/slash.ts': `export function slash(): ${type} {\n  return '/';\n}\n` });
  const outcome = await outcomeOf({
    files: {
      'package.json': '{"type": "module"}',
      '.gitignore': 'node_modules\n',
      'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src', 'test/*.ts'] }),
      'test/old.test.js': "test('adds', () => expect(1 + 1).toBe(2));\n",
      ...slash('string'),
    },
    config: { test: `PATH=${modules}/.bin:$PATH vitest run --globals --typecheck`, sandbox: 'off' },
    prose: 'The type of the result is a slash.',
    tests: {
      'test/slash.test-d.ts':
        "import { expectTypeOf, test } from 'vitest';\nimport { slash } from '../src/slash';\n\ntest('is typed', () => {\n  expectTypeOf(slash()).toEqualTypeOf<'/'>();\n});\n",
    },
    code: slash("'/'"),
  });
  expect(outcome).toEqual(['landed', 'unproven']);
});
