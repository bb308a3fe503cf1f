import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/tools.js';
import { CHORES, chore, quickWorld } from '../support/world.js';

const LINES = `${Array.from({ length: 12 }, (_, n) => `line ${n}`).join('\n')}\n`;
const MOVE = 'sed -i.bak s/line.9/moved/ a.txt && git commit -qam moves';
const SQUASH = 'git merge -q --squash pawl/g';
const COMMIT = 'git commit -qam "The goal (#1)"';

async function landed() {
  const script = { ...CHORES, 'builder a': { sh: 'sed -i.bak s/line.2/changed/ a.txt; rm a.txt.bak' } };
  const w = quickWorld({ files: { 'a.txt': LINES }, story: chore('a') + chore('b'), script, config: { test: 'true' } });
  await w.approveAndRun();
  return w;
}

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

test("the action's step passes a proven pull request in a fresh clone, and fails one with a commit added", async () => {
  const w = await landed();
  w.sh('git init -q --bare -b main ../origin.git && git remote add origin ../origin.git && git push -q origin main');
  expect((await w.pawl('pr', '--push-only')).code).toBe(0);
  w.sh('git clone -q ../origin.git ../ci');
  const { run } = parse(readFileSync(`${ROOT}/action.yml`, 'utf8')).runs.steps.find(
    ({ name }) => name === 'Verify the proof',
  );
  const step = (TIP) =>
    spawnSync('bash', ['-ec', run], {
      cwd: `${w.dir}/ci`,
      env: { ...w.env, GITHUB_ACTION_PATH: ROOT, BASE: 'main', TIP },
    }).status;
  const added = w.sh(
    'git -C ../ci -c user.name=T -c user.email=t@example.com commit-tree main^{tree} -p origin/pawl/g -m mine',
  );
  expect([step('origin/pawl/g'), step(added)]).toEqual([0, 1]);
});
