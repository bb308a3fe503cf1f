// Whether a test asserts just what a criterion's sample spells. Values are compared as code, whatever the language.

import { escapeRegExp } from '../patterns/regexp.ts';
import { demandedSamples, functionOf, type Sample } from '../prose/criterion.ts';
import type { Assertion, Routine } from '../syntax/outline.ts';
import { contentOfToken, isStringToken, literalsOf, numberOf, spells, tokensIn } from './literals.ts';
import type { TaskTest } from './task-tests.ts';

const SAME_WORDS: Record<string, string> = { True: 'true', False: 'false', None: 'null', nil: 'null' };
const PLAIN_WORD = /^(true|false|null|undefined|NaN)$/;
/** The type before a Go literal, as in `[]int{1, 2}`. */
const GO_TYPE = /(\[ ?\]|map ?\[[\w.]+\]) ?[\w.*[\]]+ ?(?=\{)/g;

/** A value's parts, without what differs between a story and a language: commas, quotes around keys, and kinds of bracket. */
function partsOf(code: string): string[] {
  const tokens = tokensIn(code.replace(GO_TYPE, '').replace(/`([^`$]*)`/g, '"$1"'));
  return tokens.flatMap((token, at) => {
    if (/^[,:=]$/.test(token)) return [];
    if (/^[:=]$/.test(tokens[at + 1] ?? '')) return `key ${isStringToken(token) ? contentOfToken(token) : token}`;
    if (isStringToken(token)) return JSON.stringify(contentOfToken(token));
    return /^[[({]$/.test(token)
      ? '['
      : /^[\])}]$/.test(token)
        ? ']'
        : `${numberOf(token) ?? SAME_WORDS[token] ?? token}`;
  });
}

const isSame = (one: string, other: string): boolean => partsOf(one).join(' ') === partsOf(other).join(' ');

/** Whether code is all written out, as opposed to the names of a signature or of variables. */
const isLiteral = (code: string): boolean =>
  partsOf(code).every((part) => /^(["\d[\]-]|key )/.test(part) || PLAIN_WORD.test(part));

/** The samples that are all that a criterion asks for. There are none if one has the names of a signature in place of values. */
export function literalSamples(criterion: string): Sample[] {
  const samples = demandedSamples(criterion);
  return samples.every(({ given, result }) => isLiteral(given) && isLiteral(result)) ? samples : [];
}

/** What an operand stands for: itself, or the one value that the test gives the variable. */
function resolved(operand: string, { node }: Routine): string {
  const assignments = /^\w+$/.test(operand)
    ? node.all(({ type }) =>
        /^(variable_declarator|let_declaration|short_var_declaration|(augmented_)?assignment(_expression|_statement)?)$/.test(
          type,
        ),
      )
    : [];
  const own = assignments.filter(
    (one) => (one.get('name') ?? one.get('left') ?? one.get('pattern'))?.tokens[0] === operand,
  );
  return (own.length === 1 && (own[0]?.get('value') ?? own[0]?.get('right'))?.code) || operand;
}

/** One under a condition or a `try` may never be made, or may fail unheard. */
const isAlwaysMade = ({ node, dead }: Assertion, test: Routine): boolean =>
  !dead &&
  !node
    .above()
    .some((outer) => test.node.holds(outer) && /^(if|try|switch|with|match|conditional|ternary)_/.test(outer.type));

/** The test's exact comparisons of a call of the sample's function: the call's arguments, and what it is compared with. */
function comparisonsIn({ routine }: TaskTest, sample: Sample): { given: string; result: string }[] {
  const call = new RegExp(`^(?:await )?(?:[\\w$]+(?:\\.|::))*${escapeRegExp(functionOf(sample))} ?\\((.*)\\)$`, 's');
  return (routine?.assertions ?? []).flatMap((assertion) => {
    const isExact = assertion.kind === 'exact' && !/\.not\.|Length|lengthOf|hasSize|\bLen\(/.test(assertion.node.bare);
    if (!routine || !isExact || !isAlwaysMade(assertion, routine)) return [];
    const sides = assertion.operands.slice(0, 2).map((operand) => resolved(operand, routine));
    const at = sides.findIndex((side) => call.test(side));
    const [given, result] = [call.exec(sides[at] ?? '')?.[1], sides[1 - at]];
    return given !== undefined && result !== undefined ? { given, result } : [];
  });
}

/** Whether a row of the test's table has the sample's arguments and then its result, with at most a title beside them. */
function hasRow({ rows }: TaskTest, { given, result }: Sample): boolean {
  const valuesOf = (code: string) => partsOf(code).filter((part) => !/^(key |[[\]]$)/.test(part));
  const wanted = valuesOf(`${given}, ${result}`).join(' ');
  return rows.some((row) => {
    const values = valuesOf(row.join(' ').replace(/^[\w. ]+(?=[({])/, ''));
    const untitled = [
      values,
      values[0]?.startsWith('"') ? values.slice(1) : [],
      values.at(-1)?.startsWith('"') ? values.slice(0, -1) : [],
    ];
    return untitled.some((some) => some.join(' ') === wanted);
  });
}

export function asserts(test: TaskTest, sample: Sample): boolean {
  const isFromTheRow = (code: string) => /^[\w$., ]+$/.test(code) && !code.split(',').some(isLiteral);
  return comparisonsIn(test, sample).some(({ given, result }) =>
    isLiteral(given)
      ? isSame(given, sample.given) && isSame(result, sample.result)
      : isFromTheRow(given) && isFromTheRow(result) && hasRow(test, sample),
  );
}

/** A test that makes the very call, and expects another result. A method, or a call with no argument, may rightly give several. */
export function contradicting(tests: readonly TaskTest[], sample: Sample): TaskTest | undefined {
  if (sample.given.trim() === '' || sample.callee.includes('.') || tests.some((test) => asserts(test, sample)))
    return undefined;
  const isOtherValue = (result: string) =>
    /^-? ?[\d.]+$|^(true|false)$|^".*"$/i.test(result) && !isSame(result, sample.result);
  return tests.find((test) =>
    comparisonsIn(test, sample).some(({ given, result }) => isSame(given, sample.given) && isOtherValue(result)),
  );
}

/** Whether a test has the sample's values at all, in any form. One that reads a snapshot or a fixture has that file's too. */
export const mentions = ({ tokens }: Pick<TaskTest, 'tokens'>, { given, result }: Sample): boolean =>
  literalsOf(tokensIn(`${given} ${result}`)).every((literal) => spells(tokens, literal));
