// A run of 300 features, and then a sync of them.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { git, median, PAWL, scratch, target, write } from './rig.js';
import { featuresIn } from './tasks.js';

const TASKS = 300;
/** All the tests in one process, so that the suite's time hardly grows with them. */
const SUITE = `import 'node:test';
import { existsSync, readdirSync } from 'node:fs';
for (const name of existsSync('test') ? readdirSync('test') : []) await import(\`./test/\${name}\`);
`;

const megabytesOf = ({ pid }) => Number(execFileSync('ps', ['-o', 'rss=', '-p', `${pid}`])) / 1024;

export default async function long() {
  const { root, env } = featuresIn(scratch(), TASKS, { test: 'node --test suite.js' }, { 'suite.js': SUITE });
  const start = (command) =>
    spawn(process.execPath, [PAWL, command, '--json'], { cwd: root, env, stdio: ['ignore', 'ignore', 'pipe'] });

  const [run, sizes] = [start('run'), []];
  run.stderr.on('data', (text) => / landed/.test(text) && sizes.push(megabytesOf(run)));
  const [code] = await once(run, 'close');
  if (code !== 0) throw new Error(`The run exited ${code} after ${sizes.length} landings.`);
  const [early, late] = [median(sizes.slice(50, 100)), median(sizes.slice(-50))];
  target(
    `memory over ${TASKS} tasks`,
    `${early.toFixed(0)} MB in the second fifty and ${late.toFixed(0)} MB in the last, ${(late / early).toFixed(2)} times as much`,
    late <= 1.1 * early,
    '1.1',
  );

  write(root, { 'README.md': 'The base has moved.\n' });
  git(root, 'add', 'README.md');
  git(root, 'commit', '-qm', 'Move the base');
  const [began, sync] = [performance.now(), start('sync')];
  await once(sync.stderr, 'data');
  const silence = performance.now() - began;
  sync.kill();
  await once(sync, 'close');
  target('a sync of them first shows progress', `after ${silence.toFixed(0)} ms`, silence < 1000, 'within 1 s');
}
