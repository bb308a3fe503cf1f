import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/tools.js';
import { CHORES, chore, quickWorld, sharedWorld } from '../support/world.js';

const LINES = `${Array.from({ length: 12 }, (_, n) => `line ${n}`).join('\n')}\n`;
const MOVE = 'sed -i.bak s/line.9/moved/ a.txt && git commit -qam moves';
const SQUASH = 'git merge -q --squash pawl/g';
const COMMIT = 'git commit -qam "The goal (#1)"';

const landed = sharedWorld(async () => {
  const script = { ...CHORES, 'builder a': { sh: 'sed -i.bak s/line.2/changed/ a.txt; rm a.txt.bak' } };
  const w = quickWorld({ files: { 'a.txt': LINES }, story: chore('a') + chore('b'), script, config: { test: 'true' } });
  await w.approveAndRun();
  return w;
});

test('a merge or a squash is proven only if it brings just what was proven, and says on which tree that was measured', async () => {
  const w = await landed();
  const start = w.git('rev-parse', 'main');
  const after = async (commands) => {
    w.sh(`git reset -q --hard ${start} && ${commands}`);
    const [{ status, measured }] = (await w.pawl('verify', 'HEAD', '--json')).json.commits;
    return [status, measured, (await w.status()).merged];
  };
  expect(await after('git merge -q --no-ff --no-edit pawl/g')).toEqual(['proven', true, true]);
  expect(await after(`${SQUASH} && git commit -q --no-edit`)).toEqual(['proven', true, true]);
  expect(await after('git cherry-pick main..pawl/g')).toEqual(['proven', true, true]);
  expect(await after(`${MOVE} && git merge -q --no-edit pawl/g`)).toEqual(['proven', false, true]);
  expect(await after(`${MOVE} && ${SQUASH} && ${COMMIT}`)).toEqual(['proven', false, true]);
  expect(await after(`${MOVE} && git cherry-pick main..pawl/g`)).toEqual(['refused', undefined, true]);
  // Later work on the same line hides nothing.
  expect((await after(`${SQUASH} && ${COMMIT} && sed -i.bak s/changed/again/ a.txt && ${COMMIT}`))[2]).toBe(true);

  for (const onTheWay of [
    'echo more >> a.txt',
    'git rm -qf b.txt && echo >> a.txt',
    "echo ' done' > b.txt",
    'chmod +x b.txt',
  ])
    expect((await after(`${MOVE} && ${SQUASH} && ${onTheWay} && ${COMMIT}`))[0], onTheWay).toBe('unproven');
  // This merge has the proven tree, and so drops what main had gained.
  const dropping = 'git reset -q --hard $(git commit-tree pawl/g^{tree} -p HEAD -p pawl/g -m merge)';
  expect((await after(`${MOVE} && ${dropping}`))[0]).toBe('unproven');
  await after(`${SQUASH} && ${COMMIT}`);
  w.write({ '../signers': '' });
  expect((await w.pawl('verify', 'HEAD', '--allowed-signers', '../signers')).code).toBe(1);
});

test('a proven line that stands elsewhere, and a merge that brings only work by hand, are not proven', async () => {
  const twice = 'open\nclose\n'.repeat(4);
  const script = { builder: { write: { 'a.txt': `${twice}open\nguard\nclose\n` } } };
  const w = quickWorld({
    files: { 'a.txt': `${twice}open\nclose\n` },
    story: chore('a'),
    script,
    config: { test: 'true' },
  });
  await w.approveAndRun();
  const verified = async (range = 'HEAD') => (await w.pawl('verify', range, '--json')).json.commits.at(-1).status;
  w.write({ 'a.txt': `open\nguard\nclose\n${twice}` });
  w.sh(COMMIT);
  expect(await verified()).toBe('unproven');

  w.sh(
    'git reset -q --hard HEAD^ && git switch -qc hand && echo x > x && git add x && git commit -qm hand && git switch -q main',
  );
  w.sh('git merge -q pawl/g && git merge -q --no-edit hand');
  expect([await verified(), await verified('pawl/g..main')]).toEqual(['unproven', 'unproven']);
  // The same two parents are proven where the work by hand is the base, and the goal's branch takes it in.
  expect(await verified('hand..main')).toBe('proven');
});

test.for([
  ['this git', ''],
  ['a git before 2.38', 'case "$*" in *merge-tree*) exit 129;; esac'],
])('with %s, a squash over a renamed file is proven in a clone that never had the branch', async ([, refusal]) => {
  const w = await landed();
  w.sh(`git mv a.txt renamed.txt && git commit -qm rename && ${SQUASH} && ${COMMIT}`);
  w.sh('git init -q ../ci && git -C ../ci fetch -q ../repo main:squashed refs/notes/pawl:refs/notes/pawl');
  w.write({ '../bin/git': `#!/bin/sh\n${refusal}\nexec ${w.sh('command -v git')} "$@"\n` });
  const { json } = await w.pawlWith(
    { cwd: `${w.dir}/ci`, env: { PATH: `${w.dir}/bin:${w.env.PATH}` } },
    'verify',
    'squashed',
    '--json',
  );
  expect(json.commits).toMatchObject([{ status: 'proven', measured: false }]);
});

test('two stacked goals that were squashed in turn are proven in a clone that never had their branches', async () => {
  const w = await landed();
  w.write({ '.pawl/goals/h/intake.md': '# Next\n', '.pawl/goals/h/stories/s.md': chore('h') });
  w.git('switch', '-q', '--detach', 'pawl/g');
  await w.terminal(['approve', 'h', await w.code('h')]);
  await w.pawl('run', 'h');
  w.sh(`git switch -q main && ${MOVE} && ${SQUASH} && ${COMMIT} && git merge -q --squash pawl/h && ${COMMIT}`);
  w.sh('git init -q ../ci && git -C ../ci fetch -q ../repo main:squashed refs/notes/pawl:refs/notes/pawl');
  expect((await w.pawl('-C', `${w.dir}/ci`, 'verify', 'squashed')).code).toBe(0);
});

test('it says how many criteria are unproven, and a range with no base, no commit or no history is an error', async () => {
  const w = quickWorld({
    story: `${chore('a')}1. It is tidy.\n2. It is short.\n`,
    script: CHORES,
    config: { test: 'true' },
  });
  await w.approveAndRun();
  expect((await w.pawl('verify', 'main..pawl/g', '--json')).json.commits).toMatchObject([
    { status: 'proven', unprovenCriteria: 2, reason: expect.stringContaining('2 of 2 criteria unproven') },
  ]);
  w.sh(`git clone -q --depth 1 -b pawl/g file://${w.root} ../ci`);
  for (const [folder, range, cause] of [
    ['repo', '..main', 'has no base'],
    ['repo', `${'0'.repeat(40)}..main`, 'has no base'],
    ['repo', 'main..main', 'has no commit'],
    ['repo', 'gone..main', 'its base, gone, is missing'],
    ['ci', 'HEAD', 'shallow'],
    ['ci', 'origin/main..HEAD', 'shallow'],
  ])
    expect(await w.pawl('-C', `${w.dir}/${folder}`, 'verify', range), range).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
});

test('the action finds its base in a pull request, in a merge queue and on a push', async () => {
  const w = await landed();
  w.sh('git init -q --bare -b main ../origin.git && git remote add origin ../origin.git && git push -q origin main');
  expect((await w.pawl('pr', '--push-only')).code).toBe(0);
  const [old, proven] = ['main', 'pawl/g'].map((name) => w.git('rev-parse', name));
  w.sh(`${MOVE} && git push -q origin main && git clone -q ../origin.git ../ci`);
  const inCi = (command) => w.sh(`git -C ../ci -c user.name=T -c user.email=t@example.com ${command}`);
  const main = inCi('rev-parse main');
  const added = inCi(`commit-tree ${proven}^{tree} -p ${proven} -m mine`);
  const [queued, queuedWithMore] = [proven, added].map((head) => {
    inCi(`checkout -q --detach ${main}`);
    inCi(`merge -q --no-edit ${head}`);
    return inCi('rev-parse HEAD');
  });

  const action = parse(readFileSync(`${ROOT}/action.yml`, 'utf8'));
  function runStep(name, sha, event) {
    const context = { github: { sha, event: { ...event, repository: { default_branch: 'main' } } }, inputs: {} };
    const lookUp = (path) => path.split('.').reduce((inner, key) => inner?.[key], context);
    const evaluate = (text) =>
      text.replace(/\$\{\{ (.*) \}\}/, (_, paths) => paths.split(' || ').map(lookUp).find(Boolean) ?? '');
    const evaluated = (entries) => Object.fromEntries(entries.map(([key, text]) => [key, evaluate(text)]));
    context.inputs = evaluated(Object.entries(action.inputs).map(([key, input]) => [key, input.default]));
    const step = action.runs.steps.find((one) => one.name === name);
    inCi(`checkout -q --detach ${sha}`);
    const env = { ...w.env, GITHUB_ACTION_PATH: ROOT, ...evaluated(Object.entries(step.env)) };
    return spawnSync('bash', ['-exc', step.run], { cwd: `${w.dir}/ci`, env, encoding: 'utf8' });
  }
  const verifies = (sha, event) => runStep('Verify the proof', sha, event).status;
  const pullRequest = (head) => ({ pull_request: { base: { sha: old }, head: { sha: head } } });
  expect([verifies(queued, pullRequest(proven)), verifies(queuedWithMore, pullRequest(added))]).toEqual([0, 1]);
  for (const event of [{ merge_group: { base_sha: main } }, { before: main }, { before: '0'.repeat(40) }])
    expect([verifies(queued, event), verifies(queuedWithMore, event)]).toEqual([0, 1]);
  expect(verifies(queuedWithMore, {})).toBe(2);
  // A fork's notes never reach the repository that its pull request is for.
  w.sh('for clone in ci origin.git; do git -C ../$clone update-ref -d refs/notes/pawl; done');
  const fromFork = {
    pull_request: { base: { sha: old }, head: { sha: proven, repo: { fork: true, clone_url: w.root } } },
  };
  expect([verifies(queued, pullRequest(proven)), verifies(queued, fromFork)]).toEqual([1, 0]);
  expect(runStep('Check the change', main, { before: '0'.repeat(40) })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('brings no commit'),
  });
  // What main has gained since the event is not the pull request's.
  expect(runStep('Check the change', queued, pullRequest(proven)).stderr).toContain(`--base ${main}`);
});
