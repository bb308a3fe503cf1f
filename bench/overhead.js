import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { approve, CLEARED, filler, pawl, race, repository, scratch, target, write } from './rig.js';

const TASKS = 10;

const AGENT = `if [ $PAWL_ROLE = tester ]; then mkdir -p test; cat > test/$PAWL_TASK.test.js <<END
import assert from 'node:assert';
import test from 'node:test';
import { next } from '../src/$PAWL_TASK.js';
test('$PAWL_TASK', () => assert.equal(next(1), 2));
END
else mkdir -p src; echo 'export const next = (n) => n + 1;' > src/$PAWL_TASK.js; fi`;

/** pawl's own time: a whole run's wall time, start-up and the first worktree included, less what agents and suites took. */
export default async function overhead() {
  const dir = scratch();
  const root = repository(join(dir, 'repo'), { ...filler(5000), 'package.json': '{"type":"module"}' });
  const story = Array.from(
    { length: TASKS },
    (_, n) => `## t${n}: Task ${n}\n- files: src/t${n}.js\n- tests: test/t${n}.test.js\n`,
  );
  // An experiment can write no file outside its worktree, so each run of the suite sends its microseconds to a socket.
  const durations = [];
  const socket = createSocket('udp4', (message) => durations.push(Number(message) / 1000)).bind(0, '127.0.0.1');
  await once(socket, 'listening');
  const [now, address] = [`\${EPOCHREALTIME/./}`, `/dev/udp/127.0.0.1/${socket.address().port}`];
  const suite = `began=${now}; node --test; code=$?; echo $((${now} - began)) > ${address}; exit $code`;
  write(dir, { 'agent.sh': AGENT, 'suite.sh': suite });
  write(root, {
    '.pawl/config.yaml': `test: bash ${dir}/suite.sh\nsandbox: off\nagents:\n  default: { host: command, run: sh ${dir}/agent.sh }\n`,
    '.pawl/goals/g/intake.md': '# Overhead\n',
    '.pawl/goals/g/stories/s.md': story.join('\n'),
  });
  approve(root, 'g');

  const started = performance.now();
  const run = pawl(root, ['run'], { ...CLEARED, XDG_CACHE_HOME: join(dir, 'cache') });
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
