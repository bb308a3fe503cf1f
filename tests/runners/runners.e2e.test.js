import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cargo } from '../../src/runners/cargo.ts';
import { bin, JUNIT_RUNNER, PROJECTS, runSuiteIn, shell, VARIANTS } from '../support/runner-projects.js';
import { TOOLS, VENV } from '../support/tools.js';
import { BASE, blockers, honest, lacks, ONCE, quickWorld, testsFor } from '../support/world.js';

function project({ suite, files, tests, source: [path, code], env, config }, intake = '') {
  const story = `## a: Add a\n- files: ${path}\n- tests: ${Object.keys(tests)}\n\nOne more than its argument.\n`;
  const script = {
    tester: { write: tests },
    'builder a 1': { write: { [path]: code('n + 2') } },
    builder: { write: { [path]: code('n + 1') } },
    reviewer: {
      print: JSON.stringify({
        approve: true,
        criteria: { 1: { met: true, mutant: { path, old: 'n + 1', new: 'n + 3' } } },
      }),
    },
  };
  return quickWorld({ files, story, script, env, intake, config: { test: suite, ...config } });
}

describe('a result per test', () => {
  for (const [name, spec] of Object.entries(PROJECTS).filter(([one]) => !VARIANTS.includes(one))) {
    test.skipIf(lacks(spec.needs))(
      `comes from ${name}: wrong code is refused by the test's name, and right code lands`,
      async () => {
        const w = project({ ...spec, config: { ...spec.config, reviewer: true } });
        const { code, json, out } = await w.approveAndRun();
        expect(code, out).toBe(0);
        expect(json.tasks[0].attempts).toBe(3);
        expect(json.tasks[0].findings[0]).toMatchObject({
          gate: 'green',
          message: expect.stringMatching(/^((test_)?counts|a adds one|test_a\[1-2\]|TestA|adds|cases\/a\.sh) fails/),
        });
        expect(json.tasks[0].criteria).toMatchObject([{ status: 'proven', basis: 'mutant' }]);
        const { green } = JSON.parse(w.git('notes', '--ref', 'pawl', 'show', 'pawl/g')).predicate;
        expect(green).toMatchObject({ runners: [spec.runner], passed: spec.runner === 'pytest' ? 3 : 2, failed: 0 });
      },
    );
  }

  test.for(VARIANTS)(
    'comes from %s: missing and wrong code fail the new test, and right code passes',
    async (name, { skip }) => {
      const spec = PROJECTS[name];
      skip(lacks(spec.needs));
      const [path, code] = spec.source;
      const w = quickWorld({ files: { ...spec.files, ...spec.tests }, env: spec.env, story: null });
      const having = ({ tests }, status) => tests.filter((one) => one.status === status);

      const missing = await runSuiteIn(w, spec);
      expect([missing.exit.code > 0, having(missing, 'failed')]).toEqual([true, []]);
      w.write({ [path]: code('n + 2') });
      expect(having(await runSuiteIn(w, spec), 'failed')[0].name).toMatch(/^(counts|a adds one|test_a\[1-2\])$/);
      w.write({ [path]: code('n + 1') });
      const right = await runSuiteIn(w, spec);
      expect([right.exit.code, right.runners, having(right, 'passed').length]).toEqual([
        0,
        [spec.runner],
        spec.runner === 'pytest' ? 3 : 2,
      ]);
    },
  );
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
  const w = quickWorld({ files: { 'package.json': BASE['package.json'] }, config: { test: 'node --test test/' } });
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
    const w = quickWorld({ files: { ...workspace, ...more }, ...throughLink, folder: 'my répo' });
    w.sh(install);
    // The checkout already holds the answer, so a link back to it would make RED pass.
    w.write(throughLink.script.builder.write);
    const { code, out } = await w.approveAndRun();
    expect(code, out).toBe(0);
  });

  test("has the checkout's packages with their run bit, and an attempt changes none of them", async () => {
    const w = quickWorld({ config: { test: 'tool && node --test' } });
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
    const w = quickWorld({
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
    const w = quickWorld({
      config: { setup: 'cp -R src dist' },
      intake: ONCE,
      script: { ...honest('a'), 'tester a': { write: tests } },
    });
    const { code, out } = await w.approveAndRun();
    expect(code, out).toBe(0);
    expect(w.git('ls-tree', '--name-only', 'pawl/g')).not.toContain('dist');
  });

  test('gets a planned package installed before its tests run', async () => {
    const w = quickWorld({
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
      const w = quickWorld({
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
  const w = quickWorld();
  w.write({ 'cargo-shim/ran test': '' });
  const read = (name) => cargo.read({ reports: w.root }, `   Doc-tests small\ntest ${name} ... ok\n`);
  expect(read('src/lib.rs - Vec<T,N>::push (line 9)')).toEqual(read('src/lib.rs - Vec<A>::push (line 5)'));
  expect(read('src/lib.rs - (line 1)')).toMatchObject([{ file: 'src/lib.rs', status: 'passed' }]);
});

test.skipIf(lacks('runners')).each([
  ['mocha', 'it'],
  ['jest', 'test'],
])('a failing test that leaves its server open does not keep %s from its verdict', async (runner, it) => {
  const text = `${it}('serves', () => {
  const server = require('node:net').createServer().listen(0, '127.0.0.1');
  require('node:assert').equal(require('../a.js').a(1), 2);
  server.close();
});
`;
  const w = quickWorld({
    files: {
      'package.json': '{}',
      'a.js': 'exports.a = (n) => n * 3;\n',
      'test/old.test.js': `${it}('is', () => {});\n`,
    },
    story: '## a: Mend a\n- files: a.js\n- tests: test/a.test.js\n',
    script: {
      tester: { write: { 'test/a.test.js': text } },
      builder: { write: { 'a.js': 'exports.a = (n) => n + 1;\n' } },
    },
    config: { test: join(TOOLS, '.bin', runner), timeout: '60s' },
  });
  const { code, out } = await w.approveAndRun();
  expect(code, out).toBe(0);
});

test.skipIf(lacks('pytest')).each(['pytest', 'unittest'])(
  'nor does one that leaves its thread running, under %s',
  async (runner) => {
    const text = `import threading, unittest
from a import a

class A(unittest.TestCase):
    def test_waits(self):
        done = threading.Event()
        threading.Thread(target=done.wait).start()
        self.assertEqual(a(1), 2)
        done.set()
`;
    const w = quickWorld({
      files: {
        '.gitignore': '__pycache__\n.pytest_cache\n',
        'a.py': 'def a(n):\n    return n * 3\n',
        'test_old.py':
          'import unittest\n\nclass Old(unittest.TestCase):\n    def test_is(self):\n        self.assertEqual(len("a"), 1)\n',
      },
      story: '## a: Mend a\n- files: a.py\n- tests: test_a.py\n',
      script: {
        tester: { write: { 'test_a.py': text } },
        builder: { write: { 'a.py': 'def a(n):\n    return n + 1\n' } },
      },
      config: { test: `${join(VENV, 'bin/python')} -m ${runner}`, timeout: '60s' },
    });
    const { code, out } = await w.approveAndRun();
    expect(code, out).toBe(0);
  },
);
