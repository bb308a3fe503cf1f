// Each runner is told, through the project's own command, to run only some tests and to say which lines they ran.
import { expect, test } from 'vitest';
import { homesOf } from '../../src/proof/selection.ts';
import { MAVEN_FILES_WITH_JACOCO } from '../support/maven-project.js';
import { PROJECTS, python, runSuiteIn, SLOW_PROJECTS } from '../support/runner-projects.js';
import { ROOT, STACKS } from '../support/tools.js';
import { lacks, world } from '../support/world.js';

/** For each language, a function whose line with `return 99` no test reaches. */
const BRANCHING = {
  js: (code) => code('{\n  if (n > 9) {\n    return 99;\n  }\n  return n + 1;\n}'),
  py: () => 'def a(n):\n    if n > 9:\n        return 99\n    return n + 1\n',
  java: (code) => code('n + 1').replace('return', 'if (n > 9) {\n      return 99;\n    }\n    return'),
  go: (code) => code('n + 1').replace('return', 'if n > 9 {\n\t\treturn 99\n\t}\n\treturn'),
};

const typescript = {
  ...PROJECTS.Vitest,
  tests: { 'test/a.test.ts': "import { a } from '../src/a';\nit('counts', () => expect(a(1)).toBe(2));\n" },
  source: [
    'src/a.ts',
    (body) => `interface Unused {\n  field: string;\n}\n\nexport const a = (n: number): number => ${body};\n`,
  ],
};
const threads = { ...typescript, suite: `node ${ROOT}/node_modules/.bin/vitest --globals --pool=threads` };
const Maven = { ...PROJECTS.Maven, files: MAVEN_FILES_WITH_JACOCO };
const { Vitest: _commonJs, ...others } = PROJECTS;
const CHOOSING = Object.entries({
  ...others,
  ...SLOW_PROJECTS,
  'pytest with pytest-cov': {
    ...python(`${STACKS}/bin/python -m pytest --cov=pkg --cov=tests --cov-fail-under=100`),
    needs: 'stacks',
  },
  Maven,
  'Vitest on TypeScript': typescript,
  'Vitest in threads': threads,
}).filter(([name]) => !/TAP|XML|PYTHONPATH/.test(name));

test.for(CHOOSING)('%s runs only the chosen tests', async ([, spec], { skip }) => {
  skip(lacks(spec.needs));
  const [path, code] = spec.source;
  const branching = BRANCHING[path.replace(/.*\./, '').replace('ts', 'js')];
  const source = branching?.(code) ?? code('n + 1');
  const w = world({ files: { ...spec.files, ...spec.tests, [path]: source }, env: spec.env, story: null });
  const run = (request) => runSuiteIn(w, spec, request);
  const whole = await run({});
  const own = whole.tests.filter(({ id }) => !/old|doubles/i.test(id));
  expect([whole.selectable, own.length > 0, own.length < whole.tests.length]).toEqual([true, true, true]);
  const chosen = await run({ selection: homesOf(own), measured: [path] });
  expect([chosen.exit.code, chosen.tests]).toEqual([0, own]);

  // Go would answer a second run from its cache.
  if (spec.runner === 'go') expect((await run({})).exit.output).not.toContain('(cached)');

  if (!branching || spec.hasNoCoverage) return;
  const lineOf = (text) => source.split('\n').findIndex((line) => line.includes(text)) + 1;
  expect(['return n + 1', 'return 99'].map((text) => chosen.linesRun[path].includes(lineOf(text)))).toEqual([
    true,
    false,
  ]);
});

test.skipIf(lacks('pytest'))(
  "under unittest a class's broken set-up fails each of its tests, and so does a subtest",
  async () => {
    const w = world({
      story: null,
      files: {
        'test_gone.py': 'import gone\n',
        'test_a.py': `import unittest
class Broken(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise KeyError
    def test_one(self): pass
class Table(unittest.TestCase):
    def test_rows(self):
        for n in (0, 1):
            with self.subTest(n): self.assertTrue(n)
    @unittest.skip("later")
    def test_skipped(self): pass
`,
      },
    });
    const { tests } = await runSuiteIn(w, { suite: 'python3 -m unittest' });
    expect(tests.map(({ id, status }) => `${id}: ${status}`)).toEqual([
      'test_a.py › Broken › test_one: failed',
      'test_a.py › Table › test_rows: failed',
      'test_a.py › Table › test_skipped: skipped',
      'test_gone.py: unloaded',
    ]);
  },
);
