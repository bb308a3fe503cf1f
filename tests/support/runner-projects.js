// A small project for each test runner, with an old test, and the test and source of a task.
import { join } from 'node:path';
import { javaTest, MAVEN_FILES, QUICK_JVM } from './maven-project.js';
import { LTS, MAVEN_REPOSITORY, NEXTEST, ROOT, TOOLS, VENV } from './tools.js';
import { BASE, TOOLCHAINS, testsFor } from './world.js';

export const bin = (dir, name) => `node ${join(dir, '.bin', name)}`;
const manifest = (script, type) => JSON.stringify({ name: 'sample', type, scripts: { test: script } });

/** A CommonJS project whose tests use the globals that Jest, Vitest and Mocha share. */
const withGlobals = (script) => {
  const spec = (name, call, value) =>
    `const { ${name} } = require('../src/${name}.js');\ndescribe('${name}', () => {\n  it('counts', () => {\n    require('assert').equal(${call}, ${value});\n  });\n});\n`;
  return {
    suite: 'npm test',
    files: {
      'package.json': manifest(script),
      'src/old.js': 'exports.old = (n) => n * 2;\n',
      'test/old.test.js': spec('old', 'old(2)', 4),
    },
    tests: { 'test/a.test.js': spec('a', 'a(1)', 2) },
    source: ['src/a.js', (body) => `exports.a = (n) => ${body};\n`],
  };
};
const esm = (script) => ({
  suite: 'npm test',
  files: { ...BASE, 'package.json': manifest(script, 'module') },
  tests: testsFor('a'),
  source: ['src/a.js', (body) => `export const a = (n) => ${body};\n`],
});
export const python = (suite) => ({
  suite,
  needs: 'pytest',
  env: { PATH: `${VENV}/bin:${process.env.PATH}` },
  files: { 'pkg/__init__.py': '', 'tests/test_old.py': 'def test_old():\n    assert sum([1, 2]) == 3\n' },
  tests: {
    'tests/test_a.py':
      'import pytest\nfrom pkg.a import a\n\n@pytest.mark.parametrize("n, want", [(1, 2), (5, 6)])\ndef test_a(n, want):\n    assert a(n) == want\n',
  },
  source: ['pkg/a.py', (body) => `def a(n):\n    return ${body}\n`],
});
export const shell = (runner, more = {}) => ({
  suite: 'sh run.sh',
  files: { 'run.sh': runner, 'cases/old.sh': '[ $((2 * 2)) = 4 ]\n', '.gitignore': 'reports\n' },
  tests: { 'cases/a.sh': '[ "$(sh a.sh 1)" = 2 ]\n' },
  source: ['a.sh', (body) => `n=$1; echo $((${body}))\n`],
  ...more,
});
export const JUNIT_RUNNER = `mkdir -p reports; code=0; { echo '<testsuites><testsuite name="sh">'
for f in cases/*; do if sh $f; then echo "<testcase name='$f'/>"; else code=1; echo "<testcase name='$f'><failure message='no &amp; no'/></testcase>"; fi; done
echo '</testsuite></testsuites>'; } > reports/all.xml; exit $code`;
const rust = (suite) => ({
  suite,
  env: { ...TOOLCHAINS, PATH: `${NEXTEST}:${process.env.PATH}` },
  files: {
    'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': 'pub mod a;\n\n#[test]\nfn old() {\n    assert_eq!("ab".len(), 2);\n}\n',
    'src/a.rs': '',
  },
  tests: { 'tests/a.rs': '#[test]\nfn adds() {\n    assert_eq!(m::a::a(1), 2);\n}\n' },
  source: ['src/a.rs', (body) => `pub fn a(n: i32) -> i32 {\n    ${body}\n}\n`],
});

export const PROJECTS = {
  'node:test': { ...esm('node --test'), runner: 'node:test' },
  'node:test with a reporter of its own': { ...esm('node --test --test-reporter=tap'), runner: 'node:test' },
  Vitest: { ...withGlobals(`${bin(join(ROOT, 'node_modules'), 'vitest')} --globals --bail 1`), runner: 'vitest' },
  'Vitest 5': {
    ...withGlobals(`${LTS} ${join(TOOLS, 'vitest5/vitest.mjs')} --globals`),
    runner: 'vitest',
    needs: 'lts',
  },
  'Mocha 12': { ...withGlobals(`node ${join(TOOLS, 'mocha12/bin/mocha.js')}`), runner: 'mocha', needs: 'runners' },
  Jest: { ...withGlobals(bin(TOOLS, 'jest')), runner: 'jest', needs: 'runners' },
  Mocha: { ...withGlobals(`node ${join(TOOLS, 'mocha/bin/mocha.js')} --bail`), runner: 'mocha', needs: 'runners' },
  'Mocha in a second process': {
    ...withGlobals(`node ${join(TOOLS, 'mocha/bin/mocha.js')} --expose-gc`),
    runner: 'mocha',
    needs: 'runners',
  },
  pytest: { ...python('python3 -m pytest -x -q'), runner: 'pytest' },
  'pytest with its own PYTHONPATH': { ...python('PYTHONPATH=. pytest'), runner: 'pytest' },
  'go test': {
    suite: 'go test ./...',
    runner: 'go',
    needs: 'go',
    env: TOOLCHAINS,
    files: {
      'go.mod': 'module example.com/m\n\ngo 1.20\n',
      'old.go': 'package m\n\nfunc Old(n int) int { return n * 2 }\n',
      'old_test.go':
        'package m\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {\n\tif Old(2) != 4 {\n\t\tt.Fatal("no")\n\t}\n}\n',
    },
    tests: {
      'a_test.go':
        'package m\n\nimport "testing"\n\nfunc TestA(t *testing.T) {\n\tif A(1) != 2 {\n\t\tt.Fatal("no")\n\t}\n}\n',
    },
    source: ['a.go', (body) => `package m\n\nfunc A(n int) int { return ${body} }\n`],
  },
  'cargo test': { ...rust('cargo test -q'), runner: 'cargo', needs: 'cargo' },
  'cargo nextest': { ...rust('cargo nextest run --fail-fast'), runner: 'nextest', needs: 'nextest' },
  Maven: {
    suite: 'mvn --batch-mode --quiet --offline test',
    runner: 'junit',
    needs: 'maven',
    env: { ...TOOLCHAINS, MAVEN_OPTS: `${QUICK_JVM} -Dmaven.repo.local=${MAVEN_REPOSITORY}` },
    files: MAVEN_FILES,
    tests: { 'src/test/java/ATest.java': javaTest('A', 'assertEquals(2, A.a(1))') },
    source: ['src/main/java/A.java', (body) => `class A {\n  static int a(int n) {\n    return ${body};\n  }\n}\n`],
  },
  TAP: shell(
    'n=0; for f in cases/*; do n=$((n+1)); sh $f && echo "ok $n - $f" || echo "not ok $n - $f"; done; echo "1..$n"',
    { runner: 'tap' },
  ),
  'JUnit XML': shell(JUNIT_RUNNER, { runner: 'junit', config: { junit: 'reports/*.xml' } }),
};
