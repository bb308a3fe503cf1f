import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cargo } from '../../src/runners/cargo.ts';
import { ROOT, TOOLS, VENV } from '../support/tools.js';
import { BASE, blockers, honest, lacks, ONCE, TOOLCHAINS, testsFor, world } from '../support/world.js';

const bin = (dir, name) => `node ${join(dir, '.bin', name)}`;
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
const python = (suite) => ({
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
const shell = (runner, more = {}) => ({
  suite: 'sh run.sh',
  files: { 'run.sh': runner, 'cases/old.sh': '[ $((2 * 2)) = 4 ]\n', '.gitignore': 'reports\n' },
  tests: { 'cases/a.sh': '[ "$(sh a.sh 1)" = 2 ]\n' },
  source: ['a.sh', (body) => `n=$1; echo $((${body}))\n`],
  ...more,
});
const JUNIT_RUNNER = `mkdir -p reports; code=0; { echo '<testsuites><testsuite name="sh">'
for f in cases/*; do if sh $f; then echo "<testcase name='$f'/>"; else code=1; echo "<testcase name='$f'><failure message='no &amp; no'/></testcase>"; fi; done
echo '</testsuite></testsuites>'; } > reports/all.xml; exit $code`;
const java = (name, body) =>
  `import static org.junit.Assert.assertEquals;\n\npublic class ${name}Test {\n  @org.junit.Test\n  public void counts() {\n    ${body};\n  }\n}\n`;

const PROJECTS = {
  'node:test': { ...esm('node --test'), runner: 'node:test' },
  'node:test with a reporter of its own': { ...esm('node --test --test-reporter=tap'), runner: 'node:test' },
  Vitest: { ...withGlobals(`${bin(join(ROOT, 'node_modules'), 'vitest')} --globals --bail 1`), runner: 'vitest' },
  Jest: { ...withGlobals(bin(TOOLS, 'jest')), runner: 'jest', needs: 'runners' },
  Mocha: { ...withGlobals(`${bin(TOOLS, 'mocha')} --bail`), runner: 'mocha', needs: 'runners' },
  'Mocha in a second process': {
    ...withGlobals(`${bin(TOOLS, 'mocha')} --expose-gc`),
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
  'cargo test': {
    suite: 'cargo test -q',
    runner: 'cargo',
    needs: 'cargo',
    env: TOOLCHAINS,
    files: {
      'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': 'pub mod a;\n\n#[test]\nfn old() {\n    assert_eq!("ab".len(), 2);\n}\n',
      'src/a.rs': '',
    },
    tests: { 'tests/a.rs': '#[test]\nfn adds() {\n    assert_eq!(m::a::a(1), 2);\n}\n' },
    source: ['src/a.rs', (body) => `pub fn a(n: i32) -> i32 {\n    ${body}\n}\n`],
  },
  Maven: {
    suite: 'mvn --batch-mode --quiet test',
    runner: 'junit',
    needs: 'maven',
    env: TOOLCHAINS,
    files: {
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>m</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`,
      '.gitignore': 'target\n',
      'src/test/java/OldTest.java': java('Old', 'assertEquals(2, "ab".length())'),
    },
    tests: { 'src/test/java/ATest.java': java('A', 'assertEquals(2, A.a(1))') },
    source: ['src/main/java/A.java', (body) => `class A {\n  static int a(int n) {\n    return ${body};\n  }\n}\n`],
  },
  TAP: shell(
    'n=0; for f in cases/*; do n=$((n+1)); sh $f && echo "ok $n - $f" || echo "not ok $n - $f"; done; echo "1..$n"',
    { runner: 'tap' },
  ),
  'JUnit XML': shell(JUNIT_RUNNER, { runner: 'junit', config: { junit: 'reports/*.xml' } }),
};

function project({ suite, files, tests, source: [path, code], env, config }, intake = '') {
  const story = `## a: Add a\n- files: ${path}\n- tests: ${Object.keys(tests)}\n\nOne more than its argument.\n`;
  const script = {
    tester: { write: tests },
    'builder a 1': { write: { [path]: code('n + 2') } },
    builder: { write: { [path]: code('n + 1') } },
  };
  return world({ files, story, script, env, intake, config: { test: suite, ...config } });
}

describe('a result per test', () => {
  for (const [name, spec] of Object.entries(PROJECTS)) {
    test.skipIf(lacks(spec.needs))(
      `comes from ${name}: wrong code is refused by the test's name, and right code lands`,
      async () => {
        const w = project(spec);
        const { code, json, out } = await w.approveAndRun();
        expect(code, out).toBe(0);
        expect(json.tasks[0].attempts).toBe(3);
        expect(json.tasks[0].findings[0]).toMatchObject({
          gate: 'green',
          message: expect.stringMatching(/^(counts|a adds one|test_a\[1-2\]|TestA|adds|cases\/a\.sh) fails/),
        });
        const { green } = JSON.parse(w.git('notes', '--ref', 'pawl', 'show', 'pawl/g')).predicate;
        expect(green).toMatchObject({ runners: [spec.runner], passed: spec.runner === 'pytest' ? 3 : 2, failed: 0 });
      },
    );
  }
});

test('an unknown runner is judged by its exit code, and the run says that the proof is weaker', async () => {
  const w = project(shell('for f in cases/*; do sh $f || exit 1; done'));
  const { code, json, stderr } = await w.approveAndRun();
  expect([code, json.tasks[0].attempts]).toEqual([0, 3]);
  expect(stderr + json.proof).toMatch(/weaker[\s\S]*weaker/);
});

test('an unreadable report is a broken instrument, and a committed one is not believed', async () => {
  const garbled = project(
    shell(`${JUNIT_RUNNER.replace('; exit $code', '')}; [ ! -e a.sh ] || echo '<testsuites' > reports/all.xml`, {
      config: { junit: 'reports/*.xml' },
    }),
  );
  expect((await garbled.approveAndRun()).code).toBe(4);
  const stale = project(shell('true', { config: { junit: 'old.xml' } }));
  stale.write({ 'old.xml': '<testsuite><testcase name="x"/></testsuite>' });
  stale.commit();
  expect((await stale.approveAndRun()).json.reason).toContain('no report');
});

test('a project with no test yet gets its first', async () => {
  const w = world({ files: { 'package.json': BASE['package.json'] }, config: { test: 'node --test test/' } });
  expect((await w.approveAndRun()).code).toBe(0);
});

test.skipIf(lacks('cargo'))('a Rust test module is frozen inside the file that the builder writes', async () => {
  const module = (want) =>
    `\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::a(1), ${want});\n    }\n}\n`;
  const spec = PROJECTS['cargo test'];
  const w = project({
    ...spec,
    tests: { 'src/a.rs': module(2) },
    source: ['src/a.rs', (body) => spec.source[1](body) + module(body === 'n + 1' ? 2 : 3)],
  });
  const { code, json, out } = await w.approveAndRun();
  expect([code, blockers(json)], out).toEqual([0, expect.arrayContaining(['frozen-tests'])]);
});

describe('a worktree', () => {
  const fingerprint = (w, path) =>
    w.sh(`find ${path} -type f -exec cksum {} + | sort | cksum; find ${path} | sort | cksum`);

  const workspace = {
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ name: 'root', workspaces: ['packages/*'], scripts: { test: 'node --test' } }),
    'packages/lib/package.json': JSON.stringify({ name: 'lib', version: '1.0.0' }),
    'packages/lib/index.js': 'exports.step = (n) => n;\n',
    'packages/app/package.json': JSON.stringify({ name: 'app', version: '1.0.0', dependencies: { lib: '*' } }),
  };
  const throughLink = {
    story: '## a: Step\n- files: packages/lib/index.js\n- tests: packages/app/step.test.js\n',
    script: {
      tester: {
        write: {
          'packages/app/step.test.js':
            "require('node:test')('steps', () => require('assert').equal(require('lib').step(1), 2));\n",
        },
      },
      builder: { write: { 'packages/lib/index.js': 'exports.step = (n) => n + 1;\n' } },
    },
  };

  test.each([
    ['npm', {}, 'npm install --offline --no-audit'],
    ['absolute', {}, 'mkdir node_modules && ln -s "$PWD/packages/lib" node_modules/lib'],
    ...(lacks('runners')
      ? []
      : [
          [
            'pnpm',
            { 'pnpm-workspace.yaml': 'packages: [packages/*]\nlinkWorkspacePackages: true\n' },
            `${bin(TOOLS, 'pnpm')} install --offline`,
          ],
        ]),
  ])("tests its own code through %s workspace links, not the checkout's", async (_kind, more, install) => {
    const w = world({ files: { ...workspace, ...more }, ...throughLink, folder: 'my répo' });
    w.sh(install);
    // The checkout already holds the answer, so a link back to it would make RED pass.
    w.write(throughLink.script.builder.write);
    const { code, out } = await w.approveAndRun();
    expect(code, out).toBe(0);
  });

  test("has the checkout's packages with their run bit, and an attempt changes none of them", async () => {
    const w = world({ config: { test: 'tool && node --test' } });
    w.write({
      'node_modules/tool/cli.sh': '#!/bin/sh\nexit 0\n',
      'node_modules/other/index.js': 'x',
      'node_modules/.bin/.keep': '',
    });
    symlinkSync('../tool/cli.sh', join(w.root, 'node_modules/.bin/tool'));
    const vandalism =
      'printf "#!/bin/sh\\nexit 1\\n" > node_modules/tool/cli.sh; rm -r node_modules/other; mkdir node_modules/new';
    w.script({
      ...honest('a'),
      'tester a': { write: testsFor('a'), sh: vandalism },
      'builder a': {
        ...honest('a')['builder a'],
        sh: `test -e node_modules/other/index.js -a ! -e node_modules/new || rm src/a.js`,
      },
    });
    const before = fingerprint(w, 'node_modules');
    expect((await w.approveAndRun()).code).toBe(0);
    expect(fingerprint(w, 'node_modules')).toBe(before);
  });

  test('has the ignored files that .worktreeinclude lists, as the checkout has them', async () => {
    const w = world({
      files: { ...BASE, '.worktreeinclude': 'settings.local\n' },
      config: { test: 'grep -q mine settings.local && test ! -e other.local && node --test' },
    });
    w.write({ 'settings.local': 'mine', 'other.local': '' });
    w.script({ ...honest('a'), 'tester a': { write: { ...testsFor('a'), 'settings.local': 'theirs' } } });
    expect((await w.approveAndRun()).code).toBe(0);
    expect(w.read('settings.local')).toBe('mine');
  });

  test('is prepared by setup, whose output follows the source and is no part of the change', async () => {
    const tests = { 'test/a.test.js': testsFor('a')['test/a.test.js'].replace('../src/', '../dist/') };
    const w = world({
      config: { setup: 'cp -R src dist' },
      intake: ONCE,
      script: { ...honest('a'), 'tester a': { write: tests } },
    });
    const { code, out } = await w.approveAndRun();
    expect(code, out).toBe(0);
    expect(w.git('ls-tree', '--name-only', 'pawl/g')).not.toContain('dist');
  });

  test('gets a planned package installed before its tests run', async () => {
    const w = world({
      files: {
        ...BASE,
        'pkgs/inc/package.json': '{"name":"inc","version":"1.0.0"}',
        'pkgs/inc/index.js': 'module.exports = (n) => n + 1;',
      },
      intake: 'packages: inc',
    });
    const withInc = BASE['package.json'].replace(
      '"scripts"',
      '"dependencies": { "inc": "file:pkgs/inc" },\n  "scripts"',
    );
    w.script({
      ...honest('a'),
      'builder a': { write: { 'package.json': withInc, 'src/a.js': "export { default as a } from 'inc';\n" } },
    });
    expect((await w.approveAndRun()).code).toBe(0);
    expect(w.exists('node_modules')).toBe(false);
  });

  test.skipIf(lacks('pytest')).each(['.venv', '../venv'])(
    "tests its own code under an editable install in %s, which an agent's pip doesn't repoint",
    async (venv) => {
      const reinstall = 'python -m pip install --quiet --no-build-isolation --no-index -e .';
      const source = { 'lib/pkg/__init__.py': 'def step(n):\n    return n + 1\n' };
      const w = world({
        files: {
          '.gitignore': '.venv\n*.egg-info\n',
          'pyproject.toml':
            '[project]\nname = "pkg"\nversion = "1"\n[tool.setuptools.packages.find]\nwhere = ["lib"]\n',
          'lib/pkg/__init__.py': 'def step(n):\n    return n\n',
        },
        config: { test: 'pytest' },
        story: '## a: Step\n- files: lib/**\n- tests: tests/**\n',
        script: {
          tester: {
            write: { 'tests/test_a.py': 'from pkg import step\n\ndef test_step():\n    assert step(1) == 2\n' },
          },
          builder: { write: source, sh: reinstall },
        },
      });
      const path = join(w.root, venv);
      w.sh(
        `cp -R ${VENV} ${path} && sed -i.bak '1s|.*|#!${path}/bin/python|' ${path}/bin/pytest && PATH=${path}/bin:$PATH ${reinstall}`,
      );
      if (venv.startsWith('..')) Object.assign(w.env, { VIRTUAL_ENV: path, PATH: `${path}/bin:${w.env.PATH}` });
      w.write(source);
      const before = fingerprint(w, venv);
      const { code, out } = await w.approveAndRun();
      expect(code, out).toBe(0);
      expect(fingerprint(w, venv)).toBe(before);
    },
  );
});

test("a doc test keeps its name and its file when its line or its type's parameters change", () => {
  const w = world();
  w.write({ 'cargo-shim/ran': '' });
  const read = (name) => cargo.read({ reports: w.root }, `   Doc-tests small\ntest ${name} ... ok\n`);
  expect(read('src/lib.rs - Vec<T,N>::push (line 9)')).toEqual(read('src/lib.rs - Vec<A>::push (line 5)'));
  expect(read('src/lib.rs - (line 1)')).toMatchObject([{ file: 'src/lib.rs', status: 'passed' }]);
});
