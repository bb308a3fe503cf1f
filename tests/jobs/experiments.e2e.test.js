// Code that pawl has altered can do what the project never would. Only this test's own scratch folders are ever at risk.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BASE, codeFor, lacks, nodeTest, quickWorld, testsFor } from '../support/world.js';

/** Gutted to return its argument, `cacheDir(home)` is the home folder itself. */
const CLEARS_A_CACHE = (clears) => ({
  'src/cache.js': `import { rmSync } from 'node:fs';
export const cacheDir = (home) => \`\${home}/.cache/shop\`;
export function clearCache() {
  rmSync(cacheDir(process.env.HOME), { recursive: true, force: true });
}
`,
  'test/cache.test.js': nodeTest(
    "import fs from 'node:fs';\nimport { cacheDir, clearCache } from '../src/cache.js';",
    ['names the cache', "assert.equal(cacheDir('/h'), '/h/.cache/shop')"],
    ['clears the cache', clears],
  ),
});

function machine({ without = [], config = null, env } = {}) {
  const exam = { approve: true, criteria: { 1: { met: true, mutant: { path: 'src/a.js', old: '+ 1', new: '+ 2' } } } };
  const w = quickWorld({ config, story: null, env, script: { reviewer: { print: JSON.stringify(exam) } } });
  w.commit();
  for (const program of without) w.write({ [`../bin/${program}`]: '#!/bin/sh\necho denied >&2\nexit 1\n' });
  w.env.PATH = `${w.dir}/bin:${w.env.PATH}`;
  w.write({ '../home/thesis.txt': 'years of work' });
  const check = async (...flags) => (await w.pawl('check', '--base', 'HEAD', '--json', ...flags)).json;
  return Object.assign(w, { check });
}

const skips = ({ findings }) => findings.filter(({ message }) => message.includes('skipped experiments'));

test.for([
  ['where namespaces are denied', 'landlock', { without: ['bwrap'] }, 0],
  ['with the sandbox off', 'sandbox', { config: { sandbox: 'off' } }, 0],
  ['with nothing to confine it', 'bash', { without: ['bwrap', 'perl'] }, 1],
])('gutted code deletes nothing %s', async ([, need, options, skipped], { skip }) => {
  skip(lacks(need) || process.platform !== 'linux');
  const w = machine(options);
  w.write(CLEARS_A_CACHE("clearCache(); assert.equal(fs.existsSync(process.env.HOME + '/.cache/shop'), false)"));
  const checked = await w.check();
  expect([checked.verdict, skips(checked).length, w.read('../home/thesis.txt')]).toEqual([
    'passed',
    skipped,
    'years of work',
  ]);
});

test.for([
  ['is proven under Landlock', { without: ['bwrap'] }, 'proven'],
  ['is unproven with nothing to confine it', { without: ['bwrap', 'perl'] }, 'unproven'],
  ['is proven on a disposable machine', { without: ['bwrap', 'perl'], env: { PAWL_DISPOSABLE: '1' } }, 'proven'],
])('a criterion that takes an experiment %s', async ([, options, status], { skip }) => {
  skip(lacks('landlock'));
  const w = machine({ ...options, config: { reviewer: true } });
  w.write({ ...testsFor('a'), ...codeFor('a'), '../story.md': '# Add a\n\n1. a adds one to a number.\n' });
  const checked = await w.check('--review', '--story', '../story.md');
  expect([checked.verdict, checked.criteria[0].status]).toEqual(['passed', status]);
  expect(skips(checked).map(({ fix }) => fix.includes('PAWL_DISPOSABLE=1'))).toEqual(status === 'proven' ? [] : [true]);
});

test.skipIf(lacks('landlock'))('a test that the confinement itself makes fail has noticed nothing', async () => {
  const w = machine({ without: ['bwrap'], config: { reviewer: true } });
  const writesHome = "fs.writeFileSync(process.env.HOME + '/log', ''); a(1)";
  w.write({
    ...codeFor('a'),
    'test/a.test.js': nodeTest("import fs from 'node:fs';\nimport { a } from '../src/a.js';", [
      'a adds one',
      `${writesHome}; assert.ok(fs)`,
    ]),
    '../story.md': '# Add a\n\n1. a adds one to a number.\n',
  });
  const checked = await w.check('--review', '--story', '../story.md');
  expect([checked.criteria[0].status, skips(checked)[0].message]).toEqual([
    'unproven',
    expect.stringContaining('a adds one fails on the real code where it can write only its worktree'),
  ]);
});

test('what one experiment leaves behind is gone before the next', async () => {
  const w = machine({ config: { mutation: { most: 6 } } });
  w.write({
    'src/a.js': 'export const isDone = (n) => n >= 3;\nexport const unchecked = (n) => n * 7;\n',
    'test/a.test.js': nodeTest("import fs from 'node:fs';\nimport { isDone, unchecked } from '../src/a.js';", [
      'takes a lock',
      "fs.mkdirSync('lock.local'); assert.deepEqual([isDone(2), isDone(3)], [false, true]); unchecked(1); fs.rmdirSync('lock.local')",
    ]),
  });
  const { findings } = await w.check();
  expect(findings.filter(({ gate }) => gate === 'mutation')).toMatchObject([{ line: 2 }, { line: 2 }]);
});

test('gutted code that allocates for ever is ended before it has a gigabyte', async () => {
  const w = machine({ config: { sandbox: 'off' }, env: { PAWL_DISPOSABLE: '1' } });
  const report = (name) => `writeFileSync('${w.dir}/out/${name}', '')`;
  w.write({
    ...BASE,
    'src/pages.js': `import { writeFileSync } from 'node:fs';
export const isLast = (n) => n >= 3;
export function pages() {
  const all = [];
  while (!isLast(all.length)) {
    if (all.push(Buffer.alloc(1e7, 1)) === 10) ${report('began')};
    if (all.length > 100) process.exit(${report('grew')} ?? 1);
  }
  return all.length;
}
`,
    'test/pages.test.js': nodeTest(
      "import { isLast, pages } from '../src/pages.js';",
      ['isLast', 'assert.deepEqual([isLast(2), isLast(3)], [false, true])'],
      ['pages', 'assert.equal(pages(), 3)'],
    ),
  });
  await w.check();
  expect(['began', 'grew'].map((name) => existsSync(`${w.dir}/out/${name}`))).toEqual([true, false]);
});
