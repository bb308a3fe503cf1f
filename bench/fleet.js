// Needs the servers that the tests use: PostgreSQL and the Temporal CLI.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { bundled } from '../tests/support/bundle.js';
import { postgres, temporal } from '../tests/support/servers.js';
import { approve, CLEARED, git, goal, PAWL, pawl, repository, scratch, target } from './rig.js';

const [TASKS, SECONDS, SLOTS] = [64, 20, 8];

const APPENDER = `import { openProject } from './src/project/project.ts';
  const { ledger } = openProject('.', process.env);
  const append = () => ledger.append('g', { type: 'time.spent', goal: 'g', ms: 1 });
  append().then(async () => {
    const began = performance.now();
    for (let n = 0; n < 1000; n++) await append();
    console.log(Math.round(1e6 / (performance.now() - began)));
  });`;

async function workers(env, seconds, tasks, slots) {
  const dir = scratch();
  const root = repository(
    join(dir, 'coordinator'),
    goal(tasks, {
      ledger: 'postgres',
      agents: { default: { host: 'command', run: `sleep ${seconds}; echo > $PAWL_TASK` } },
    }),
  );
  git(dir, 'clone', '-q', '--bare', root, 'origin.git');
  git(root, 'remote', 'add', 'origin', join(dir, 'origin.git'));
  approve(root, 'g', env);
  const hired = ['one', 'two'].map((name) => {
    git(dir, 'clone', '-q', 'origin.git', name);
    return spawn(process.execPath, [PAWL, '-C', join(dir, name), 'worker', '--jobs', `${slots / 2}`], {
      env,
      stdio: 'ignore',
    });
  });
  const began = performance.now();
  const { status, stderr } = pawl(root, ['run', '--fleet', '--jobs', `${slots}`], env);
  const took = (performance.now() - began) / 1000;
  await Promise.all(hired.map((worker) => worker.kill() && once(worker, 'exit')));
  if (status !== 0) throw new Error(stderr);
  return { took, events: pawl(root, ['log'], env).json.events };
}

export default async function fleet() {
  const [database, server] = [await postgres(), await temporal()];
  try {
    const env = {
      ...CLEARED,
      XDG_CACHE_HOME: scratch(),
      TEMPORAL_ADDRESS: server.address,
      PAWL_DATABASE_URL: await database.database(),
    };
    const appender = bundled(APPENDER, scratch());
    for (const ledger of ['sqlite', 'postgres']) {
      const cwd = repository(scratch(), goal(1, { ledger }));
      const { stdout, stderr } = spawnSync(process.execPath, [appender.script], {
        cwd,
        env: { ...env, ...appender.env },
        encoding: 'utf8',
      });
      console.log(`        appends a second, on ${ledger}: ${stdout.trim() || stderr}`);
    }
    // One slot could not take less than the agents' own time, so that is what the fleet is compared with.
    const { took, events } = await workers(env, SECONDS, TASKS, SLOTS);
    const ratio = (TASKS * SECONDS) / took;
    target(
      `${TASKS} tasks of ${SECONDS} s on ${SLOTS} slots`,
      `${took.toFixed(0)} s, ${ratio.toFixed(2)} times faster than one`,
      ratio >= 6,
      '6',
    );
    console.log(`        rows for each task: ${(events.length / TASKS).toFixed(1)}`);
    const quick = await workers(env, 0, TASKS, SLOTS);
    console.log(`        with agents that take no time: ${(TASKS / quick.took).toFixed(2)} landings a second`);
  } finally {
    await Promise.all([database.close(), server.close()]);
  }
}
