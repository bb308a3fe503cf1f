// A small project for each test runner, with an old test, and the test and source of a task.
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { execute } from '../../src/process/execute.ts';
import { observe } from '../../src/runners/suite.ts';
import { javaTest, MAVEN_FILES, QUICK_JVM } from './maven-project.js';
import { BUN, GRADLE, LTS, MAVEN_REPOSITORY, NEXTEST, ROOT, STACKS, TOOLS, VENV } from './tools.js';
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
const unittestCase = (name, imports, check, base = 'unittest') =>
  `from ${base} import TestCase\n${imports}\n\nclass Test${name}(TestCase):\n    def test_counts(self):\n        self.assertEqual(${check})\n`;
const unittest = {
  ...python('PYTHONPATH=. python3 -m unittest discover --failfast -s tests'),
  runner: 'unittest',
  files: { 'pkg/__init__.py': '', 'tests/test_old.py': unittestCase('Old', '', 'sum([1, 2]), 3') },
  tests: { 'tests/test_a.py': unittestCase('A', 'from pkg.a import a\n', 'a(1), 2') },
};
export const django = {
  ...unittest,
  suite: 'python3 manage.py test',
  needs: 'stacks',
  env: {
    PYTHONPATH: globSync(`${STACKS}/lib/*/site-packages`, {
      onlyDirectories: true,
      expandDirectories: false,
      absolute: true,
    }).join(),
  },
  files: {
    'manage.py':
      "import os, sys\nfrom django.core.management import execute_from_command_line\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nexecute_from_command_line(sys.argv)\n",
    'settings.py': "INSTALLED_APPS = ['pkg']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n",
    'pkg/__init__.py': '',
    'pkg/test_old.py': unittestCase('Old', '', 'sum([1, 2]), 3', 'django.test'),
  },
  tests: { 'pkg/test_a.py': unittestCase('A', 'from pkg.a import a\n', 'a(1), 2', 'django.test') },
};
/** The Jest project as one package of a workspace, whose tests a task runner starts. */
function behind(suite, files) {
  const { files: own, tests, source } = withGlobals(`${bin(TOOLS, 'jest')}`);
  const moved = (some) => Object.fromEntries(Object.entries(some).map(([path, text]) => [`lib/${path}`, text]));
  const root = { name: 'root', packageManager: 'npm@10.0.0', workspaces: ['lib'] };
  return {
    ...{ suite, runner: 'jest', needs: 'runners', tests: moved(tests), source: [`lib/${source[0]}`, source[1]] },
    env: {
      TURBO_TELEMETRY_DISABLED: '1',
      TURBO_NO_UPDATE_NOTIFIER: '1',
      NX_ISOLATE_PLUGINS: 'false',
      NX_NO_CLOUD: 'true',
      NODE_PATH: TOOLS,
    },
    files: {
      ...moved(own),
      'package.json': JSON.stringify(root),
      '.gitignore': '.turbo\n.nx\nnode_modules\n',
      ...files,
    },
  };
}
const nx = (files) =>
  behind(`${bin(TOOLS, 'nx')} run-many --target=test`, {
    'nx.json': '{"targetDefaults": {"test": {"cache": true}}}',
    ...files,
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
  Vitest: {
    ...withGlobals(
      `${bin(join(ROOT, 'node_modules'), 'vitest')} --globals --bail 1 --passWithNoTests --coverage.enabled false`,
    ),
    runner: 'vitest',
  },
  'Vitest 5': {
    ...withGlobals(`${LTS} ${join(TOOLS, 'vitest5/vitest.mjs')} --globals`),
    runner: 'vitest',
    needs: 'lts',
  },
  'Mocha 5': { ...withGlobals(`node ${join(TOOLS, 'mocha5/bin/mocha')} --bail`), runner: 'mocha', needs: 'runners' },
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
  unittest,
  Django: django,
  Bun: {
    ...withGlobals('bun test --bail'),
    ...{
      suite: 'bun run test',
      runner: 'bun',
      needs: 'bun',
      env: { PATH: `${BUN}:${process.env.PATH}`, DO_NOT_TRACK: '1' },
    },
    hasNoCoverage: true,
  },
  'Jest behind Turborepo': behind(`${bin(TOOLS, 'turbo')} run test`, { 'turbo.json': '{"tasks": {"test": {}}}' }),
  'go test': {
    suite: 'go test -C . ./...',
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
  'cargo nextest': {
    ...rust('cargo nextest run --max-fail 1 --status-level fail'),
    runner: 'nextest',
    needs: 'nextest',
  },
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

const jars = globSync(`${MAVEN_REPOSITORY}/{junit/junit/4.13.2,org/hamcrest/hamcrest-core/1.3}/*.jar`, {
  absolute: true,
});

/** These take seconds to start, so they are only asked for results and selections, and take no task through. */
export const SLOW_PROJECTS = {
  'Jest behind Nx': nx({}),
  "Jest behind Nx's executor": nx({
    'lib/package.json': '{"name": "sample"}',
    'lib/jest.config.js': 'module.exports = {};\n',
    'lib/project.json':
      '{"targets": {"test": {"executor": "@nx/jest:jest", "options": {"jestConfig": "lib/jest.config.js"}}}}',
  }),
  Gradle: {
    ...PROJECTS.Maven,
    suite: `${GRADLE} --no-daemon --offline --build-cache test`,
    needs: 'gradle',
    env: { ...TOOLCHAINS, JAVA_TOOL_OPTIONS: QUICK_JVM },
    files: {
      'build.gradle': `plugins { id 'java' }\ndependencies { testImplementation files(${jars.map((jar) => `'${jar}'`)}) }\n`,
      'src/test/java/OldTest.java': MAVEN_FILES['src/test/java/OldTest.java'],
    },
    hasNoCoverage: true,
  },
};

/** These differ from another project only in how the runner is started, so their results are read with no task. */
export const VARIANTS = [
  'node:test with a reporter of its own',
  'Vitest 5',
  'Mocha 5',
  'Mocha 12',
  'Mocha in a second process',
  'pytest with its own PYTHONPATH',
  'Jest behind Turborepo',
];

/** One run of a project's suite in a world, as pawl would watch it. */
export const runSuiteIn = (w, { suite }, request = {}) =>
  observe(
    { root: w.root, reports: join(w.dir, 'reports'), junit: [], ...request },
    // Python takes a file that was rewritten within a second, at the same size, to be the one that it compiled.
    { ...w.env, CI: 'true', GRADLE_USER_HOME: join(w.dir, 'gradle'), PYTHONDONTWRITEBYTECODE: '1' },
    (env) => execute({ argv: ['sh', '-c', suite], cwd: w.root, env, timeoutMs: 120_000 }),
  );
