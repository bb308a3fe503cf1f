// `next` on a small goal, and on one of 10,000 tasks with 100,000 events behind it.

import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundled } from '../tests/support/bundle.js';
import { approve, CLEARED, git, goal, median, PAWL, pawl, peakOf, race, repository, scratch, target } from './rig.js';

/** Half of the tasks land at their fifth attempt, all as one commit. The rows are written through the real ledger. */
const FILLER = `import { openProject } from './src/project/project.ts';
  const { ledger } = openProject('.', process.env);
  const [goal, tasks, commit] = ['g', Number(process.argv[2]), process.argv[3]];
  (async () => { for (let from = 0; from < tasks; from += 500) {
    const events = from === 0 ? [{ type: 'branch.set', goal, commit, why: 'start' }] : [];
    for (let n = from; n < Math.min(tasks, from + 500); n++) {
      const task = 't' + n;
      for (let number = 1; number <= 5; number++) {
        const attempt = task + '/builder-' + number;
        events.push({ type: 'attempt.started', goal, attempt, task, role: 'builder', number, host: 'command', terms: '', seal: '', prompt: '' }, { type: 'agent.exited', goal, attempt, ms: 1 });
        events.push(number < 5 ? { type: 'time.spent', goal, ms: 1 } : { type: 'task.landed', goal, task, commit, evidence: '' });
        events.push({ type: 'attempt.ended', goal, attempt, outcome: number < 5 ? 'refused' : 'passed', findings: [] });
      }
    }
    await ledger.append(goal, ...events);
  } })();`;

export function goalOf(tasks) {
  const [root, { script, env }] = [repository(scratch(), goal(tasks)), bundled(FILLER, scratch())];
  approve(root, 'g');
  git(root, 'branch', 'pawl/g');
  spawnSync(process.execPath, [script, `${tasks / 2}`, git(root, 'rev-parse', 'HEAD')], {
    cwd: root,
    env: { ...CLEARED, ...env },
    stdio: 'inherit',
  });
  if (tasks < 100) pawl(root, ['unpause']);
  return root;
}

function withNoCache(args) {
  rmSync(join(args[1], '.git/pawl/cache'), { recursive: true, force: true });
  return peakOf(args, CLEARED);
}

export default function next() {
  const [small, large] = [10, 10_000].map((tasks) => ['-C', goalOf(tasks), 'next', '--json']);
  const [uncached, cached] = [peakOf(large, CLEARED), peakOf(large, CLEARED)];
  const [node, few, many] = race(
    [[process.execPath, '-e', '0'], ...[small, large].map((args) => [process.execPath, PAWL, ...args])],
    21,
  );
  target('next on 10 tasks', `${(few / node).toFixed(2)} times node -e 0`, few <= 3 * node, '3');
  target('next on 10,000 tasks and 100,000 events', `${(many / few).toFixed(2)} times that`, many <= 2 * few, '2');
  target('its memory', `${cached.megabytes.toFixed(0)} MB`, cached.megabytes <= 200, '200 MB');
  const [slow, quick] = [large, small].map((args) => median([1, 2, 3].map(() => withNoCache(args).seconds * 1000)));
  const more = (slow - quick) / node;
  target(
    'with no cached answer',
    `${more.toFixed(1)} Node starts more than on 10 tasks, ${slow.toFixed(0)} ms and ${uncached.megabytes.toFixed(0)} MB in all`,
    more <= 6,
    '6',
  );
}
