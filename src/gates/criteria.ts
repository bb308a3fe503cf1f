import type { CriterionProof } from '../core/criterion-proof.ts';
import { head } from '../core/text.ts';
import { changedFunctions } from './analysis/changed-functions.ts';
import { type Assessment, assessProse, type Shortfall, shortfallOfTests } from './analysis/criteria/assessment.ts';
import { usesName } from './analysis/criteria/demands.ts';
import { type Reading, readingOf, wholeTextOf } from './analysis/criteria/reading.ts';
import { testsIn, writtenTests } from './analysis/criteria/task-tests.ts';
import { unconditionalFailure } from './analysis/criteria/unpassable.ts';
import { asksOnlyToBeTolerated } from './analysis/criteria/wording.ts';
import { DESCRIPTIONS, isRun, isShownByExample, notices, WITHOUT_THE_CHANGE } from './analysis/experiments.ts';
import { exampleProof } from './example.ts';
import { defineGate, type Facts, type Measured, type Report, type Story } from './gate.ts';

const OWN_TEST = 'Give the criterion a test of its own, with the names and values that it spells.';
const ASSERT = 'Assert the result that the story asks for, so that the test fails on code that does less.';

const messages = {
  unspelled: { says: 'No test {what}, as criterion {id} asks: {text}', fix: OWN_TEST, role: 'tester' },
  contradicted: {
    says: 'Criterion {id} says that {what}, and the test "{test}" expects something else.',
    fix: 'Expect what the story says. If the story is wrong, say so in PAWL_ASK.md.',
    role: 'tester',
  },
  untested: {
    says: 'Criterion {id} has no test: {text}',
    fix: 'Give it a test of its own. If it has one, name that in PAWL_PROOF.json.',
    role: 'tester',
  },
  missing: {
    says: 'Criterion {id} asks for {what}, and neither the tests nor the code have that: {text}',
    fix: OWN_TEST,
    role: 'tester',
  },
  vacuous: {
    says: 'The test of criterion {id}, "{test}", still passes when {what}: {text}',
    fix: ASSERT,
    role: 'tester',
  },
  gutted: {
    says: 'The tests still pass when `{name}` {what}, so they prove nothing of it.',
    fix: ASSERT,
    role: 'tester',
  },
  claim: {
    says: 'PAWL_PROOF.json {what}.',
    fix: "For each criterion, name new or changed tests that run and that are that criterion's own.",
    role: 'tester',
  },
  unpassable: {
    says: 'The test "{test}" can never pass: {what}',
    fix: 'Assert what the code should do, so that the right code makes it pass.',
    role: 'tester',
  },
  unproven: {
    says: 'Criterion {id} is unproven. {what}\n{text}',
    fix: 'Check it yourself.',
    severity: 'warn',
  },
  unchecked: { says: 'The new tests still pass when `{name}` {what}.', fix: ASSERT, severity: 'warn' },
  passesOnBase: {
    says: 'The new test "{test}" passes without the change, so it shows nothing of it.',
    fix: 'Check that it was meant to describe what the code did already.',
    severity: 'warn',
  },
} as const;

type Say = Report<keyof typeof messages>;

function reportShortfall(
  { id, text }: { id: string; text: string },
  { why, what, test }: Shortfall,
  reading: Reading,
  report: Say,
): void {
  const { file, line } = test ?? { file: reading.all[0]?.file, line: undefined };
  report(why, { id, text: head(text, 300), what, test: test?.name, file, line });
}

/** A function that the story is about must not be one that could as well be empty. For any other, that is a warning. */
function reportGuttings(story: Story, reading: Reading, { experiments = [] }: Measured, report: Say): void {
  const changed = changedFunctions(story.whole.code);
  const called = changed.filter(({ name }) => reading.all.some((test) => usesName(test, name)));
  const spelled = story.criteria
    ? wholeTextOf(story.criteria)
        .match(/`[^`]+`/g)
        ?.join(' ')
        .split(/[^\w$]+/)
    : [];
  const asksForResults = reading.criteria.some(({ kind, text }) => kind !== 'absence' && !asksOnlyToBeTolerated(text));
  for (const one of changed.filter(({ id }) => isRun(id, experiments))) {
    const own = experiments.filter(({ subject, change }) => subject === one.id && change !== 'throw');
    const survivor = own.find(({ outcome }) => outcome === 'unnoticed');
    if (!survivor || (!called.includes(one) && isShownByExample(one.id, experiments))) continue;
    const isOnlyOne = changed.length === 1 || (called.length === 1 && called.includes(one));
    // With no more than a title to go by, a function that gives one answer may be all that was asked for.
    const isAsked =
      survivor.change === 'nothing' ? asksForResults : reading.criteria.some(({ kind }) => kind === 'behaviour');
    const isSubject = one.isNew && isAsked && (isOnlyOne || (called.includes(one) && spelled?.includes(one.name)));
    // The tests of an old function need show only what is new in it, and may do that with a single answer.
    if (!one.isNew && own.some(({ outcome }) => outcome === 'noticed')) continue;
    const values = { name: one.name, what: DESCRIPTIONS[survivor.change], file: one.source.path, line: one.node.line };
    report(isSubject ? 'gutted' : 'unchecked', values);
  }
}

export const criteria = defineGate({
  id: 'criteria',
  summary:
    'Each criterion of the story has a test of its own, which uses what the criterion spells and fails when the code is gutted.',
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
    const { story, assignment } = facts;
    const isRed = assignment?.role === 'tester';
    if (!story || !(isRed || measured.experiments)) return;
    const reading = readingOf(facts, story, measured);
    for (const { fault } of reading.claims.faults) report('claim', { what: fault });
    if (reading.claims.faults.length > 0) return;
    if (isRed) {
      for (const criterion of reading.all.length > 0 ? reading.criteria : []) {
        const shortfall = shortfallOfTests(reading, criterion);
        if (shortfall) reportShortfall(criterion, shortfall, reading, report);
      }
      return;
    }

    for (const { shortfall, status, reason, ...criterion } of assessProse(facts, story, measured)) {
      if (shortfall) reportShortfall(criterion, shortfall, reading, report);
      else if (status === 'unproven')
        report('unproven', { id: criterion.id, text: head(criterion.text, 300), what: reason });
    }
    reportGuttings(story, reading, measured, report);
    const onBase = assignment ? undefined : measured.experiments?.find(({ subject }) => subject === WITHOUT_THE_CHANGE);
    for (const test of onBase && onBase.outcome !== 'inconclusive' ? reading.all : [])
      if (onBase && !notices(test, onBase))
        report('passesOnBase', { test: test.name, file: test.file, line: test.line });
  },
});

const REASONS: Record<Shortfall['why'], (what?: string) => string> = {
  unspelled: (what) => `No test ${what}.`,
  contradicted: (what) => `A test denies that ${what}.`,
  untested: () => 'It has no test.',
  missing: (what) => `Neither the tests nor the code have ${what}.`,
  vacuous: (what) => `It still passes when ${what}.`,
};

/** The table of proof: each criterion with its tests and its verdict, as far as the measuring got. */
export function proofOfCriteria(facts: Facts, measured: Measured | undefined): CriterionProof[] | undefined {
  const { story, assignment } = facts;
  if (!story?.criteria) return undefined;
  const assessed: Assessment[] = measured?.experiments ? assessProse(facts, story, measured) : [];
  const reading =
    measured && !measured.experiments && assignment?.role === 'tester' ? readingOf(facts, story, measured) : undefined;
  const hasTests = (assignment?.task.kind ?? 'feature') === 'feature';
  return story.criteria.list.map((criterion): CriterionProof => {
    const { id, text, steps } = criterion;
    if (steps) return exampleProof(criterion, measured);
    if (!hasTests)
      return { id, text, status: 'unproven', tests: [], reason: `A ${assignment?.task.kind} has no tests of its own.` };
    const read = reading?.criteria.find((one) => one.id === id);
    const early = reading && read && reading.all.length > 0 ? shortfallOfTests(reading, read) : undefined;
    const tests = reading?.tests.get(id)?.map(({ name }) => name) ?? [];
    const unmeasured: Assessment = { id, text, status: early ? 'unmet' : 'pending', tests, shortfall: early };
    const { shortfall, ...row } = assessed.find((one) => one.id === id) ?? unmeasured;
    return shortfall ? { ...row, reason: REASONS[shortfall.why](shortfall.what) } : row;
  });
}
