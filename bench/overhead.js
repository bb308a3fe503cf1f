import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { filler, pawl, race, scratch, target, write } from './rig.js';
import { featuresIn } from './tasks.js';

const TASKS = 10;

/** pawl's own time: a whole run's wall time, start-up and the first worktree included, less what agents and suites took. */
export default async function overhead() {
  const dir = scratch();
  // An experiment can write no file outside its worktree, so each run of the suite sends its microseconds to a socket.
  const durations = [];
  const socket = createSocket('udp4', (message) => durations.push(Number(message) / 1000)).bind(0, '127.0.0.1');
  await once(socket, 'listening');
  const [now, address] = [`\${EPOCHREALTIME/./}`, `/dev/udp/127.0.0.1/${socket.address().port}`];
  const suite = `began=${now}; node --test; code=$?; echo $((${now} - began)) > ${address}; exit $code`;
  write(dir, { 'suite.sh': suite });
  const { root, env } = featuresIn(dir, TASKS, { test: `bash ${dir}/suite.sh`, sandbox: 'off' }, filler(5000));

  const started = performance.now();
  const run = pawl(root, ['run'], env);
  const wall = performance.now() - started;
  if (run.status !== 0) throw new Error(run.stderr);

  await sleep(100);
  socket.close();
  const suites = durations.reduce((sum, ms) => sum + ms, 0);
  const agents = pawl(root, ['log']).json.events.reduce(
    (sum, { type, ms }) => sum + (type === 'agent.exited' ? ms : 0),
    0,
  );
  const own = (wall - suites - agents) / TASKS;
  const [node] = race([[process.execPath, '-e', '0']], 11);
  target(
    "pawl's own time per task, on 5,000 files",
    `${own.toFixed(0)} ms, ${(own / node).toFixed(1)} times node -e 0, beside ${durations.length} runs of the suite`,
    own < 1000,
    'under 1 s',
  );
}
