// Ten times the tasks, events or files may cost eleven times the time and memory.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { goalOf } from './next.js';
import { approve, CLEARED, filler, goal, peakOf, repository, scratch, target, write } from './rig.js';

function compare(name, roots, args, before = () => {}) {
  const [few, many] = roots.map((root) => {
    before(root);
    return peakOf(['-C', root, ...args], { ...CLEARED, XDG_CACHE_HOME: scratch() });
  });
  const [time, memory] = [many.seconds / few.seconds, many.megabytes / few.megabytes];
  const figure = `${time.toFixed(1)} times the time (${many.seconds.toFixed(1)} s), ${memory.toFixed(1)} times the memory`;
  target(`${args.join(' ')}, ${name}`, figure, Math.max(time, memory) <= 11, '11');
}

export default function scale() {
  const goals = [1000, 10_000].map(goalOf);
  const forget = (root) => rmSync(join(root, '.git/pawl/cache'), { recursive: true, force: true });
  for (const args of [['next'], ['status'], ['plan', 'show'], ['resume'], ['log'], ['lessons'], ['ledger', 'export']])
    compare('10,000 tasks and 100,000 events', goals, args, forget);

  const runs = [30, 300].map((tasks) => {
    const root = repository(
      scratch(),
      goal(tasks, { agents: { default: { host: 'command', run: 'echo > $PAWL_TASK' } } }),
    );
    approve(root, 'g');
    return root;
  });
  for (const args of [['run'], ['verify'], ['verify', 'main..pawl/g'], ['report', '--format', 'markdown']])
    compare('300 landed tasks', runs, args);

  const trees = [2000, 20_000].map((files) => {
    const root = repository(scratch(), { ...filler(files), ...goal(1), 'TODO.md': '- [ ] Add `exportCsv`\n' });
    write(root, { 'lib/new.js': 'export const fresh = 1;\n' });
    return root;
  });
  for (const args of [['check'], ['drift']]) compare('20,000 files', trees, args);
}
