// Repositories as people really have them. In each, a goal lands, and the checkout stays as it was.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { quickWorld } from '../support/world.js';

const FILES = {
  'suite.sh': '[ ! -e test.txt ] || [ -e "src/é a.txt" ]',
  'src/old.txt': 'one\ntwo\n',
  'TODO.md': '- [ ] Add `exportCsv`\n',
};
const run =
  'if [ $PAWL_ROLE = tester ]; then echo x > test.txt; else echo x > "src/é a.txt"; echo three >> src/old.txt; fi';

const made = (options) =>
  quickWorld({
    files: FILES,
    story: '## a: Add it\n- files: src/é a.txt, src/old.txt\n- tests: test.txt\n',
    config: { test: 'sh suite.sh', agents: { default: { host: 'command', run } } },
    ...options,
  });

/** Returns the run. */
async function works(w, cwd = w.root) {
  const pawl = (...args) => w.pawlWith({ cwd }, ...args);
  const look = () =>
    w.sh(
      `cd '${cwd}'; git status --porcelain; git rev-parse HEAD; git symbolic-ref -q HEAD; git stash list; git diff; git diff --cached`,
    );
  const before = look();
  const { code } = (await pawl('plan', 'show', '--json')).json;
  await w.terminal(['approve', 'g', code], { cwd });
  const ran = await pawl('run');
  expect(ran.code, ran.out).toBe(0);
  const codes = await Promise.all([pawl('verify', 'pawl/g'), pawl('check'), pawl('drift')]);
  expect([codes.map((one) => one.code), look()]).toEqual([[0, 0, 1], before]);
  expect(w.git('-C', cwd, 'show', 'pawl/g:src/old.txt')).toBe('one\ntwo\nthree');
  return ran;
}

test.each([
  [
    'a dirty tree, a stash and a detached HEAD',
    'git checkout -q --detach; echo a >> TODO.md; git stash -q; echo b > staged; git add staged; echo c >> src/old.txt',
  ],
  [
    'hooks that refuse everything',
    'for hook in pre-commit commit-msg post-checkout reference-transaction; do printf "#!/bin/sh\\nexit 1" > .git/hooks/$hook; chmod +x .git/hooks/$hook; done',
  ],
  [
    'settings that change what git prints',
    'git config grep.lineNumber true; git config apply.whitespace error; git config color.ui always',
  ],
  ['no identity', 'git config --remove-section user; git config user.useConfigOnly true'],
  ['autocrlf', 'git config core.autocrlf true; git config core.safecrlf true; rm src/old.txt; git checkout -q src'],
  [
    'a submodule',
    'git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; sed "s/.*/{ &; } \\&\\& [ -e lib\\/TODO.md ]/" suite.sh > more; mv more suite.sh; git commit -qam lib',
  ],
])('with %s', async (_what, setUp) => {
  const w = made();
  w.sh(setUp);
  await works(w);
});

test('with a git before 2.34, whose update-ref answers only when its input ends', async () => {
  const w = made();
  const [real, bin] = [w.sh('command -v git'), join(w.dir, 'bin')];
  const old = `case "$*" in *version) echo 'git version 2.32.0';; *update-ref*--stdin) input=$(cat); echo "$input" | ${real} "$@";; *) exec ${real} "$@";; esac`;
  w.write({ '../bin/git': `#!/bin/sh\n${old}\n` });
  w.env.PATH = `${bin}:${w.env.PATH}`;
  await works(w);
});

test('a goal may have the name of one of the locks or refs that pawl keeps', async () => {
  const w = made();
  w.sh('mv .pawl/goals/g .pawl/goals/refs');
  await w.terminal(['approve', 'refs'], { input: 'y\n' });
  const { code, out } = await w.pawl('run', 'refs');
  expect(code, out).toBe(0);
});

test('with spaces and non-ASCII in its own path', () => works(made({ folder: 'my próject/日本 (old)' })));

test.each([
  ['a shallow clone', 'git commit -q --allow-empty -m more; git clone -q --depth 1 "file://$PWD" ../other'],
  ['a linked worktree', 'git worktree add -q ../other'],
])('in %s', async (_what, setUp) => {
  const w = made();
  w.commit();
  w.sh(setUp);
  await works(w, join(w.dir, 'other'));
});

test('where commits are signed, so are those that land', async () => {
  const w = made();
  w.sh(
    'ssh-keygen -q -t ed25519 -N "" -f ../key; git config gpg.format ssh; git config user.signingkey $PWD/../key; git config commit.gpgsign true',
  );
  await works(w);
  expect(w.git('cat-file', 'commit', 'pawl/g')).toContain('BEGIN SSH SIGNATURE');
});

test("where commits are signed and the key can't be had, the work lands and the run says what to do", async () => {
  const w = made();
  w.sh('git config gpg.program false; git config commit.gpgsign true');
  expect((await works(w)).out).toMatch(/could not be signed.*git merge --squash/);
});

test('with no commit, each command works or says to make one', async () => {
  const w = made();
  w.sh('rm -rf .git; git init -q');
  await w.approve();
  const [init, drift, ...others] = await Promise.all(
    [['init'], ['drift'], ['check'], ['run']].map((args) => w.pawl(...args)),
  );
  expect([init.code, drift.code, ...others.map(({ code, out }) => [code, /Make a first commit/.test(out)])]).toEqual([
    0,
    1,
    [2, true],
    [2, true],
  ]);
});
