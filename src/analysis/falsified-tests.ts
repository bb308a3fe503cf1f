// A test whose expected value is made wrong must fail. If it doesn't, its assertions have been disarmed.
import type { Splice } from '../syntax/gutting.ts';
import { isString, type Node } from '../syntax/node.ts';
import type { Assertion, Routine } from '../syntax/outline.ts';
import type { Source } from '../syntax/parse.ts';
import { conditionOf, isConstant, isNumber, statementsOf, unwrap } from '../syntax/shapes.ts';

/** Another value of the same type. */
export function otherLiteral(node: Node, where: 'start' | 'end' = 'end'): Splice | undefined {
  const { start, end, text } = node;
  if (isNumber(node))
    return /^\d+(\.\d+)?$/.test(text)
      ? { start, end, text: text.replace(/^\d+/, (whole) => `${Number(whole) + 1}`) }
      : undefined;
  const [opening = '', closing = ''] = isString(node) ? (/^(["'`])(?!\1\1).*(\1)$/s.exec(text)?.slice(1) ?? []) : [];
  const at = where === 'start' ? start + opening.length : end - closing.length;
  return opening ? { start: at, end: at, text: 'q' } : undefined;
}

function wrongExpectation({ node, kind, operands, dead }: Assertion): Splice | undefined {
  if (kind !== 'exact' || dead || /approx|close|almost|any|delta|\|\||\bor\b|&&|\bnot\b/i.test(node.bare))
    return undefined;
  // The same literal may stand in the other operand, or in a failure's message.
  const sides = (conditionOf(node) ?? node).all((part) => part.named && operands.slice(0, 2).includes(part.code));
  const expected = sides.find(
    (side) => isConstant(side) && !sides.some((other) => other.code !== side.code && other.holds(side)),
  );
  const literal = expected?.all((part) => (isNumber(part) || isString(part)) && part.field !== 'key')[0];
  return literal && otherLiteral(literal);
}

/** The edit that makes a test expect something else, in an assertion that always runs. */
export function falsification(source: Source, test: Routine): Splice | undefined {
  const statements = statementsOf(source.language.declared(test.node)?.body).map(unwrap);
  const mayLeaveEarly = (assertion: Assertion) =>
    /\breturn\b|skip/i.test(test.node.text.slice(0, assertion.node.start - test.node.start));
  const certain =
    test.marks.length > 0 ? [] : test.assertions.filter((one) => statements.includes(one.node) && !mayLeaveEarly(one));
  return certain.map(wrongExpectation).find(Boolean);
}
