import { byId } from '../core/results.ts';
import { defineGate } from './gate.ts';

const messages = {
  fresh: {
    says: 'The new test {name} passed on one run and failed on another.',
    fix: 'Remove what it leaves to chance: time, order, randomness or shared state.',
  },
  old: {
    says: '{name} failed, and passed when it was run again.',
    fix: 'It is an old test, so this does not count against the change.',
    severity: 'warn',
  },
} as const;

export const flaky = defineGate({
  id: 'flaky',
  summary: 'A new test gives the same result on repeats. An old flaky test is retried and reported.',
  messages,
  judgeRuns({ assignment }, { before, unsteady }, report) {
    const old = byId(before);
    for (const { id, name, file, line } of unsteady) {
      const owed = assignment?.frozenTests?.failing.some((test) => test.id === id);
      report(old.has(id) && !owed ? 'old' : 'fresh', { name, file, line });
    }
  },
});
