import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CLEARED, filler, git, median, PAWL, pawl, race, repository, scratch, target, write } from './rig.js';

const source = (n, extra) =>
  Array.from(
    { length: 20 + extra },
    (_, k) =>
      `export function f${k}(items: number[]): number {\n  const kept = items.filter((item) => item > ${k});\n  return kept.length * ${n};\n}\n`,
  ).join('\n');
const tests = (n, extra) =>
  Array.from(
    { length: 20 + extra },
    (_, k) =>
      `test('f${k} counts', () => {\n  const items = [${k + 1}, ${k + 2}];\n  expect(f${k}(items)).toBe(${2 * n});\n});\n`,
  ).join('\n');
const changed = (extra) =>
  Object.fromEntries(
    Array.from({ length: 10 }, (_, n) => [
      [`src/s${n}.ts`, source(n, extra)],
      [`test/s${n}.test.ts`, tests(n, extra)],
    ]).flat(),
  );

/** The time for which some git process was running, from git's own trace. */
function gitTime(root) {
  const trace = `${root}.trace`;
  rmSync(trace, { force: true });
  spawnSync(process.execPath, [PAWL, 'check', '--no-run'], { cwd: root, env: { ...CLEARED, GIT_TRACE2_EVENT: trace } });
  const exits = readFileSync(trace, 'utf8')
    .trim()
    .split('\n')
    .map(JSON.parse)
    .filter(({ event }) => event === 'atexit');
  const spans = exits
    .map(({ time, t_abs }) => [Date.parse(time) - t_abs * 1000, Date.parse(time)])
    .sort(([a], [b]) => a - b);
  return spans.reduce(
    ([sum, reached], [start, end]) => [sum + Math.max(0, end - Math.max(start, reached)), Math.max(end, reached)],
    [0, 0],
  )[0];
}

function measure(files) {
  const root = repository(join(scratch(), 'repo'), { ...filler(files - 20), ...changed(0) });
  // An index written in the same second as its files makes git read them all again, which no real checkout does for long.
  spawnSync('sleep', ['1.1']);
  git(root, 'update-index', '--really-refresh', '--force-write-index');
  write(root, changed(2));
  if (pawl(root, ['check', '--no-run']).json.files !== 20) throw new Error('The change is not 20 files.');
  const [node, check] = race(
    [
      [process.execPath, '-e', '0'],
      [process.execPath, PAWL, 'check', '--no-run'],
    ],
    11,
    root,
  );
  return { node, check, own: check - median([1, 2, 3, 4, 5].map(() => gitTime(root))) };
}

export default function speed() {
  const [small, large] = [measure(5000), measure(50_000)];
  const allowed = 4 * small.node + 300;
  target(
    'check --no-run, 20 changed files of 5,000',
    `${small.check.toFixed(0)} ms, ${(small.check / allowed).toFixed(2)} of the allowance`,
    small.check <= allowed,
    `4 times node -e 0 plus 300 ms, ${allowed.toFixed(0)} ms`,
  );
  const figure = `${(large.own / small.own).toFixed(2)} times (${large.own.toFixed(0)} ms against ${small.own.toFixed(0)} ms)`;
  target(
    "the same in 50,000 files, less git's own time",
    figure,
    large.own <= 1.1 * small.own,
    'no slower, within 10% for noise',
  );
}
