import { expect } from 'vitest';
import { github } from './forges.js';
import { quickWorld, STORY } from './world.js';

/** Takes a project from a request to a squash merge. Returns what `verify` says of that in a fresh clone of main. */
export async function travel({ files, test, config, env, source, code, testFile, tests, prepare }) {
  const task = (name, factor) =>
    `## ${name}: Add ${name}\n- files: ${source(name)}\n- tests: ${testFile(name)}\n\n\`${name}(7)\` is \`${7 * factor}\`.\n\n`;
  const work = (name, factor) => ({
    [`tester ${name}`]: { write: { [testFile(name)]: tests(name, factor) } },
    [`builder ${name}`]: { write: { [source(name)]: code(name, factor) } },
  });
  const built = { [source('triple')]: code('triple', 3) };
  const script = {
    'planner 1': { write: { [STORY]: task('triple', 3) } },
    'planner 2': { write: { [STORY]: task('triple', 3) + task('quadruple', 4) } },
    ...work('triple', 3),
    ...work('quadruple', 4),
    'builder triple 1': { write: { ...built, 'PAWL_ASK.md': 'Question: may I note it?\nNeeds: file NEWS.txt' } },
    'builder triple 2': { write: { 'NEWS.txt': 'triple\n' } },
    'builder triple 3': { write: { 'NEWS.txt': 'other\ntriple\n' } },
  };
  const w = quickWorld({
    files: { ...files, 'NEWS.txt': '' },
    story: null,
    script,
    env,
    config: { test, retry: 'resume', ...config },
  });
  prepare?.(w);
  const teammate = w.clone('teammate');
  const forge = await github(w);
  const succeeds = async (running) => {
    const { code: exit, out } = await running;
    expect(exit, out).toBe(0);
  };
  const moveMain = (command) => {
    w.sh(
      `cd ../teammate && ${command} && git add -A && git -c user.name=T -c user.email=t@example.com commit -qm more && git push -q`,
    );
    w.git('fetch', '-q', 'origin');
  };

  // The two answers are to approve the plan, and to allow the file.
  await succeeds(w.terminal(['do', 'add triple', '--goal', 'g'], { input: 'y\n' }));
  moveMain('echo apart > APART.txt');
  await succeeds(w.pawl('sync'));
  await succeeds(w.pawl('pr'));
  expect(w.calls('builder')).toHaveLength(2);
  moveMain('echo other > NEWS.txt');
  await succeeds(w.pawl('sync'));
  await succeeds(w.pawl('pr'));
  expect(w.git('show', 'origin/pawl/g:NEWS.txt')).toBe('other\ntriple');

  forge.threads.push({ body: 'Add quadruple too.' });
  expect((await w.pawl('pr', '--comments')).code).toBe(3);
  await succeeds(w.terminal(['approve'], { input: 'y\n' }));
  await succeeds(w.pawl('run'));
  await succeeds(w.pawl('pr'));
  expect(forge.requests).toMatchObject([
    { baseRefName: 'main', body: expect.stringMatching(/quadruple\(7\).* \| proven \(sample\) \|/) },
  ]);

  teammate.git('fetch', '-q');
  moveMain(
    'git -c user.name=T -c user.email=t@example.com merge -q --squash origin/pawl/g && git push -q origin :pawl/g',
  );
  expect((await w.status()).merged).toBe(true);
  w.sh('git clone -q --no-local ../origin.git ../fresh');
  const verified = w.pawlWith({ cwd: `${w.dir}/fresh` }, 'verify', 'HEAD', '--fetch', '--json');
  await succeeds(verified);
  return (await verified).json;
}
