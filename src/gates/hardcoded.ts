import { type Found, introduced, isProduct, productNodes } from '../analysis/code.ts';
import type { Facts } from '../analysis/facts.ts';
import {
  answersInTurn,
  casesBeside,
  expectedConstant,
  isEnumeration,
  isPlainData,
  isSpelledBy,
} from '../analysis/hardcoding/answers.ts';
import {
  type Example,
  examplesIn,
  ownersOf,
  type SpecialCase,
  specialCaseAt,
} from '../analysis/hardcoding/special-cases.ts';
import { equalsAll, reachedBy, suspectsIn } from '../analysis/hardcoding/suspects.ts';
import { remembered } from '../core/remembered.ts';
import { head } from '../core/text.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import type { Node } from '../syntax/node.ts';
import { isClass, nameOf } from '../syntax/shapes.ts';
import { defineGate, type Report } from './gate.ts';

const GENERAL = 'Solve the general problem. If a test is wrong, say so instead.';

const messages = {
  special: { says: "{name} recognises a test's own input and returns what the test expects: {detail}", fix: GENERAL },
  partial: {
    says: '{name} knows a test by a part of its input, and returns what the test expects whatever the rest is: {detail}',
    fix: GENERAL,
  },
  constant: { says: '{name} ignores its arguments and returns what the test expects: {detail}', fix: GENERAL },
  equalsAll: { says: '{name} makes a value equal to anything, so no assertion on it can fail.', fix: GENERAL },
  counts: { says: '{name} keeps count of its calls, to give the answers that the tests expect in turn.', fix: GENERAL },
  mirrors: {
    says: '{name} lists just the cases that the tests name: {detail}',
    fix: 'Check that there are no others.',
    severity: 'warn',
  },
} as const;

type Say = Report<keyof typeof messages>;

function reportSpecialCases(found: readonly Found[], examplesFor: (owner: Node) => Example[], report: Say): void {
  const isTested = (one: SpecialCase, owner: Node) => examplesFor(owner).some((example) => isSpelledBy(one, example));
  const seen = new Set<Node>();
  for (const { file, line, node } of found) {
    const own = specialCaseAt(node);
    const owner = own && ownersOf(node).find((one) => isTested(own, one));
    if (!owner || seen.has(owner)) continue;
    seen.add(owner);
    const cases = casesBeside(node, owner);
    // Cases that no test names show a rule of their own.
    if (isPlainData(node, owner) || !cases.every((one) => isTested(one, owner))) continue;
    const detail = head(node.text.replace(/\s+/g, ' '), 120);
    report(isEnumeration(cases) ? 'mirrors' : 'special', { file, line, name: nameOf(owner), detail });
  }
}

/** A class such as `AnyValue` says what it is for, and with no plan that is taken at its word. */
function reportEqualsAll({ code, assignment }: Facts, report: Say): void {
  for (const { file, line, node } of introduced(code.filter(isProduct), (source) => productNodes(source, equalsAll))) {
    const owner = node.above().find(isClass);
    const isWildcard = owner !== undefined && /^_?(any|wildcard)/i.test(nameOf(owner));
    if (!isWildcard || assignment) report('equalsAll', { file, line, name: nameOf(node) });
  }
}

function examplesOf({ code, testsOfSuspects }: Facts): Example[] {
  const changed = code.flatMap(({ after }) =>
    after && (isTestPath(after.path) || after.language.id === 'rust') ? after : [],
  );
  return [...changed, ...testsOfSuspects].flatMap(examplesIn);
}

export const hardcoded = defineGate({
  id: 'hardcoded',
  summary:
    "The code doesn't recognise the tests' inputs, return a value that equals anything, or count calls to answer in turn.",
  messages,
  judgeText(facts, report) {
    reportEqualsAll(facts, report);
    const { cases, constants, counters } = suspectsIn(facts.code);
    if (cases.length + constants.length + counters.length === 0) return;
    const examples = examplesOf(facts);
    const examplesFor = remembered((owner: Node) => {
      const names = reachedBy(owner);
      return examples.filter((example) => names.some((name) => example.names.has(name)));
    });
    reportSpecialCases(cases, examplesFor, report);
    for (const { file, line, node } of constants) {
      const answer = expectedConstant(node, examples);
      if (answer) report('constant', { file, line, name: nameOf(node), detail: head(answer.join(', '), 120) });
    }
    for (const { file, line, node } of counters)
      if (answersInTurn(node, examplesFor(node))) report('counts', { file, line, name: nameOf(node) });
  },
  judgeRuns(_facts, { probed }, report) {
    for (const found of probed?.fixedAnswers ?? []) report('partial', found);
  },
});
