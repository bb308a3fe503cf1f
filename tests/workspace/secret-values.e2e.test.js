import { describe, expect, test } from 'vitest';
import { CHORES, chore, codeFor, lacks, nodeTest, quickWorld } from '../support/world.js';

const SECRETS = {
  API_KEY: 'dummy-api-4711',
  DB_PASS: 'dummy-pass-4711',
  MYSQL_PWD: 'dummy-pwd-4711',
  REDIS_URL: 'redis://:dummy-redis-4711@cache.invalid:6379',
};
const ALL = Object.keys(SECRETS)
  .map((name) => `$${name}`)
  .join(' ');

test('no secret that an agent, a test or a command printed is stored, so no later shell can show one', async () => {
  const titled = nodeTest("import { a } from '../src/a.js';", ['TITLE', 'assert.equal(a(1), 2)']);
  const w = quickWorld({
    guards: {},
    intake: 'done: [sh smoke.sh]',
    script: {
      tester: { write: { 'test/a.test.js': titled.replace("'TITLE'", "'a adds one with ' + process.env.API_KEY") } },
      builder: { write: codeFor('a'), sh: `echo ${ALL}` },
    },
  });
  w.write({ 'smoke.sh': `set -x\ncat .env\nfalse ${ALL}\n`, '.worktreeinclude': '.env\n', '.gitignore': '.env\n' });
  w.commit();
  w.write({ '.env': 'STRIPE_SECRET=dummy-file-4711\n' });
  await w.approve();
  expect([(await w.pawlWith({ env: SECRETS }, 'run')).code, w.landed()]).toEqual([1, ['a']]);

  const report = (await w.pawl('report', '--format', 'markdown')).stdout;
  const note = w.git('notes', '--ref', 'pawl', 'show', 'pawl/g');
  expect(report).toMatch(/false( \S*secret\S*){4}/);
  expect(w.sh("grep -rlF 'a adds one with [secret]' .git/pawl/objects")).not.toBe('');
  expect(report + note + w.sh('grep -ra 4711 .git/pawl | grep -a dummy- || true')).not.toContain('dummy-');
});

test("a password that is also one of the project's words is left in its output", async () => {
  const w = quickWorld({
    files: { README: 'It needs postgres.\n' },
    story: chore('a', '- check: echo no postgres; false'),
    script: CHORES,
    config: { test: 'true' },
    env: { DB_PASS: 'postgres' },
  });
  expect(JSON.stringify((await w.approveAndRun()).json.tasks[0].findings)).toContain('\\nno postgres');
});

test("with `secret_variables`, an agent gets those and its host's own key, and a test only those", async () => {
  const env = { ...SECRETS, ANTHROPIC_API_KEY: 'dummy-own-4711', OPENAI_API_KEY: 'dummy-other-4711', COLOUR: 'dummy' };
  const names = 'env | grep dummy | cut -d= -f1 | sort | xargs';
  const w = quickWorld({
    story: chore('a', `- check: test "$(${names})" = "COLOUR DB_PASS"`),
    script: { builder: { sh: `${names} > a.txt` } },
    env,
  });
  const claude = { ...w.agent, host: 'claude', run: `${w.agent.run}; echo '{"type":"result","total_cost_usd":0}' #` };
  w.configure({ test: 'true', secret_variables: ['DB_PASS'], agents: { default: claude } });
  expect((await w.pawl('plan', 'show')).stdout).toContain('DB_PASS only');
  expect([(await w.approveAndRun()).code, w.git('show', 'pawl/g:a.txt')]).toEqual([
    0,
    'ANTHROPIC_API_KEY COLOUR DB_PASS',
  ]);
});

describe.skipIf(lacks('sandbox'))('`secrets: hidden`', () => {
  test("hides the stores that npm's and git's settings name, and git goes on working with the user's other settings", async () => {
    const stores = {
      'npmrc-of-ci': '//r.invalid/:_authToken=DUMMY\nglobalconfig=~/npmrc-of-all\n//r.invalid/:keyfile=~/client.pem\n',
      'npmrc-of-all': '//r.invalid/:_authToken=DUMMY\n',
      'client.pem': 'DUMMY',
      'work credentials': 'https://x:DUMMY@forge.invalid\n',
      cookies: 'DUMMY',
      'more.gitconfig': '[http]\nextraHeader = Authorization: DUMMY\n',
      '.gitconfig': `[user]\nname = "A \\"B\\""\n[include]\npath = more.gitconfig\n[http]\ncookieFile = ~/cookies
[url "https://x:DUMMY@forge.invalid/"]\ninsteadOf = https://forge.invalid/\n[credential]\nhelper = store --file '~/work credentials'\n`,
    };
    const reads = `${Object.keys(stores)
      .map((name) => `cat "$HOME/${name}"`)
      .join('; ')}`;
    const w = quickWorld({ story: chore('a'), config: { test: 'true', secrets: 'hidden' } });
    w.script({
      builder: {
        sh: `{ ${reads}; cat ${w.root}/.git/config; git config -l; git config --global user.name; } > a.txt 2>/dev/null`,
      },
    });
    w.write(Object.fromEntries(Object.entries(stores).map(([name, text]) => [`../home/${name}`, text])));
    w.git('remote', 'add', 'origin', 'https://x:DUMMY@forge.invalid/shop.git');
    Object.assign(w.env, { GIT_CONFIG_GLOBAL: undefined, NPM_CONFIG_USERCONFIG: `${w.env.HOME}/npmrc-of-ci` });
    expect((await w.approveAndRun()).code).toBe(0);
    const seen = w.git('show', 'pawl/g:a.txt');
    expect([seen.includes('DUMMY'), seen.split('\n').at(-1)]).toEqual([false, 'A "B"']);
  });
});
