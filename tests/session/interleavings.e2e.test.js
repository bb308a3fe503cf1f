// Landings, kills and a person's git commands, in seeded orders and at seeded moments.
import { spawnSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { seeded } from '../../bench/rig.js';
import { QUICK_GOAL, TASK_IDS } from '../support/kills.js';
import { world } from '../support/world.js';

const SEEDS = Array.from({ length: Number(process.env.INTERLEAVINGS ?? 1) }, (_, n) => n + 1);
const ROUNDS = 9;

/** A person at the branch. Each act moves it only from where they saw it, as git's own commands do. */
function personIn(w) {
  const tip = () => w.sh('git rev-parse -q --verify pawl/g || true');
  const move = (from, ...to) => spawnSync('git', ['update-ref', ...to, from], { cwd: w.root }).status === 0;
  const commit = (file, text) => {
    const parent = tip();
    const made = w.sh(
      `export GIT_INDEX_FILE=../index; git read-tree ${parent} && git update-index --add --cacheinfo 100644,$(echo ${text} | git hash-object -w --stdin),${file} && git commit-tree $(git write-tree) -p ${parent} -m mine`,
    );
    return move(parent, 'refs/heads/pawl/g', made);
  };
  const person = {
    tip,
    files: [],
    /** What puts things right after the last act, if it stops the goal. */
    mend: undefined,
    acts: {
      commit(round) {
        if (commit(`note-${round}`, 'mine')) person.files.push(`note-${round}`);
      },
      breakSuite() {
        if (commit('test/old.sh', 'false')) person.mend = () => commit('test/old.sh', 'true');
      },
      rewind: () => takeAway('refs/heads/pawl/g', 'main'),
      remove: () => takeAway('-d', 'refs/heads/pawl/g'),
      collect: () => w.sh('git gc -q --prune=now || true'),
    },
  };
  function takeAway(...to) {
    const from = tip();
    if (w.landed().length === 0 || !move(from, ...to)) return;
    const left = tip();
    person.mend = () => {
      expect(tip(), 'the branch stays as the person left it').toBe(left);
      w.git('branch', '-f', 'pawl/g', from);
    };
  }
  return person;
}

test.for(SEEDS)('nothing is lost, landed twice or wrongly done (seed %i)', async (seed) => {
  const random = seeded(seed);
  const w = world({ files: QUICK_GOAL, config: null, story: null });
  const person = personIn(w);
  await w.approve();

  for (let round = 0; round < ROUNDS; round++) {
    const run = w.pawl('run', '--jobs', '3');
    while (!person.tip()) await setTimeout(20);
    await setTimeout(300 + random() * 900);
    const acts = Object.values(person.acts);
    acts[Math.floor(random() * acts.length)](round);
    await setTimeout(random() * 500);
    if (random() < 0.7) run.child.kill('SIGKILL');
    expect((await run).out).not.toMatch(/This is a bug/);

    if (!person.mend) continue;
    expect((await w.status()).state, 'a broken or missing branch is not done').not.toBe('done');
    person.mend();
    person.mend = undefined;
  }

  const { code, json } = await w.run();
  expect([code, json.state, w.landed().toSorted()]).toEqual([0, 'done', TASK_IDS]);
  const files = w.git('ls-tree', '--name-only', 'pawl/g').split('\n');
  expect([...TASK_IDS, ...person.files].filter((file) => !files.includes(file))).toEqual([]);
});
