// A graph of sleeping agents against its critical path, and how often the suite runs on each tree.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { approve, CLEARED, goal, pawl, repository, scratch, seeded, target } from './rig.js';

const [TASKS, WIDTH] = [40, 8];

export default function flow() {
  const random = seeded(7);
  const tasks = Array.from({ length: TASKS }, (_, n) => {
    const earlier = () => n - (n % WIDTH) - WIDTH + Math.floor(random() * WIDTH);
    return { seconds: 4 + Math.floor(random() * 7), after: n < WIDTH ? [] : [...new Set([earlier(), earlier()])] };
  });
  for (const task of tasks) task.ends = task.seconds + Math.max(0, ...task.after.map((n) => tasks[n].ends));
  const critical = Math.max(...tasks.map(({ ends }) => ends));

  const run = `set -- ${tasks.map(({ seconds }) => seconds).join(' ')}; shift \${PAWL_TASK#t}; sleep $1; echo > $PAWL_TASK`;
  const root = repository(
    scratch(),
    goal(
      TASKS,
      { test: 'echo ran: $(ls)', agents: { default: { host: 'command', run } } },
      (n) => `- after: ${tasks[n].after.map((one) => `t${one}`)}\n`,
    ),
  );
  approve(root, 'g');
  const began = performance.now();
  const { status, stderr } = pawl(root, ['run', '--jobs', `${TASKS}`], { ...CLEARED, XDG_CACHE_HOME: scratch() });
  const took = (performance.now() - began) / 1000;
  if (status !== 0) throw new Error(stderr);
  const figure = `${took.toFixed(1)} s, ${(took / critical).toFixed(2)} times its critical path`;
  target(`a graph of ${TASKS} sleeping agents`, figure, took <= 1.15 * critical, '1.15');

  const logs = readdirSync(join(root, '.git/pawl/logs'), { recursive: true }).filter((path) => path.endsWith('.log'));
  const trees = logs.flatMap(
    (path) => readFileSync(join(root, '.git/pawl/logs', path), 'utf8').match(/^ran:.*/gm) ?? [],
  );
  const twice = trees.length - new Set(trees).size;
  target(
    'suite runs on a tree that had had one',
    `${twice} of ${trees.length}`,
    twice === 0 && trees.length > TASKS,
    'none',
  );
}
