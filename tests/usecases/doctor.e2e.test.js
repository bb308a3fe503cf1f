import { expect, test } from 'vitest';
import { connect } from '../support/hosts.js';
import { scriptedModel } from '../support/model.js';
import { lacks, PAWL, quickWorld } from '../support/world.js';

const check = async (w, name) => (await w.pawl('doctor', '--json')).json.checks.find((one) => one.name === name);

function withProgram(name, script, config) {
  const w = quickWorld({ config: { test: 'true', ...config } });
  w.write({ [`../bin/${name}`]: `#!/bin/sh\n${script}\n` });
  w.env.PATH = `${w.dir}/bin:${w.env.PATH}`;
  return w;
}

test.skipIf(process.platform !== 'linux')("AppArmor's refusal is named, with the profile that cures it", async () => {
  const w = withProgram('bwrap', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
  expect(await check(w, 'sandbox')).toMatchObject({
    status: 'warn',
    message: expect.stringContaining('AppArmor'),
    fix: expect.stringContaining('userns'),
  });
});

test.each([
  ['echo 1.0.3', 'warn', /1\.0\.3 is older than/],
  ['echo cannot load >&2; exit 1', 'fail', /doesn't start.*cannot load/],
])('a host that runs `%s` is a %s', async (script, status, message) => {
  const w = withProgram('claude', script, { agents: { default: 'claude' } });
  expect(await check(w, 'builder')).toMatchObject({
    status,
    message: expect.stringMatching(message),
    fix: expect.stringContaining('npm install'),
  });
});

test.skipIf(process.getuid() !== 0)('root is told why Claude Code would not bypass its checks', async () => {
  const w = withProgram('claude', '', {
    sandbox: 'off',
    agents: { default: { host: 'claude', permissions: 'bypass' } },
  });
  expect(await check(w, 'builder')).toMatchObject({ status: 'fail', fix: expect.stringContaining('IS_SANDBOX=1') });
});

test.skipIf(lacks('opencode 2'))(
  'the real OpenCode 2 is started and known by its version, and no model is called',
  async () => {
    const [model, w] = [
      await scriptedModel(() => undefined),
      quickWorld({ config: { test: 'true', agents: { default: 'opencode' } } }),
    ];
    connect(w, 'opencode 2', model);
    expect([await check(w, 'builder'), model.requests]).toMatchObject([
      { status: 'ok', message: expect.stringMatching(/opencode 2\..*--standalone/) },
      [],
    ]);
  },
);

test.skipIf(lacks('sandbox'))(
  "a Node that fnm links under /run/user is the one that the sandbox's commands find",
  () => {
    const w = quickWorld({ config: { test: `[ "$(node -v)" = fnm ] && printf 'ok 1\\n1..1\\n'`, sandbox: 'require' } });
    w.write({ '../home/fnm/v1/bin/node': '#!/bin/sh\necho fnm\n' });
    // A mount namespace of the test's own stands in for the machine's /run.
    const link = '/run/user/1000/fnm_multishells/1';
    const machine = `bwrap --dev-bind / / --tmpfs /run --symlink ${w.env.HOME}/fnm/v1 ${link}`;
    const { checks } = JSON.parse(w.sh(`PATH=${link}/bin:$PATH ${machine} ${process.execPath} ${PAWL} doctor --json`));
    expect(checks.filter(({ name }) => /sandbox|suite/.test(name)).map(({ status }) => status)).toEqual(['ok', 'ok']);
  },
);

test('a suite that a run would stop at is a failure', async () => {
  const w = quickWorld({ files: { 'a.test.mjs': "import 'not-installed';\n" } });
  expect(await check(w, 'suite')).toMatchObject({ status: 'fail', message: expect.stringContaining('runs no test') });
});
