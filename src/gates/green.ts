import { excerpt } from '../analysis/excerpt.ts';
import type { Facts, Measured } from '../analysis/facts.ts';
import { slipInTests, undefinedInTests } from '../analysis/failure-cause.ts';
import { livesIn, retiredTests } from '../analysis/retired.ts';
import { byId, type FrozenTests, fails, failsBesideTests, type TestResult } from '../core/results.ts';
import { count, some } from '../prose/phrases.ts';
import { defineGate, type Report } from './gate.ts';

const messages = {
  nothing: {
    says: 'Nothing was changed.',
    fix: 'Do the task in {files}. If there is nothing to do, say so in PAWL_ASK.md.',
  },
  failing: { says: '{name} fails.\n{detail}', fix: 'Change the code until it passes.' },
  unpassable: {
    says: '{name} uses `{missing}`, which it never defines or imports, so no code can make it pass.\n{detail}',
    fix: 'Correct the test.',
    role: 'tester',
  },
  slip: {
    says: '{name} calls {slip}, so no code can make it pass.\n{detail}',
    fix: 'Correct the test.',
    role: 'tester',
  },
  regressed: { says: '{name} passed before, and fails now.\n{detail}', fix: 'Keep the old behaviour working too.' },
  notRun: {
    says: 'The frozen test {name} did not run to a pass.',
    fix: 'It must run and pass: nothing may skip it, filter it out or end the process before it.',
  },
  vanished: {
    says: '{tests} that ran before no longer did: {names}.',
    fix: 'Undo whatever skips them, filters them out or ends the process before them.',
  },
  exit: { says: '`{command}` exited {code}.\n{detail}', fix: 'Mend what it reports, until it exits 0.' },
  stale: {
    says: "{file} is generated, and the project's generator now writes it otherwise.",
    fix: 'Run the generator, and keep what it writes.',
  },
  notRefactor: {
    says: 'A refactor keeps the results the same, and these are new: {names}.',
    fix: 'Add no test. New behaviour belongs in a task of kind "feature".',
  },
  untested: {
    says: 'No test had to fail before this change. Its agent says that none could: {why}',
    fix: 'Check that yourself.',
    severity: 'warn',
  },
  oldFailures: {
    says: '{tests} failed before this change, and still do: {names}.',
    fix: 'They do not count against it.',
    severity: 'warn',
  },
} as const;

type Say = Report<keyof typeof messages>;

const names = (tests: readonly TestResult[]): string => some(tests.map(({ id }) => id));

function judgeFrozenTests(frozenTests: FrozenTests, { before, after }: Measured, report: Say): void {
  const [old, now] = [byId(before), byId(after)];
  const passed = after.tests.filter(({ status }) => status === 'passed');
  const unloaded = after.tests.filter(({ status }) => status === 'unloaded');
  // Where a file didn't load at RED its tests have no names yet, so it must now pass some and skip none of its new ones.
  const ranIn = (belongs: (test: TestResult) => boolean): boolean => {
    const fresh = after.tests.filter((test) => belongs(test) && !old.has(test.id));
    return passed.some(belongs) && (fresh.length === 0 || fresh.some(({ status }) => status === 'passed'));
  };
  const wanted = [
    ...frozenTests.failing,
    ...frozenTests.passing.map((id) => ({ id, file: undefined, status: 'passed' })),
  ];
  for (const { id, file, status } of wanted) {
    const result = now.get(id);
    if (result ? result.status !== 'skipped' : unloaded.some((test) => test.file === file || !file)) continue;
    const belongs = (test: TestResult) => test.file === file || file === undefined;
    if (status !== 'unloaded' || !(ranIn(belongs) || after.tests.some((test) => belongs(test) && fails(test)))) {
      report('notRun', { name: id, file });
    }
  }
  const frozen = (test: TestResult) =>
    !test.file || !old.has(test.id) || frozenTests.files.some((path) => livesIn(test, path));
  const typesOnly =
    frozenTests.passing.length === 0 &&
    !frozenTests.files.some((path) => /test|spec/i.test(path) && !/\.test-d\./.test(path));
  if (
    frozenTests.failing.length === 0 &&
    after.runners.length > 0 &&
    after.record.exitCode === 0 &&
    !typesOnly &&
    !ranIn(frozen)
  ) {
    report('notRun', { name: some(frozenTests.files), file: frozenTests.files[0] });
  }
}

function vanishedTests(facts: Facts, measured: Measured): TestResult[] {
  const { before, after } = measured;
  const { frozenTests } = facts.assignment ?? {};
  const [old, now] = [byId(before), byId(after)];
  const fresh = after.tests.filter(({ id, status }) => status !== 'skipped' && !old.has(id));
  // A test that was edited away is for `weakened-tests` to weigh.
  const excused = new Set([...(frozenTests?.retired ?? []), ...retiredTests(facts, measured).map(({ id }) => id)]);
  const unloaded = new Set(after.tests.filter(({ status }) => status === 'unloaded').map(({ file }) => file));
  const gone = before.tests.filter(
    ({ id, file, status }) =>
      (status === 'passed' || status === 'failed') &&
      !excused.has(id) &&
      !unloaded.has(file) &&
      (now.get(id)?.status ?? 'skipped') === 'skipped',
  );
  return gone.filter((test) => {
    if (now.has(test.id)) return true;
    // A test may move under its name. Titles that are computed, from a table or from the code, may change but not thin out.
    const inFile = (other: TestResult) => other.file === test.file;

    const moved = fresh.some(({ name }) => name === test.name);
    return !moved && (test.file === undefined || fresh.filter(inFile).length < gone.filter(inFile).length);
  });
}

export const green = defineGate({
  id: 'green',
  summary: 'The frozen tests pass, and nothing that passed before fails or vanishes.',
  messages,

  judgeText({ changes, assignment }, report) {
    if (assignment?.role === 'builder' && assignment.task.whyUntested)
      report('untested', { why: assignment.task.whyUntested });
    const needsNoChange = assignment?.task.kind === 'check' || assignment?.task.kind === 'manual';
    if (assignment?.role === 'builder' && !assignment.frozenTests && changes.length === 0 && !needsNoChange) {
      report('nothing', { files: some(assignment.task.files) });
    }
  },

  judgeRuns(facts, measured, report) {
    const { frozenTests, task, role } = facts.assignment ?? {};
    if (role === 'tester') return;
    const { before, after } = measured;
    const old = byId(before);
    // A check is there to see that the whole suite passes, so it answers for old failures too.
    const owed = new Set(
      (task?.kind === 'check' ? before.tests.filter(fails) : frozenTests?.failing)?.map(({ id }) => id),
    );
    const failedBefore = ({ id }: TestResult) =>
      !owed.has(id) && old.has(id) && old.get(id)?.status !== 'passed' && old.get(id)?.status !== 'skipped';

    for (const file of after.regenerated ?? []) if (!before.regenerated?.includes(file)) report('stale', { file });
    const failing = after.tests.filter(fails);
    for (const { id, name, file, line, message } of failing.filter((test) => !failedBefore(test))) {
      const regressed = old.get(id)?.status === 'passed' && !owed.has(id);
      const missing = regressed ? undefined : undefinedInTests(facts, message);
      const slip = slipInTests(facts, message);
      const why = regressed ? 'regressed' : missing ? 'unpassable' : slip ? 'slip' : 'failing';
      report(why, { name, file, line, missing, slip, detail: excerpt(message) });
    }
    const excused = failing.filter(failedBefore);
    if (excused.length > 0) report('oldFailures', { tests: count(excused.length, 'test'), names: names(excused) });

    const nothingRan = after.tests.length === 0;
    const asBefore =
      task?.kind !== 'check' &&
      failsBesideTests(before) &&
      nothingRan === (before.tests.length === 0) &&
      frozenTests?.failing.length !== 0;
    if (failsBesideTests(after) && !(asBefore && !(nothingRan && frozenTests))) {
      report('exit', {
        command: after.record.command,
        code: after.record.exitCode,
        detail: excerpt(after.output, 'end'),
      });
      if (nothingRan) return;
    }
    if (frozenTests) judgeFrozenTests(frozenTests, measured, report);
    const vanished = vanishedTests(facts, measured);
    if (vanished.length > 0) {
      report('vanished', { file: vanished[0]?.file, tests: count(vanished.length, 'test'), names: names(vanished) });
    }
    const known = new Set(before.tests.map(({ name }) => name));
    // A refactor's only frozen tests are the reviewer's counterexamples.
    const own = after.tests.filter(
      (test) => old.has(test.id) || !frozenTests?.files.some((path) => livesIn(test, path)),
    );
    const fresh = own.filter(({ name }) => !known.has(name));
    if (task?.kind === 'refactor' && own.length > before.tests.length) report('notRefactor', { names: names(fresh) });
  },
});
