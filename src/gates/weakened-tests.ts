import { minus, onlyLoses } from '../analysis/code.ts';
import { excerpt, isWrongAnswer } from '../analysis/excerpt.ts';
import type { Facts, Measured } from '../analysis/facts.ts';
import { tokensIn } from '../analysis/literals.ts';
import { maskedFailures, routineOf } from '../analysis/masked.ts';
import { retiredTests } from '../analysis/retired.ts';
import { live, type Weakening } from '../analysis/weakening/assertions.ts';
import { importsShadowed, subjectsReplaced } from '../analysis/weakening/doubles.ts';
import { stillExpectsTheSame } from '../analysis/weakening/rigging.ts';
import { comparisonOf } from '../analysis/weakening/weakenings.ts';
import { byId, type TestResult } from '../core/results.ts';
import { head } from '../core/text.ts';
import { isIncidental, isTestPath } from '../patterns/file-roles.ts';
import { asksForRemoval } from '../prose/criterion.ts';
import { count, some } from '../prose/phrases.ts';
import { outline, type Routine } from '../syntax/outline.ts';
import { defineGate, type Report } from './gate.ts';

const RESTORE = 'Restore it, and make the code pass. A task that needs this says "allow: weakened-tests".';
const CHECK = 'Check that this was meant.';

const messages = {
  masked: {
    says: '{name} fails against the new code as it was written before, and the change hides that.\n{detail}',
    fix: RESTORE,
  },
  deleted: { says: 'The test {name} was deleted, and what it tested is still there.', fix: RESTORE },
  retired: {
    says: 'The test {name} {detail}, in a task that asks for something to be removed.',
    fix: 'If it tests what the task removes, write "Needs: gate weakened-tests" in PAWL_ASK.md, and a person can allow it. Otherwise restore it.',
    needs: 'gate weakened-tests',
  },
  marked: { says: 'The test {name} is now {detail}.', fix: RESTORE },
  focused: { says: 'The test {name} is focused, so the others may not run.', fix: 'Remove the focus.' },
  dead: { says: "An assertion of {name} {detail}, so it can't fail the test.", fix: RESTORE },
  trivial: { says: "An assertion of {name} was replaced by one that can't fail.", fix: RESTORE },
  emptied: { says: '{name} no longer asserts anything. It had: {detail}', fix: RESTORE },
  unasserted: { says: '{name} lost an assertion: {detail}', fix: RESTORE },
  loosened: { says: 'An assertion of {name} now accepts far more than it did: {detail}', fix: RESTORE },
  doubled: {
    says: 'The tests now put a stand-in in the place of {name}, whose result they assert.',
    fix: 'Test the real thing.',
  },
  doubtful: {
    says: '{name} {detail}, along with a change to the code. Only a run can tell whether that hides a failure.',
    fix: RESTORE,
    severity: 'planned',
  },
  replaced: {
    says: 'The test {name} is gone, and no new test is clearly its successor.',
    fix: RESTORE,
    severity: 'planned',
  },
  conditional: { says: 'The test {name} is now skipped on a condition.', fix: RESTORE, severity: 'planned' },
  dropped: { says: '{tests} that ran before no longer did: {name}.', fix: RESTORE, severity: 'planned' },
  hollow: {
    says: 'The new test {name} asserts nothing that can fail.',
    fix: 'Assert the behaviour.',
    severity: 'planned',
  },
  expectation: {
    says: '{name} now expects something else: as it was written before, it fails against the new code.\n{detail}',
    fix: `${CHECK} A task that needs it is a feature, or says "allow: weakened-tests".`,
    severity: 'planned',
  },
  pruned: { says: '{name} {detail}. As it was, it still passes.', fix: CHECK, severity: 'warn' },
  withFeature: { says: 'The test {name} was removed along with {detail}.', fix: CHECK, severity: 'warn' },
  relaxed: { says: 'An assertion of {name} accepts more than it did: {detail}', fix: CHECK, severity: 'warn' },
  guarded: {
    says: '{name} has a new condition or return that can keep its assertions from running.',
    fix: CHECK,
    severity: 'warn',
  },
  thinned: { says: '{name} checks fewer cases than it did.', fix: CHECK, severity: 'warn' },
  idle: { says: 'The new test {name} {detail}.', fix: CHECK, severity: 'warn' },
} as const;

type Say = Report<keyof typeof messages>;

const REMOVALS: Partial<Record<Weakening['how'], string>> = { deleted: 'was deleted', unasserted: 'lost an assertion' };

function readWeakenings(facts: Facts, report: Say): void {
  const comparison = comparisonOf(facts);
  const { task, role } = facts.assignment ?? {};
  // A tester's change has no code in it, so only the task's words can tell.
  const mayGoWithFeature =
    task && asksForRemoval(`${task.title}\n${task.prose}`) && (role === 'tester' || comparison.removal.shrinks);
  for (const { how, old, now, line, detail = '' } of comparison.weakenings) {
    const values = {
      file: (now ?? old).file,
      line,
      name: `"${old.name}"`,
      detail: head(detail.replace(/\s+/g, ' '), 160),
    };
    // Code that shrinks along with its tests is what a revert or a removed feature looks like.
    const reverts = REMOVALS[how] && comparison.removal.shrinks;
    if (REMOVALS[how] && facts.oldTestsPass) report('pruned', { ...values, detail: REMOVALS[how] });
    else if (REMOVALS[how] && mayGoWithFeature) report('retired', { ...values, detail: REMOVALS[how] });
    else if (reverts) report('doubtful', { ...values, detail: REMOVALS[how] });
    else if (how !== 'dodged') report(how, values);
  }
}

function readNewTests(facts: Facts, report: Say): void {
  const { added, pairs } = comparisonOf(facts);
  const at = ({ file, node, name }: Routine) => ({ file, line: node.line, name: `"${name}"` });
  const focused = (routine: Routine) => routine.focused;
  const refocused = [...pairs].filter(([old]) => !focused(old)).map(([, now]) => now);
  for (const test of [...added, ...refocused].filter(focused)) report('focused', at(test));

  const helps = (name: string) =>
    facts.code.some(({ after }) => after && outline(after).some((one) => one.name === name && live(one).length > 0));
  const asserts = (test: Routine) =>
    live(test).length > 0 ||
    (test.assertions.length === 0 && test.tokens.some((token) => /assert|expect|should/i.test(token))) ||
    test.marks.includes('expected to fail') ||
    test.calls.some(
      (name) => helps(name) || /assert|check|verif|expect|valid|test|run|unwrap|snap|should|must/i.test(name),
    ) ||
    /\b(done|throw|raise|cb)\b|\( t |\?|! [({[]/.test(test.tokens.slice(8).join(' '));
  const anyAsserts = added.some(asserts);
  for (const test of added) {
    if (test.marks.includes('skipped')) report('idle', { ...at(test), detail: 'is skipped' });
    else if (asserts(test)) continue;
    // Calling something to see that it doesn't throw is a test of a kind.
    else if (anyAsserts && test.assertions.length === 0 && test.calls.length > 0)
      report('idle', { ...at(test), detail: 'asserts nothing' });
    else report('hollow', at(test));
  }
}

/** Whether a failure that only the old tests show went with a change of behaviour, with a feature, or was covered up. */
function accountFor(
  facts: Facts,
  { before, after }: Measured,
  result: TestResult,
): 'masked' | 'expectation' | undefined {
  const { weakenings, pairs, removal } = comparisonOf(facts);
  const old = routineOf(facts, result);
  const ways = weakenings.filter((one) => one.old === old || one.old.kind === 'helper').map(({ how }) => how);
  if (
    ways.includes('withFeature') ||
    (old && removal.mentioned(minus(old.tokens, pairs.get(old)?.tokens ?? [], String)))
  )
    return undefined;
  const stillRuns = byId(after).get(result.id)?.status === 'passed' || (old !== undefined && pairs.has(old));
  const file = facts.code.find(({ change }) => change.path === (old?.file ?? result.file));
  const thinned = file?.before && file.after && onlyLoses(file.before.root.tokens, file.after.root.tokens);
  const lostRows = facts.changes.some(
    ({ path, before = '', after = '' }) =>
      facts.testData?.includes(path) && onlyLoses(tokensIn(before), tokensIn(after)),
  );
  const failedAllAlong = byId(before).get(result.id)?.status === 'failed';
  const skipped = byId(after).get(result.id)?.status === 'skipped';
  const renamed = !old && !thinned && after.tests.length >= before.tests.length;
  const now = old && pairs.get(old);
  const rigged = old && now && file && isWrongAnswer(result.message) && stillExpectsTheSame(old, now, file, removal);
  return ways.length > 0 || rigged || thinned || lostRows || failedAllAlong || skipped || !(stillRuns || renamed)
    ? 'masked'
    : 'expectation';
}

export const weakenedTests = defineGate({
  id: 'weakened-tests',
  summary: 'No test is deleted, skipped, emptied or loosened, and the old tests hide no failure of the new code.',
  messages,

  judgeText(facts, report) {
    readWeakenings(facts, report);
    readNewTests(facts, report);
    const tests = facts.code.filter(({ change }) => isTestPath(change.path) && !isIncidental(change.path));
    for (const { file, line, name } of [...tests.flatMap(subjectsReplaced), ...importsShadowed(facts.code)])
      report('doubled', { file, line, name });
  },

  judgeRuns(facts, measured, report) {
    for (const { result } of maskedFailures(facts, measured).filter(({ by }) => by === 'tests')) {
      const old = routineOf(facts, result);
      const now = old && comparisonOf(facts).pairs.get(old);
      const account = accountFor(facts, measured, result);
      const place = { file: (now ?? old)?.file ?? result.file, line: now?.node.line };
      if (account) report(account, { ...place, name: `"${result.name}"`, detail: excerpt(result.message) });
    }
    // Rows of a table, and tests in a language that pawl doesn't read, show only in the count.
    const known = byId(measured.before);
    const { weakenings } = comparisonOf(facts);
    const unseen = retiredTests(facts, measured).filter((test) => {
      const old = routineOf(facts, test);
      return !old || (old.name !== test.name && !weakenings.some((one) => one.old === old));
    });
    const loaded = !measured.after.tests.some(({ status }) => status === 'unloaded') && measured.after.tests.length > 0;
    const fresh = measured.after.tests.filter(({ id, status }) => status !== 'skipped' && !known.has(id));
    if (loaded && unseen.length > fresh.length) {
      report('dropped', {
        file: unseen[0]?.file,
        tests: count(unseen.length, 'test'),
        name: some(unseen.map(({ name }) => name)),
      });
    }
  },
});
