import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { django } from '../support/runner-projects.js';
import { STACKS, TOOLS } from '../support/tools.js';
import { BASE, CONFIG, lacks, nodeTest, TOOLCHAINS, world } from '../support/world.js';

const fresh = (files, env) => world({ files, env, config: null, story: null });
const init = async (w, ...flags) => (await w.pawl('init', '--json', ...flags)).json;
const withScripts = (scripts) => ({
  ...BASE,
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test', ...scripts } }),
});

test('init keeps the generator and the checks that work in a worktree, and names the others', async () => {
  const w = fresh({
    ...withScripts({ generate: 'echo "export default 4" > made.js', lint: 'test -e made.js', typecheck: 'false' }),
    '.gitignore': 'made.js\n',
    'test/old.test.js': nodeTest("import made from '../made.js';", ['is made', 'assert.equal(made, 4)']),
  });
  const { problem, notes, ...rest } = await init(w);
  expect([problem, rest]).toMatchObject([
    undefined,
    { test: 'npm test', setup: 'npm run generate', checks: ['npm run lint'] },
  ]);
  expect([notes.join(), w.git('status', '--short', '--ignored')]).toEqual([
    expect.stringMatching(/Left out.*typecheck.*1 test under node:test/),
    '?? .pawl/',
  ]);
});

test('init takes the next command where the first fails, and builds what the tests import', async () => {
  const w = fresh({
    ...withScripts({ test: 'no-such-linter && node --test', 'test:unit': 'node --test' }),
  });
  expect(await init(w)).toMatchObject({ test: 'npm run test:unit' });
  const built = fresh({
    ...withScripts({ build: 'cp -R src dist' }),
    '.gitignore': 'dist\n',
    'test/old.test.js': BASE['test/old.test.js'].replace('../src', '../dist'),
  });
  expect(await init(built)).toMatchObject({ test: 'npm test', setup: 'npm run build' });
});

test('init names an ignored file without which the suite ends at once, and with --no-trial runs nothing', async () => {
  const w = fresh(withScripts({ test: 'cat settings.local && node --test' }));
  w.write({ 'settings.local': '', 'other.local': '' });
  const { code, stdout } = await w.pawl('init');
  expect([code, stdout.includes('Next:')]).toEqual([0, false]);
  expect(stdout).toMatch(/can't start yet.*want of settings\.local, which git ignores.*\.worktreeinclude/s);
  w.write({ '.pawl': null });
  expect(await init(w, '--no-trial')).toEqual({ created: true, file: CONFIG, test: 'npm test', checks: [], notes: [] });
});

test.skipIf(lacks('sandbox', 'runners'))(
  'init lets the tests reach their database, and keeps the proxy from a mock',
  async () => {
    const database = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
    await once(database, 'listening');
    onTestFinished(() => database.close());
    const { port } = database.address();
    const w = fresh(
      {
        ...BASE,
        'test/world.test.cjs': `const test = require('node:test');
test('connects', () => require('node:events').once(require('node:net').connect(${port}, '127.0.0.1').resume(), 'connect'));
test('has no proxy', () => require('node:assert').equal(process.env.https_proxy, undefined));
test('is mocked', async () => {
  require('nock').disableNetConnect();
  require('nock')('https://shop.example').get('/').reply(200);
  await require('axios').get('https://shop.example/');
});
`,
      },
      { NODE_PATH: TOOLS },
    );
    const { problem, test: suite } = await init(w, '--test', 'node --test');
    expect([problem, suite, parse(w.read(CONFIG)).network.at(-1)]).toEqual([
      undefined,
      expect.stringMatching(/^unset http_proxy.*; node --test$/),
      `127.0.0.1:${port}`,
    ]);
  },
);

test.skipIf(lacks('stacks'))('init runs a stock Django project through manage.py', async () => {
  expect(await init(fresh(django.files, django.env))).toMatchObject({
    test: 'python3 manage.py test',
    notes: [expect.stringContaining('1 test under unittest')],
  });
});

test.skipIf(lacks('stacks'))(
  "a worktree has the packages of Poetry's own virtualenv, also under poetry run",
  async () => {
    const w = fresh(
      {
        'pyproject.toml': '[tool.poetry]\npackage-mode = false\n',
        'test_a.py':
          'import unittest, roman\n\nclass A(unittest.TestCase):\n    def test_four(self):\n        self.assertEqual(roman.IV, 4)\n',
      },
      TOOLCHAINS,
    );
    w.sh(`mkdir ../bin && ln -s ${STACKS}/bin/poetry ../bin`);
    Object.assign(w.env, {
      HOME: `${w.dir}/home`,
      PATH: `${w.dir}/bin:${w.env.PATH}`,
      POETRY_VIRTUALENVS_OPTIONS_NO_PIP: 'true',
    });
    w.sh(`poetry run python -c "import site; open(site.getsitepackages()[0] + '/roman.py', 'w').write('IV = 4')"`);
    expect((await init(w, '--test', 'poetry run python -m unittest')).notes).toEqual([
      expect.stringContaining('1 test under unittest'),
    ]);
  },
);
