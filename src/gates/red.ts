import { excerpt } from '../analysis/excerpt.ts';
import type { Facts, Measured } from '../analysis/facts.ts';
import { causeOf } from '../analysis/failure-cause.ts';
import { retiredTests } from '../analysis/retired.ts';
import { bearsOn } from '../analysis/touched-tests.ts';
import { packagesOf } from '../core/plan/task.ts';
import { byId, type FrozenTests, fails, failsBesideTests, type TestResult } from '../core/results.ts';
import { some } from '../prose/phrases.ts';
import { defineGate } from './gate.ts';

const messages = {
  nothing: { says: 'No test was written.', fix: 'Write a test in {tests} that fails until the task is done.' },
  nothingUnplanned: {
    says: 'No test was written, and no reason was given.',
    fix: 'Write a test that fails without the change. Only if none could, as for a refactor, say why in PAWL_PROOF.json: {"untested": "…"}.',
  },
  passes: {
    says: 'The new tests pass already, so they prove nothing about this task.',
    fix: 'Assert the behaviour that the task adds. If it is there already, say so in PAWL_ASK.md.',
  },
  notRun: {
    says: 'No new test ran under `{command}`, and no old one fails.',
    fix: 'Name and place the test so that the runner finds it, and do not skip it.',
  },
  syntax: { says: "{name} doesn't parse, so it proves nothing.\n{detail}", fix: 'Correct its syntax.' },
  unloaded: {
    says: "{name} doesn't run, and not for want of anything that this task provides.\n{detail}",
    fix: 'Make it fail by an assertion, or by importing what {files} is to provide.',
  },
  foreign: {
    says: '{name} fails for want of {missing}, which this task does not provide.\n{detail}',
    fix: 'Use only what exists already, or what {files} is to provide.',
  },
};

const MOST_SHOWN = 8;

/** An old test that the tester left as it was can fail only by chance, and that is no proof. */
function newlyFailing(facts: Facts, { before, after }: Measured): TestResult[] {
  const old = byId(before);
  const failing = after.tests.filter((test) => fails(test) && old.get(test.id)?.status !== test.status);
  return failing.filter((test) => !old.has(test.id) || bearsOn(facts, test));
}

/** What GREEN will have to show, once this gate has passed. */
export function frozenTestsOf(facts: Facts, measured: Measured): FrozenTests {
  const old = byId(measured.before);
  const failing = newlyFailing(facts, measured);
  const told = failing
    .slice(0, MOST_SHOWN)
    .map(({ name, status, message }) => `${status === 'failed' ? `${name}\n` : ''}${excerpt(message)}`.trim());
  return {
    files: facts.changes.map(({ path }) => path),
    output: [...new Set(told)].filter(Boolean).join('\n\n') || excerpt(measured.after.output, 'end'),
    failing: failing.map(({ id, file, status }) => ({ id, file, status })),
    passing: measured.after.tests.filter(({ id, status }) => status === 'passed' && !old.has(id)).map(({ id }) => id),
    retired: retiredTests(facts, measured).map(({ id }) => id),
    claims: facts.assignment?.proofFile,
    record: measured.after.record,
  };
}

export const red = defineGate({
  id: 'red',
  summary:
    'At least one new or changed test runs and fails, by an assertion or for want of a name that the task provides.',
  messages,

  judgeText({ changes, assignment }, report) {
    if (assignment?.role === 'tester' && changes.length === 0)
      report(assignment.task.autoKind ? 'nothingUnplanned' : 'nothing', { tests: some(assignment.task.tests) });
  },

  judgeRuns(facts, measured, report) {
    const { assignment } = facts;
    if (assignment?.role !== 'tester') return;
    const { before, after } = measured;
    const old = byId(before);
    const fresh = after.tests.filter(({ id }) => !old.has(id));

    const failures = newlyFailing(facts, measured);
    if (failures.length === 0 && failsBesideTests(after) && !(failsBesideTests(before) && after.tests.length > 0)) {
      // With no result per test, the command as a whole is the test.
      const bare = before.runners.length + after.runners.length === 0;
      const file = facts.changes[0]?.path;
      failures.push({ id: '', name: 'The suite', file, status: bare ? 'failed' : 'unloaded', message: after.output });
    }
    if (failures.length === 0) {
      const ran = after.runners.length === 0 || fresh.some(({ status }) => status === 'passed');
      report(ran ? 'passes' : 'notRun', { file: facts.changes[0]?.path, command: after.record.command });
    }
    const provider = { task: assignment.task, packages: packagesOf(assignment.plan, assignment.task) };
    for (const { id, name, file, line, status, message = '' } of failures) {
      const cause = causeOf(message, id !== '' && status === 'failed', facts, provider);
      const values = {
        name,
        file,
        line,
        files: some(assignment.task.files),
        detail: excerpt(message, id ? 'start' : 'end'),
      };
      if (cause.is === 'syntax') report('syntax', values);
      if (cause.is === 'foreign') report('foreign', { ...values, missing: cause.name });
      if (cause.is === 'other' && status === 'unloaded') report('unloaded', values);
    }
  },
});
