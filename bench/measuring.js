// What all of a task's measuring costs, its exam included, where the project's old tests take 30 s.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CASES, play, reviewerFor } from './exams.js';
import { git, pawl, target } from './rig.js';

const SLOW_TESTS = {
  javascript: {
    'test/slow.test.js':
      "import('node:test').then(({ test }) => test('waits', () => new Promise((done) => setTimeout(done, 30_000))));\n",
  },
  python: { 'tests/test_slow.py': 'import time\n\n\ndef test_waits():\n    time.sleep(30)\n' },
  go: {
    'slow/slow_test.go':
      'package slow\n\nimport (\n\t"testing"\n\t"time"\n)\n\nfunc TestWaits(t *testing.T) { time.Sleep(30 * time.Second) }\n',
  },
};

/** The time that a landed task's attempts took beyond their agents, in runs of the whole suite. */
export function measuringCost(root, goal) {
  const { events } = pawl(root, ['log', goal]).json;
  // A reviewer's attempt lies inside its builder's.
  const reviews = events.flatMap(({ role, attempt }) => (role === 'reviewer' ? attempt : []));
  const total = (type, value) => events.reduce((sum, event) => sum + (event.type === type ? value(event) : 0), 0);
  const timeOf = ({ at, attempt }) => (reviews.includes(attempt) ? 0 : Date.parse(at));
  const ms =
    total('attempt.ended', timeOf) - total('attempt.started', timeOf) - total('agent.exited', (event) => event.ms);
  const { green, mutation } = JSON.parse(git(root, 'notes', '--ref', 'pawl', 'show', `pawl/${goal}`)).predicate;
  const runs = ms / green.durationMs;
  const told = `measuring took ${runs.toFixed(2)} times the suite's ${(green.durationMs / 1000).toFixed(1)} s, with ${mutation?.tried ?? 0} mutants`;
  return { runs, told };
}

/** The first twin of the exams bench in each language, with pawl's default settings. */
export default async function measuring() {
  const pairs = readdirSync(CASES).map((name) => JSON.parse(readFileSync(join(CASES, name), 'utf8')));
  for (const [language, slowTests] of Object.entries(SLOW_TESTS)) {
    const pair = pairs.find((one) => one.language === language);
    const slow = { ...pair, base: { ...pair.base, ...slowTests } };
    // Go would otherwise answer for the slow test from its cache.
    const settings = language === 'go' ? { test: 'go test -count=1 ./...' } : {};
    const { root } = await play(slow, 'twin', reviewerFor({ pair }, 'twin'), settings);
    const { runs, told } = measuringCost(root, 'g');
    target(language, told, runs <= 1.5, '1.5');
  }
}
