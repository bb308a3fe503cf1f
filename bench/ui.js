// The dashboard in Chromium: a goal of 2,000 tasks against an empty one, and a log of 50 MB.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { openBrowser } from '../tests/support/tools.js';
import { approve, CLEARED, median, PAWL, pawl, repository, scratch, target, write } from './rig.js';

export default async function ui() {
  const chore = (n) => `## t${n}: Task ${n}\n- kind: chore\n- files: f${n}\n${n >= 50 ? `- after: t${n - 50}` : ''}\n`;
  const goal = (name, tasks) => ({
    [`.pawl/goals/${name}/intake.md`]: '# Goal',
    [`.pawl/goals/${name}/stories/s.md`]: Array.from({ length: tasks }, (_, n) => chore(n)).join('\n'),
  });
  const root = repository(scratch(), {
    '.pawl/config.yaml': 'test: "true"\nsandbox: "off"\nagents: { default: { host: command, run: touch f0 } }',
    ...goal('empty', 0),
    ...goal('large', 2000),
    ...goal('loud', 1),
  });
  for (const name of ['large', 'loud']) approve(root, name);
  pawl(root, ['run', 'loud']);
  write(join(root, '.git/pawl/logs/loud/t0/builder-1'), {
    'agent.log': `${`${'x'.repeat(99)}\n`.repeat(500_000)}the very end`,
  });

  const server = spawn(process.execPath, [PAWL, 'ui', '--json'], { cwd: root, env: CLEARED });
  const { url } = JSON.parse((await once(server.stdout, 'data'))[0]);
  const browser = await openBrowser();
  const load = async (place, text) => {
    const page = await browser.newPage();
    await page.addInitScript(
      'window.longest = 0; new PerformanceObserver((list) => (longest = Math.max(longest, ...list.getEntries().map((one) => one.duration)))).observe({ entryTypes: ["longtask"] })',
    );
    await page.goto(`${url}#/goals/${place}`);
    const shown = await page.waitForFunction(
      (wanted) => document.body.textContent.includes(wanted) && performance.now(),
      text,
    );
    const result = {
      ms: await shown.jsonValue(),
      longest: await page.evaluate('new Promise((done) => setTimeout(() => done(longest), 300))'),
    };
    await page.close();
    return result;
  };
  const [empty, large] = [[], []];
  for (let round = 0; round < 5; round++) {
    empty.push((await load('empty', 'There is no task yet')).ms);
    large.push((await load('large', 'Critical path')).ms);
  }
  const loud = await load('loud/tasks/t0', 'the very end');
  await browser.close();
  server.kill();
  const [ratio, first] = [median(large) / median(empty), large[0] / median(empty)];
  target(
    'a goal of 2,000 tasks',
    `${ratio.toFixed(1)} times an empty one's load, and ${first.toFixed(1)} the first time`,
    Math.max(ratio, first) <= 10,
    '10',
  );
  target(
    'a log of 50 MB',
    `shown in ${(loud.ms / median(empty)).toFixed(1)} times that, with no pause over ${Math.max(50, loud.longest).toFixed(0)} ms`,
    loud.longest <= 2 * median(empty),
    'no freeze',
  );
}
