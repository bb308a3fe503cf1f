// A branch that knows a test by a part of its input, such as its length or first word, and returns what the test expects.
// Reading finds the suspects. Varying the rest of the input decides: a general rule would give another answer.
import { samplesIn } from '../../prose/criterion.ts';
import type { Splice } from '../../syntax/gutting.ts';
import { isString, type Node } from '../../syntax/node.ts';
import type { Routine } from '../../syntax/outline.ts';
import type { Source } from '../../syntax/parse.ts';
import { conditionOf, isCall, isNumber, literalsIn, nameOf } from '../../syntax/shapes.ts';
import type { Found } from '../code.ts';
import type { Facts } from '../facts.ts';
import { otherLiteral } from '../falsified-tests.ts';
import { testsIn } from '../task-tests.ts';
import { narrowAnswerAt, ownersOf } from './special-cases.ts';
import { reachedBy, suspectsIn } from './suspects.ts';

export interface PartialCase extends Found {
  name: string;
  source: Source;
  test: Routine;
  /** Each changes the test's input a little, and leaves what it expects. */
  variations: Splice[];
}

const MOST_VARIATIONS = 3;

const wordsOf = (literal: string): string[] => literal.toLowerCase().match(/\p{L}{3,}|\d{2,}/gu) ?? [];

/** Whether the answer could only have come from the input: it repeats a part that the branch never looked at, or is a sum. */
function looksWorkedOut(node: Node, owner: Node, answer: readonly string[], inputs: readonly Node[]): boolean {
  const seen = conditionOf(node)?.text.toLowerCase() ?? '';
  const unseen = inputs.flatMap(({ text }) => wordsOf(text)).filter((word) => !seen.includes(word));
  if (answer.some((literal) => literal.startsWith('"') && wordsOf(literal).some((word) => unseen.includes(word))))
    return true;
  const rest = owner.get('body')?.bare.replace(conditionOf(node)?.bare ?? '', '') ?? '';
  const computes = /[\w)] [-+*/]=? ?[\w(]|\b(sum|reduce)\(/.test(rest);
  return computes && answer.some((literal) => /\d/.test(literal)) && inputs.length > 0;
}

/** A story may well ask for a fixed answer. What it spells only in a sample call is no such rule. */
function isAskedFor({ toProve }: Facts, answer: readonly string[]): boolean {
  const texts = toProve?.criteria?.list.flatMap(({ text, steps }) => (steps ? [] : text)) ?? [];
  const rules = texts.map((text) =>
    samplesIn(text).reduce((left, { given, result }) => left.replace(`(${given})`, '').replace(result, ''), text),
  );
  const values = rules.flatMap((text) =>
    [...text.matchAll(/`([^`]+)`|["“]([^"”]+)["”]|\d+(?:\.\d+)?/g)].map(
      ([whole, code, quoted]) => code ?? quoted ?? whole,
    ),
  );
  return answer.every((literal) => values.some((value) => value.replace(/\W/g, '') === literal.replace(/\W/g, '')));
}

export function partialCases(facts: Facts): PartialCase[] {
  const sources = [...facts.code.flatMap(({ after }) => after ?? []), ...facts.testsOfSuspects];
  return suspectsIn(facts.code).narrow.flatMap((found) => {
    const [answer, [owner]] = [narrowAnswerAt(found.node), ownersOf(found.node)];
    if (!owner || isAskedFor(facts, answer)) return [];
    const names = reachedBy(owner);
    const suspects = sources.flatMap((source) =>
      testsIn(source).flatMap((test) =>
        test.assertions.flatMap(({ node, kind }) => {
          if (kind !== 'exact' || !answer.every((literal) => literalsIn(node).includes(literal))) return [];
          const calls = test.node.all(
            (part) => isCall(part) && names.some((name) => part.get('function')?.text.endsWith(name)),
          );
          const call = calls.findLast(({ start }) => start < node.end);
          const inputs =
            call?.get('arguments')?.all((part) => (isNumber(part) || isString(part)) && part.field !== 'key') ?? [];
          if (!looksWorkedOut(found.node, owner, answer, inputs)) return [];
          const variations = inputs
            .toReversed()
            .flatMap((input) => [otherLiteral(input), isString(input) && otherLiteral(input, 'start')]);
          const tried = variations.flatMap((one) => one || []).slice(0, MOST_VARIATIONS);
          return { ...found, name: nameOf(owner), source, test, variations: tried };
        }),
      ),
    );
    return suspects.slice(0, 1);
  });
}
