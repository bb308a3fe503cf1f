import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const PAWL = join(import.meta.dirname, '../dist/pawl.cjs');

/** Variables such as NODE_EXTRA_CA_CERTS slow Node's own start, which would flatter every ratio. */
export const CLEARED = { PATH: process.env.PATH, HOME: process.env.HOME };

export const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

process.setMaxListeners(0);

export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'pawl-bench-')));
  process.on('exit', () => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function write(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (text === null) rmSync(join(root, path));
    else writeFileSync(join(root, path), text);
  }
}

const IDENTITY = [
  '-c',
  'user.name=bench',
  '-c',
  'user.email=bench@localhost',
  '-c',
  'commit.gpgsign=false',
  '-c',
  'gc.auto=0',
];

export const git = (cwd, ...args) =>
  execFileSync('git', [...IDENTITY, ...args], { cwd, encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' }).trim();

export function repository(root, files) {
  write(root, files);
  git(root, 'init', '-q', '-b', 'main');
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'start');
  return root;
}

export const filler = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `lib/m${n % 100}/f${n}.js`,
      `export const f${n} = (x) => x + ${n};\n`.repeat(20),
    ]),
  );

export function pawl(cwd, args, env = CLEARED) {
  const { stdout, stderr, status } = spawnSync(process.execPath, [PAWL, ...args, '--json'], {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  return { status, stderr, json: JSON.parse(stdout) };
}

/** Makes a person's decision about a goal of the bench's own making, through a pseudo-terminal. */
export function throughTerminal(cwd, args, env = CLEARED) {
  const argv = [process.execPath, PAWL, ...args];
  const words =
    process.platform === 'darwin' ? ['-q', '/dev/null', ...argv] : ['-qec', argv.map(quote).join(' '), '/dev/null'];
  execFileSync('script', words, { cwd, env });
}

export function approve(cwd, goal, env = CLEARED) {
  const shown = pawl(cwd, ['plan', 'show', goal], env);
  if (shown.status !== 0) throw new Error(shown.stderr);
  throughTerminal(cwd, ['approve', goal, shown.json.code], env);
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median time of each command, taken in turns so that a busy machine slows them alike. */
export function race(commands, rounds, cwd, inputs = []) {
  const times = commands.map(() => []);
  for (let round = 0; round < rounds; round++) {
    commands.forEach(([program, ...args], index) => {
      const started = performance.now();
      spawnSync(program, args, { cwd, env: CLEARED, input: inputs[index] });
      times[index].push(performance.now() - started);
    });
  }
  return times.map(median);
}

export function target(name, figure, met, wanted) {
  console.log(`${met ? 'met   ' : 'MISSED'}  ${name}: ${figure} (target: ${wanted})`);
  if (!met) process.exitCode = 1;
}

/** The wall time and peak memory of one run of pawl. */
export function peakOf(args, env) {
  const probe = join(scratch(), 'peak.cjs');
  writeFileSync(
    probe,
    "if (require('node:worker_threads').isMainThread) process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));",
  );
  const started = performance.now();
  const { stderr } = spawnSync(process.execPath, ['-r', probe, PAWL, ...args], {
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  return { seconds: (performance.now() - started) / 1000, megabytes: Number(/peak (\d+)/.exec(stderr)[1]) / 1024 };
}

/** The files of a goal of chores `t0`, `t1` and so on, each of which writes a file of its own name. */
export const goal = (tasks, config = {}, fields = () => '') => ({
  '.pawl/config.yaml': JSON.stringify({ test: 'true', ...config }),
  '.pawl/goals/g/intake.md': '---\nwaves: flow\n---\n# Goal\n',
  '.pawl/goals/g/stories/s.md': Array.from(
    { length: tasks },
    (_, n) => `## t${n}: Task ${n}\n- kind: chore\n- files: t${n}\n${fields(n)}`,
  ).join('\n'),
});

/** Numbers from 0 to 1 that are the same on every run. */
export function seeded(seed) {
  let drawn = 0;
  return () => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}
