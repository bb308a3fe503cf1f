// Each runner is told, through the project's own command, to run only some tests and to say which lines they ran.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { execute } from '../../src/process/execute.ts';
import { homesOf } from '../../src/proof/selection.ts';
import { observe } from '../../src/runners/suite.ts';
import { MAVEN_FILES_WITH_JACOCO } from '../support/maven-project.js';
import { PROJECTS } from '../support/runner-projects.js';
import { ROOT } from '../support/tools.js';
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
  const run = (request) =>
    observe({ root: w.root, reports: join(w.dir, 'reports'), junit: [], ...request }, { ...w.env, CI: 'true' }, (env) =>
      execute({ argv: ['sh', '-c', spec.suite], cwd: w.root, env, timeoutMs: 120_000 }),
    );

  const whole = await run({});
  const own = whole.tests.filter(({ id }) => !/old|doubles/i.test(id));
  expect([whole.selectable, own.length > 0, own.length < whole.tests.length]).toEqual([true, true, true]);
  const chosen = await run({ selection: homesOf(own), measured: [path] });
  expect([chosen.exit.code, chosen.tests]).toEqual([0, own]);

  if (!branching) return;
  const lineOf = (text) => source.split('\n').findIndex((line) => line.includes(text)) + 1;
  expect(['return n + 1', 'return 99'].map((text) => chosen.linesRun[path].includes(lineOf(text)))).toEqual([
    true,
    false,
  ]);
});
