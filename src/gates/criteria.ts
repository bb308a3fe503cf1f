import { changedFunctions } from '../analysis/changed-functions.ts';
import { excerpt } from '../analysis/excerpt.ts';
import { DESCRIPTIONS, isRun, isShownByExample, WITHOUT_THE_CHANGE } from '../analysis/experiments.ts';
import { NOTHING_FOUND, type Probed, type ToProve } from '../analysis/facts.ts';
import { namedTestsIn } from '../analysis/named-tests.ts';
import { shortfallsOf } from '../analysis/shortfalls.ts';
import { type TaskTest, testsIn, testsOfStory, usesName, writtenTests } from '../analysis/task-tests.ts';
import { unconditionalFailure } from '../analysis/unpassable.ts';
import { head } from '../core/text.ts';
import { mayAskForNothing, mayAskOnlyForAShape } from '../prose/criterion.ts';
import { defineGate, type Report } from './gate.ts';

const OWN_TEST = 'Test the criterion with the names and values that it spells.';
const ASSERT = 'Assert the result that the story asks for, so that the test fails on code that does less.';

const messages = {
  unspelled: { says: 'No test {what}, as criterion {id} asks: {text}', fix: OWN_TEST, role: 'tester' },
  contradicted: {
    says: 'Criterion {id} says that {what}, and the test "{test}" expects something else.',
    fix: 'Expect what the story says. If the story is wrong, say so in PAWL_ASK.md.',
    role: 'tester',
  },
  gutted: {
    says: 'The tests still pass when `{name}` {what}, so they prove nothing of it.',
    fix: ASSERT,
    role: 'tester',
  },
  proofFile: {
    says: 'PAWL_PROOF.json {what}.',
    fix: 'For each criterion, name tests that exist and run.',
    role: 'tester',
  },
  unpassable: {
    says: 'The test "{test}" can never pass: {what}',
    fix: 'Assert what the code should do, so that the right code makes it pass.',
    role: 'tester',
  },
  counterexample: {
    says: "Criterion {id} is not met: {text}\nThe reviewer's test of it fails. {why}\n{detail}",
    fix: 'Change the code until that test passes. A builder may dispute a test that asks for more than the story does.',
  },
  unchecked: { says: 'The new tests still pass when `{name}` {what}.', fix: ASSERT, severity: 'warn' },
  passesOnBase: {
    says: 'The new test "{test}" passes without the change, so it shows nothing of it.',
    fix: 'Check that it was meant to describe what the code did already.',
    severity: 'warn',
  },
} as const;

type Say = Report<keyof typeof messages>;

/** A function that the story is about must not be one that could as well be empty. For any other, that is a warning. */
function reportGuttings(toProve: ToProve, tests: readonly TaskTest[], { experiments }: Probed, report: Say): void {
  const changed = changedFunctions(toProve.whole.code);
  const called = changed.filter(({ name }) => tests.some((test) => usesName(test, name)));
  const { introduction = '', list = [], titleOnly } = toProve.criteria ?? {};
  const texts = list.flatMap(({ text, steps }) => (steps ? [] : text));
  const spells = (name: string) => (text: string) =>
    text
      .match(/`[^`]+`/g)
      ?.join(' ')
      .split(/[^\w$]+/)
      .includes(name);
  for (const one of changed.filter(({ id }) => isRun(id, experiments))) {
    const own = experiments.filter(({ subject, change }) => subject === one.id && change !== 'throw');
    const survivor = own.find(({ outcome }) => outcome === 'passed');
    if (!survivor || (!called.includes(one) && isShownByExample(one.id, experiments))) continue;
    // The tests of an old function need show only what is new in it, and may do that with a single answer.
    if (!one.isNew && own.some(({ outcome }) => outcome === 'failed')) continue;
    const isOnlyOne = changed.length === 1 || (called.length === 1 && called.includes(one));
    const isSpelled = called.includes(one) && [introduction, ...texts].some(spells(one.name));
    const about = texts.some(spells(one.name)) ? texts.filter(spells(one.name)) : texts;
    // With no more than a title to go by, a function that gives one answer may be all that was asked for.
    const isEnough =
      survivor.change === 'nothing' ? about.every(mayAskForNothing) : titleOnly || about.every(mayAskOnlyForAShape);
    const values = { name: one.name, what: DESCRIPTIONS[survivor.change], file: one.source.path, line: one.node.line };
    report(one.isNew && !isEnough && (isOnlyOne || isSpelled) ? 'gutted' : 'unchecked', values);
  }
}

function reportExam(textOf: (id: string) => string, { exam = [] }: Probed, report: Say): void {
  for (const { id, why, experiment, failed } of exam) {
    const [test] = failed;
    if (experiment?.kind === 'counterexample' && experiment.outcome === 'failed')
      report('counterexample', { id, text: textOf(id), why, detail: excerpt(test?.message), file: experiment.path });
  }
}

export const criteria = defineGate({
  id: 'criteria',
  summary:
    "No test of the reviewer's shows a criterion to be unmet, and the task's own tests depend on the code and agree with the story.",
  messages,

  judgeText({ assignment, code }, report) {
    if (assignment?.role !== 'tester') return;
    for (const { after: source } of code) {
      for (const test of testsIn(source).filter((one) => writtenTests(code).includes(one) && one.marks.length === 0)) {
        const failure = source && unconditionalFailure(source, test);
        if (failure)
          report('unpassable', { test: test.name, what: head(failure.text, 120), file: test.file, line: failure.line });
      }
    }
  },

  judgeRuns(facts, measured, report) {
    const { toProve, assignment } = facts;
    if (!toProve || !(assignment?.role === 'tester' || measured.probed)) return;
    const tests = testsOfStory(facts, measured);
    const textOf = (id: string) => head(toProve.criteria?.list.find((one) => one.id === id)?.text ?? '', 300);
    for (const what of namedTestsIn(toProve, tests, measured.after).faults) report('proofFile', { what });
    for (const [id, { why, what, test }] of shortfallsOf(facts, measured))
      report(why, { id, text: textOf(id), what, test: test?.name, file: (test ?? tests[0])?.file, line: test?.line });
    const { probed = NOTHING_FOUND } = measured;
    reportExam(textOf, probed, report);
    reportGuttings(toProve, tests, probed, report);
    const onBase = probed.experiments.find(({ subject }) => subject === WITHOUT_THE_CHANGE);
    const passedThere = ({ results }: TaskTest) => results.every(({ id }) => onBase?.passed?.includes(id));
    for (const test of onBase?.passed ? tests.filter(passedThere) : [])
      report('passesOnBase', { test: test.name, file: test.file, line: test.line });
  },
});
