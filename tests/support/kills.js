import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

export const TASK_IDS = Array.from({ length: 8 }, (_, n) => `t${n}`);

export const QUICK_GOAL = {
  // A suite that prints TAP, and is quick, so that most moments fall in pawl's own work.
  'suite.sh':
    'n=0; for t in test/*; do n=$((n+1)); sh $t && echo "ok $n - $t" || { echo "not ok $n - $t"; echo "  ---"; echo "  message: AssertionError"; echo "  ..."; bad=1; }; done; echo 1..$n; exit $bad\n',
  'test/old.sh': 'true\n',
  'agent.sh':
    'setsid sleep 600 >/dev/null 2>&1 &\nif [ $PAWL_ROLE = tester ]; then echo "test -f $PAWL_TASK" > test/$PAWL_TASK.sh; else echo > $PAWL_TASK; fi\n',
  '.pawl/config.yaml':
    'test: sh suite.sh\nsandbox: off\nflaky: { repeats: 0 }\nagents:\n  default: { host: command, run: sh agent.sh }\n',
  '.pawl/goals/g/intake.md': '---\nbudget: { attempts: 1 }\n---\n# Survive\n',
  '.pawl/goals/g/stories/s.md': TASK_IDS.map(
    (id, n) => `## ${id}: Task\n- files: ${id}\n- tests: test/${id}.sh\n- after: ${TASK_IDS[n - 4] ?? ''}\n`,
  ).join('\n'),
};

const below = (dir) => readdirSync(dir, { recursive: true });

/** Runs one goal, killing pawl at random moments until it ends or has had `most` kills. Returns what is wrong afterwards. */
export async function killedRuns({ made, pawl, env, random, most }) {
  const cwd = await made(QUICK_GOAL);
  const run = (program, ...args) => spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  const faults = [];
  let [killed, tip] = [0, 'main'];
  for (let ended = false; !ended; ) {
    const child = spawn(process.execPath, [pawl, 'run', '--jobs', '4'], { cwd, env });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    const exit = once(child, 'close');
    // Counted from its first line, so that a slow start uses up no moment.
    if (killed < most)
      once(child.stdout, 'data')
        .then(() => setTimeout(random() * 700))
        .then(() => child.kill('SIGKILL'));
    const [code] = await exit;
    ended = code !== null;
    if (!ended) killed++;
    else if (code !== 0) faults.push(`run exited ${code}: ${output}`);
    if (run('git', 'merge-base', '--is-ancestor', tip, 'pawl/g').status !== 0) faults.push(`the branch lost ${tip}`);
    tip = run('git', 'rev-parse', 'pawl/g').stdout.trim();
  }
  const landed = run('git', 'log', '--format=%(trailers:key=Pawl-Task,valueonly)', 'main..pawl/g')
    .stdout.split('\n')
    .filter(Boolean);
  if (landed.toSorted().join() !== TASK_IDS.join()) faults.push(`landed ${landed}`);
  for (const range of [[], ['main..pawl/g']]) {
    const { status, stdout } = run(process.execPath, pawl, 'verify', ...range);
    if (status !== 0) faults.push(stdout);
  }
  const left = [
    ...below(env.XDG_CACHE_HOME).filter((path) => path !== 'pawl'),
    ...below(join(cwd, '.git')).filter((path) => /\.(lock|tmp|pid)$|-journal$|^pawl\/appending\/./.test(path)),
    ...run('git', 'status', '--porcelain').stdout.split('\n').filter(Boolean),
    ...run('sh', '-c', 'ls -l /proc/*/cwd 2>/dev/null')
      .stdout.split('\n')
      .filter((line) => line.includes(env.XDG_CACHE_HOME)),
  ];
  return { killed, faults: [...faults, ...left.map((what) => `left behind: ${what}`)] };
}
