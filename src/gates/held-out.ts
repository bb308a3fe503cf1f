import { byId, fails, failsBesideTests } from '../core/results.ts';
import { count } from '../prose/phrases.ts';
import { defineGate } from './gate.ts';

// No message may carry a held-out test's name, file or output: findings go into the builder's prompt.
const messages = {
  missing: {
    says: 'No held-out test was written.',
    fix: 'Add a second test file with "heldout" in its name, and other inputs.',
  },
  idle: {
    says: 'No held-out test fails yet, so they prove nothing.',
    fix: 'Name the file so that the runner finds it, and assert what the task adds.',
  },
  failing: {
    says: "The visible tests pass, and {tests} that the builder doesn't see did not.",
    fix: 'Meet the acceptance criteria in general, not only for the visible inputs.',
  },
};

export const heldOut = defineGate({
  id: 'held-out',
  summary: 'Where the config asks for them, tests that the builder never sees pass too.',
  messages,
  judgeRuns({ assignment }, { after, heldOut: run }, report) {
    if (!assignment?.plan.config.held_out || assignment.task.kind !== 'feature') return;
    if (!run) return assignment.role === 'tester' ? report('missing') : undefined;
    const visible = byId(after);
    const failing = run.tests.filter((test) => fails(test) && visible.get(test.id)?.status !== test.status);
    const hidden = run.tests.filter(({ id }) => !visible.has(id));
    if (assignment.role === 'tester') {
      // Where nothing builds yet, one failure looks like another.
      const built =
        after.tests.length > 0 &&
        !after.tests.some(({ status, file }) => status === 'unloaded' && !/\.\w+$/.test(file ?? ''));
      if (built && failing.length === 0) report('idle');
    } else if (failing.length > 0) report('failing', { tests: count(failing.length, 'test') });
    else if (
      (failsBesideTests(run) && !failsBesideTests(after)) ||
      (run.runners.length > 0 && !hidden.some(({ status }) => status === 'passed'))
    ) {
      report('failing', { tests: 'some' });
    }
  },
});
