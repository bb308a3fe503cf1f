// An operator's bad day.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { seeded } from '../../bench/rig.js';
import { killedRuns } from '../support/kills.js';
import { alive, CHORES, chore, lacks, PAWL, UNSANDBOXED, until, world } from '../support/world.js';

const quick = (options = {}) =>
  world({ story: chore('a'), script: CHORES, ...options, config: { test: 'true', ...options.config } });
function plain(text) {
  expect(text).not.toMatch(/\n\s+at |This is a bug/);
  return text;
}

/** A builder that waits to be let go. */
const HELD = {
  builder: { sh: 'pwd > $OUT/cwd; until [ -e $OUT/go ]; do sleep 0.05; done; echo done > $PAWL_TASK.txt' },
};
async function midRun(w, act) {
  await w.approve();
  const run = w.run();
  await until(() => existsSync(join(w.dir, 'out/cwd')));
  await act();
  w.sh('touch ../out/go');
  return run;
}

test('kill -9 at random moments of a parallel run loses nothing, lands nothing twice and leaves nothing behind', async () => {
  const w = world({ config: null, story: null });
  const made = async (files) => {
    w.write(files);
    w.commit();
    await w.approve();
    return w.root;
  };
  const { killed, faults } = await killedRuns({ made, pawl: PAWL, env: w.env, random: seeded(2), most: 8 });
  expect([killed > 3, faults]).toEqual([true, []]);
});

test("a run clears the half-written files of a dead process, wherever they are, and not a live one's", async () => {
  const w = quick({ story: chore('a'), script: CHORES });
  await w.approve();
  const dead = w.sh('echo $$').trim();
  const drafts = [`objects/x.${dead}.tmp`, `logs/g/a/builder-1/prompt.md.${dead}.tmp`, `logs/g/y.${process.pid}.tmp`];
  w.write(Object.fromEntries(drafts.map((path) => [`.git/pawl/${path}`, ''])));
  expect((await w.run()).code).toBe(0);
  expect(w.sh('find .git/pawl -name "*.tmp"').trim()).toBe(`.git/pawl/${drafts[2]}`);
});

describe.skipIf(lacks('sandbox'))('on a disk that', () => {
  /** Runs a script among mounts of its own. */
  const mounted = (w, mounts, script) =>
    execFileSync(
      'bwrap',
      ['--dev-bind', '/', '/', ...mounts, 'sh', '-c', `pawl() { node ${PAWL} "$@" 2>&1; echo "exit $?"; }; ${script}`],
      { cwd: w.root, env: w.env, encoding: 'utf8' },
    );

  test.each(['repo', 'cache'])(
    'is full under the %s, a run says so, and goes on once there is room',
    async (folder) => {
      const w = quick({
        story: chore('a') + chore('b'),
        script: { ...CHORES, 'builder b 1': { sh: `cat /dev/zero > $OUT/../${folder}/filler; echo done > b.txt` } },
        config: UNSANDBOXED,
      });
      await w.approve();
      w.sh('cp -a . ../copy; mkdir -p ../cache');
      const refill = folder === 'repo' ? `cd ${w.root} && cp -a ../copy/. .` : 'true';
      const told = mounted(
        w,
        ['--size', '8000000', '--tmpfs', join(w.dir, folder)],
        `${refill}; pawl run; echo NEXT; rm ${w.dir}/${folder}/filler; pawl run; pawl verify`,
      );
      const [full, after] = plain(told).split('NEXT');
      expect(full).toMatch(/(disk is full|No space left).*exit 4/is);
      expect(after).toMatch(/2 of 2 tasks landed.*b {2}\w{7} {2}first try .*exit 0.*The ledger holds.*exit 0/s);
    },
  );

  test('is read-only, the ledger can be read, and a run says why it cannot start', async () => {
    const w = quick();
    await w.approve();
    const state = join(w.root, '.git/pawl');
    const [read, run] = plain(mounted(w, ['--ro-bind', state, state], 'pawl status; echo NEXT; pawl run')).split(
      'NEXT',
    );
    expect([read, run]).toEqual([
      expect.stringMatching(/g: ready.*exit 0/s),
      expect.stringMatching(/read-?only.*writable.*exit 4/is),
    ]);
    expect((await w.run()).code).toBe(0);
  });
});

test('a worktree that is deleted under its agent costs no attempt', async () => {
  const w = quick({
    script: { ...CHORES, 'builder a 1': HELD.builder },
    intake: 'budget: { attempts: 1 }',
    config: UNSANDBOXED,
  });
  const { code, json, out } = await midRun(w, () => w.sh('rm -rf ../cache'));
  expect([code, json.tasks[0].attempts, plain(out)]).toEqual([0, 1, expect.stringContaining('worktree was deleted')]);
});

test('a second run is refused, and the first is not disturbed', async () => {
  const w = quick({ script: HELD });
  const second = async () =>
    expect(await w.run()).toMatchObject({ code: 1, out: expect.stringMatching(/already running.*pawl status/s) });
  expect([(await midRun(w, second)).code, w.landed()]).toEqual([0, ['a']]);
});

test('a branch that is deleted in mid-run is made again by the next', async () => {
  const w = quick({ script: HELD });
  const { code, out } = await midRun(w, () => w.git('branch', '-D', 'pawl/g'));
  expect([code, out, (await w.run()).code, w.landed()]).toEqual([
    3,
    expect.stringContaining('git branch -f'),
    0,
    ['a'],
  ]);
});

test('an agent and a suite that print a gigabyte of escapes and leave daemons are bounded, ended and inert', async () => {
  const flood = `setsid sleep 100 >/dev/null & echo $! >> $HOME/pids; yes "$(printf '\\033]0;owned\\007\\033[2J%0900d' 0)" | head -c 500000000`;
  const w = quick({
    intake: 'budget: { attempts: 1 }',
    script: { builder: { sh: `${flood}; touch a.txt` } },
    config: { ...UNSANDBOXED, test: `[ ! -e a.txt ] || { ${flood}; echo a.txt; exit 1; }` },
  });
  await w.approve();
  const probe = join(w.dir, 'peak.cjs');
  writeFileSync(
    probe,
    "process.on('exit', () => process.argv.includes('run') && console.error('peak', process.resourceUsage().maxRSS));",
  );
  const { code, stdout, stderr } = await w.pawlWith({ env: { NODE_OPTIONS: `-r ${probe}` } }, 'run');
  expect([code, stdout.includes('\x1b'), stdout.length < 20_000]).toEqual([3, false, true]);
  expect(Number(/peak (\d+)/.exec(stderr)[1])).toBeLessThan(600_000);
  expect(Number(w.sh('du -sm .git/pawl').split('\t')[0])).toBeLessThan(80);
  expect(readFileSync(join(w.dir, 'home/pids'), 'utf8').trim().split('\n').map(alive)).toEqual([false, false]);
});

test('gc frees old logs and abandoned worktrees, and nothing that a stuck task, a claim, a grant or evidence needs', async () => {
  const w = quick({
    story: chore('a') + chore('b') + chore('c'),
    intake: 'budget: { attempts: 1 }',
    script: { ...CHORES, 'builder b': { write: { stray: '' } } },
  });
  await w.approve();
  const { worktree } = (await w.pawl('claim', 'c', '--json')).json;
  await w.run();
  const cache = worktree.replace(/\/\.claims.*/, '');
  const [dead, living] = [execFileSync('sh', ['-c', 'echo $$'], { encoding: 'utf8' }).trim(), process.pid].map((pid) =>
    join(cache, `.check-1-${pid}`),
  );
  for (const dir of [dead, living, join(cache, 'g'), join(cache, '.claims/ended')]) mkdirSync(dir);
  const freed = async (...flags) =>
    (await w.pawl('gc', '--json', ...flags)).json.freed.map(({ path }) => path.replace(/.*\//, '')).sort();
  expect([await freed('--dry-run'), existsSync(dead)]).toEqual([[dead.replace(/.*\//, ''), 'g'], true]);

  const objects = w.sh('ls .git/pawl/objects');
  w.sh('find .git/pawl/logs -exec touch -d 2001-01-01 {} +');
  for (const dir of ['.claims/ended', worktree.replace(/.*(\.claims\/\w+).*/, '$1')])
    utimesSync(join(cache, dir), 0, 0);
  expect(await freed()).toEqual([dead.replace(/.*\//, ''), 'a', 'baseline', 'ended', 'g']);
  expect([w.sh('ls .git/pawl/logs/g'), w.sh('ls .git/pawl/objects'), [dead, living, worktree].map(existsSync)]).toEqual(
    ['b', objects, [false, true, true]],
  );
  expect([(await w.pawl('verify')).code, (await w.pawl('report', '-o', '-')).code]).toEqual([0, 0]);
});
