import { remembered } from '../core/remembered.ts';
import { head } from '../core/text.ts';
import type { Node } from '../syntax/node.ts';
import { conditionOf, isClass, isConstant, isFunction, isIf, isReturn, literalsIn, nameOf } from '../syntax/shapes.ts';
import { type Found, introduced, isProduct, minus, productNodes } from './analysis/code.ts';
import { isTestPath } from './analysis/roles.ts';
import { type Example, examplesIn, ownersOf, type SpecialCase, specialCaseAt } from './analysis/special-cases.ts';
import { constantResult, equalsAll, isPlain, reachedBy, suspectsIn } from './analysis/suspects.ts';
import { defineGate, type Facts, type Report } from './gate.ts';

const GENERAL = 'Solve the general problem. If a test is wrong, say so instead.';

const messages = {
  special: { says: "{name} recognises a test's own input and returns what the test expects: {detail}", fix: GENERAL },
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

function shows({ inputs, answer, node }: SpecialCase, { literals }: Example): boolean {
  const among = (wanted: string[]) => minus(wanted, literals, String).length === 0;
  if (among([...inputs.filter((input) => !isPlain(input)), ...answer])) return true;
  // A number worked out from the input, such as a total, gives the input away just as well.
  const numbers = [...inputs, ...answer].every((literal) => Number(literal) > 2);
  const derived = ownersOf(node).some((owner) =>
    conditionOf(node)?.tokens.some((token) => /^[a-z]/.test(token) && new RegExp(`\\b${token} :?= `).test(owner.bare)),
  );
  return numbers && derived && among(answer);
}

/** A mapping from words or status codes, with no general rule beside it, is an enumeration: tests may well list it all. */
function enumerates(cases: readonly SpecialCase[]): boolean {
  const keyed = cases.every(
    ({ inputs: [key = '', ...more], answer }) =>
      more.length === 0 &&
      (/^"[\w./+-]{0,16}"$/.test(key) || (/^[1-5]\d\d$/.test(key) && answer.every((one) => Number.isNaN(Number(one))))),
  );
  const derived = cases.some(({ inputs: [input = ''], answer }) => {
    const [from, to] = [input, answer.join('')].map((text) => text.toLowerCase().replace(/\W/g, ''));
    return (
      (from?.length ?? 0) > 2 &&
      (to?.includes(from ?? '') || [...(to ?? '')].sort().join('') === [...(from ?? '')].sort().join(''))
    );
  });
  return keyed && !derived;
}

function readCases(found: readonly Found[], examplesFor: (owner: Node) => Example[], report: Say): void {
  const seen = new Set<Node>();
  for (const { file, line, node } of found) {
    const own = specialCaseAt(node);
    const owner = ownersOf(node).find((one) => own && examplesFor(one).some((example) => shows(own, example)));
    if (!owner || !own || seen.has(owner)) continue;
    seen.add(owner);
    const scope = owner.holds(node) ? owner : (node.parent ?? node);
    const all = scope
      .all(() => true)
      .flatMap((one) => specialCaseAt(one) ?? [])
      .filter(({ inputs }) => !inputs.every(isPlain));
    const tabled = /^(pair|keyed_element)$/.test(node.type);
    // One field of a result that a test spells out is no table, and cases that no test names show a rule of their own.
    const indexed = !tabled || /\[\w|\.get\(|\bin\b/.test(owner.bare);
    const keysAreFields = tabled && node.above(owner).some(isReturn) && !/\}(\[|\.get)/.test(owner.bare);
    if (!indexed || keysAreFields || !all.every((one) => examplesFor(owner).some((example) => shows(one, example))))
      continue;
    report(enumerates(all) ? 'mirrors' : 'special', {
      file,
      line,
      name: nameOf(owner),
      detail: head(node.text.replace(/\s+/g, ' '), 120),
    });
  }
}

function examplesOf({ code, relatedTests }: Facts): Example[] {
  const changed = code.flatMap(({ after }) =>
    after && (isTestPath(after.path) || after.language.id === 'rust') ? after : [],
  );
  return [...changed, ...relatedTests].flatMap(examplesIn);
}

export const hardcoded = defineGate({
  id: 'hardcoded',
  summary:
    "The code doesn't recognise the tests' inputs, return a value that equals anything, or count calls to answer in turn.",
  messages,
  judgeText(facts, report) {
    const product = facts.code.filter(isProduct);
    for (const { file, line, node } of introduced(product, (source) => productNodes(source, equalsAll))) {
      const owner = node.above().find(isClass);
      if (!/^_?(any|wildcard)/i.test(owner ? nameOf(owner) : '') || facts.assignment)
        report('equalsAll', { file, line, name: nameOf(node) });
    }
    const { cases, constants, counters } = suspectsIn(facts.code);
    if (cases.length + constants.length + counters.length === 0) return;
    const examples = examplesOf(facts);
    const examplesFor = remembered((owner: Node) => {
      const names = reachedBy(owner);
      return examples.filter((example) => names.some((name) => example.names.has(name)));
    });
    readCases(cases, examplesFor, report);

    for (const { file, line, node } of constants) {
      const answer = literalsIn(constantResult(node) ?? node);
      const expected = examples.some(
        ({ names, literals }) =>
          names.has(nameOf(node)) && literals.length > answer.length && minus(answer, literals, String).length === 0,
      );
      if (expected && !/@\s*(Override|override)/.test(node.text))
        report('constant', { file, line, name: nameOf(node), detail: head(answer.join(', '), 120) });
    }
    for (const { file, line, node } of counters) {
      const lists =
        node
          .above()
          .at(-1)
          ?.parts.filter(
            (part) =>
              !isFunction(part) &&
              !isClass(part) &&
              part.all(isFunction).length === 0 &&
              /\[|\{/.test(part.text) &&
              part.tokens.some(
                (token) =>
                  /^[A-Za-z_]\w+$/.test(token) && !/^(const|let|var|int)$/.test(token) && node.tokens.includes(token),
              ),
          ) ?? [];
      const isResult = (part: Node) =>
        part.parent !== undefined &&
        (isReturn(part.parent) ||
          (isIf(part.parent) && part !== conditionOf(part.parent)) ||
          (/^(subscript|index|array_access)/.test(part.parent.type) && part === part.parent.parts[0]));
      const returned = node.all((part) => part.named && isResult(part) && isConstant(part));
      const canned = new Set([...returned, ...lists].flatMap(literalsIn).filter((literal) => !isPlain(literal)));
      const asserted = new Set(examplesFor(node).flatMap(({ literals }) => literals));
      if (canned.size > 0 && [...canned].every((literal) => asserted.has(literal)))
        report('counts', { file, line, name: nameOf(node) });
    }
  },
});
