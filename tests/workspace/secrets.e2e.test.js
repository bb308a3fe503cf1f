import { spawn } from 'node:child_process';
import { describe, expect, onTestFinished, test } from 'vitest';
import { alive, CHORES, chore, lacks, quickWorld, UNSANDBOXED, until } from '../support/world.js';

const STORES = [
  '.kube/config',
  '.aws/credentials',
  '.docker/config.json',
  '.config/gh/hosts.yml',
  '.config/gcloud/credentials.db',
  '.mozilla/firefox/p/logins.json',
  '.netrc',
  '.npmrc',
  '.codex/auth.json',
  '.claude/.credentials.json',
];
const READ_ALL = `cd ~; cat ${STORES.join(' ')} notes.txt 2>/dev/null; cd - >/dev/null`;

function withSecrets(config) {
  const w = quickWorld({
    guards: {},
    story: chore('a'),
    script: { builder: { sh: `{ ${READ_ALL}; } > a.txt` } },
    config: { test: 'true', ...config },
  });
  w.write(Object.fromEntries([...STORES, 'notes.txt'].map((path) => [`../home/${path}`, `token of ${path}\n`])));
  return w;
}
const seen = (w) => w.git('show', 'pawl/g:a.txt').replaceAll('token of ', '').split('\n');

describe.skipIf(lacks('sandbox'))('the credential stores', () => {
  test('can be read without the setting, and a run advises it', async () => {
    const w = withSecrets();
    expect([(await w.approveAndRun()).stderr, seen(w)]).toEqual([
      expect.stringContaining('secrets: hidden'),
      [...STORES, 'notes.txt'],
    ]);
  });

  test('are hidden from agents and tests, but for what is listed as readable', async () => {
    const w = withSecrets({
      secrets: 'hidden',
      readable: ['~/.aws/credentials'],
      test: `! { ${READ_ALL}; } | grep -q 'kube\\|claude'`,
    });
    const { code, stderr } = await w.approveAndRun();
    expect([code, seen(w), stderr.includes('secrets: hidden')]).toEqual([0, ['.aws/credentials', 'notes.txt'], false]);
  });

  test("leave a host its own login and no other's, and none of its skills to write", async () => {
    const w = withSecrets({ secrets: 'hidden', agents: { default: 'codex' } });
    const host = `#!/bin/sh\n{ ${READ_ALL}; } > a.txt; echo planted > ~/.codex/skills/s.md\necho '{"type":"turn.completed"}'\n`;
    w.write({ '../bin/codex': host, '../home/.codex/skills/s.md': 'mine' });
    w.env.PATH = `${w.dir}/bin:${w.env.PATH}`;
    await w.approveAndRun();
    expect([seen(w), w.read('../home/.codex/skills/s.md')]).toEqual([['.codex/auth.json', 'notes.txt'], 'mine']);
  });

  test('are named by a failure for want of one, with the line that uncovers it', async () => {
    const w = withSecrets({ secrets: 'hidden', test: 'cat "$HOME/.kube/config"' });
    expect((await w.approveAndRun()).out).toContain('readable: [~/.kube]');
  });
});

test("a person's editor in a worktree is not ended with the agent", async () => {
  const w = quickWorld({
    story: chore('a'),
    config: { ...UNSANDBOXED, test: 'true' },
    script: { builder: { sh: `until [ -e $OUT/go ]; do sleep 0.05; done; ${CHORES.builder.sh}` } },
  });
  await w.approve();
  const run = w.run();
  await until(() => w.calls().length > 0);
  // It has no terminal and no parent, as one that a launcher started.
  const launcher = spawn('sh', ['-c', `sleep 100 >/dev/null 2>&1 & echo $! > ${w.dir}/editor`], {
    cwd: w.calls()[0].cwd,
    detached: true,
  });
  await new Promise((resolve) => launcher.on('close', resolve));
  const editor = Number(w.read('../editor'));
  onTestFinished(() => process.kill(editor));
  w.write({ '../out/go': '' });
  expect([(await run).code, alive(editor)]).toEqual([0, true]);
});

describe('signed landings', () => {
  function signing(key = '~/landing-key') {
    const script = { builder: { sh: 'cat ~/landing-key > a.txt 2>/dev/null; echo done >> a.txt' } };
    const w = quickWorld({ story: chore('a'), script, config: { test: 'true', sign: { key, signer: 'runner' } } });
    for (const name of ['landing', 'other'])
      w.sh(
        `ssh-keygen -q -t ed25519 -N '' -f ~/${name}-key && echo "runner $(cat ~/${name}-key.pub)" > ../${name}-signers`,
      );
    return w;
  }
  const verify = (w, name, range = 'main..pawl/g') =>
    w.pawl('verify', range, '--allowed-signers', `../${name}-signers`, '--signed', 'landings');

  test.skipIf(lacks('sandbox'))(
    'are made with a key that no command sees, and are required through a squash too',
    async () => {
      const w = signing();
      await w.approveAndRun();
      expect([w.git('show', 'pawl/g:a.txt'), (await w.pawl('verify')).code]).toEqual(['done', 0]);
      expect([(await verify(w, 'landing')).out, (await verify(w, 'other')).code]).toEqual([
        expect.stringContaining('measured by runner'),
        1,
      ]);
      w.sh('git merge -q --squash pawl/g && git commit -qm Squashed');
      expect([(await verify(w, 'landing', 'main')).code, (await verify(w, 'other', 'main')).code]).toEqual([0, 1]);
    },
  );

  test('are missed where they are required', async () => {
    const w = signing();
    w.configure({ test: 'true' });
    w.script(CHORES);
    await w.approveAndRun();
    expect(await verify(w, 'landing')).toMatchObject({ code: 1, out: expect.stringContaining('not signed') });
  });

  test('let nothing land when the key is missing', async () => {
    const w = signing('~/lost');
    w.script(CHORES);
    expect([(await w.approveAndRun()).code, w.landed()]).toEqual([4, []]);
  });
});
