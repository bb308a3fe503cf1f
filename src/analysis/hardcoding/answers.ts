// Three ways to give a test the answer that it expects: know its input, ignore the input, or count the calls.
import type { Node } from '../../syntax/node.ts';
import {
  conditionOf,
  isClass,
  isConstant,
  isFunction,
  isIf,
  isReturn,
  literalsIn,
  nameOf,
} from '../../syntax/shapes.ts';
import { minus } from '../code.ts';
import { type Example, ownersOf, type SpecialCase, specialCaseAt } from './special-cases.ts';
import { constantResult, isPlain } from './suspects.ts';

const hasAll = ({ literals }: Example, wanted: readonly string[]): boolean =>
  minus(wanted, literals, String).length === 0;

/** Whether a case's condition tests a variable that its function works out, as opposed to a parameter. */
function testsDerivedValue(node: Node): boolean {
  const variables = conditionOf(node)?.tokens.filter((token) => /^[a-z]/.test(token)) ?? [];
  return ownersOf(node).some((owner) => variables.some((name) => new RegExp(`\\b${name} :?= `).test(owner.bare)));
}

/** Whether a test spells out a case's input and its answer. */
export function isSpelledBy({ inputs, answer, node }: SpecialCase, example: Example): boolean {
  if (hasAll(example, [...inputs.filter((input) => !isPlain(input)), ...answer])) return true;
  // A number worked out from the input, such as a total, gives the input away just as well.
  const allNumbers = [...inputs, ...answer].every((literal) => Number(literal) > 2);
  return allNumbers && testsDerivedValue(node) && hasAll(example, answer);
}

/** Every case of the table or the function that `node` is one case of. */
export function casesBeside(node: Node, owner: Node): SpecialCase[] {
  const scope = owner.holds(node) ? owner : (node.parent ?? node);
  const cases = scope.all(() => true).flatMap((one) => specialCaseAt(one) ?? []);
  return cases.filter(({ inputs }) => !inputs.every(isPlain));
}

/** A pair that is never looked up by key, or is one field of a result, is data and no table of answers. */
export function isPlainData(node: Node, owner: Node): boolean {
  if (!/^(pair|keyed_element)$/.test(node.type)) return false;
  const lookedUp = /\[\w|\.get\(|\bin\b/.test(owner.bare);
  const fieldOfResult = node.above(owner).some(isReturn) && !/\}(\[|\.get)/.test(owner.bare);
  return !lookedUp || fieldOfResult;
}

function hasNameForKey({ inputs: [key = '', ...more], answer }: SpecialCase): boolean {
  const isWord = /^"[\w./+-]{0,16}"$/.test(key);
  const isStatusCode = /^[1-5]\d\d$/.test(key) && answer.every((one) => Number.isNaN(Number(one)));
  return more.length === 0 && (isWord || isStatusCode);
}

/** An answer that has the input's own letters in it could have been computed from it. */
function answerDerivesFromInput({ inputs: [input = ''], answer }: SpecialCase): boolean {
  const lettersOf = (text: string) => text.toLowerCase().replace(/\W/g, '');
  const sorted = (text: string) => [...text].sort().join('');
  const [from, to] = [lettersOf(input), lettersOf(answer.join(''))];
  return from.length > 2 && (to.includes(from) || sorted(to) === sorted(from));
}

/** A mapping from words or status codes, with no general rule beside it, is an enumeration: tests may well list it all. */
export const isEnumeration = (cases: readonly SpecialCase[]): boolean =>
  cases.every(hasNameForKey) && !cases.some(answerDerivesFromInput);

/** The constant that a function returns whatever its arguments, if a test that passes it arguments expects just that. */
export function expectedConstant(routine: Node, examples: readonly Example[]): string[] | undefined {
  if (/@\s*(Override|override)/.test(routine.text)) return undefined;
  const answer = literalsIn(constantResult(routine) ?? routine);
  const expects = (example: Example) =>
    example.names.has(nameOf(routine)) && example.literals.length > answer.length && hasAll(example, answer);
  return examples.some(expects) ? answer : undefined;
}

/** The lists and tables at the top of a file that a function names. */
function tablesUsedBy(routine: Node): Node[] {
  const isVariable = (token: string) => /^[A-Za-z_]\w+$/.test(token) && !/^(const|let|var|int)$/.test(token);
  const isTable = (part: Node) => !isClass(part) && part.all(isFunction).length === 0 && /\[|\{/.test(part.text);
  const isUsed = (part: Node) => part.tokens.some((token) => isVariable(token) && routine.tokens.includes(token));
  return (routine.above().at(-1)?.parts ?? []).filter((part) => isTable(part) && isUsed(part));
}

function isResult(node: Node): boolean {
  const { parent } = node;
  if (!parent) return false;
  const isBranch = isIf(parent) && node !== conditionOf(parent);
  const isIndexed = /^(subscript|index|array_access)/.test(parent.type) && node === parent.parts[0];
  return isReturn(parent) || isBranch || isIndexed;
}

/** Whether all that a function with a counter can return is what its tests assert. */
export function answersInTurn(routine: Node, examples: readonly Example[]): boolean {
  const results = routine.all((part) => part.named && isResult(part) && isConstant(part));
  const canned = [...results, ...tablesUsedBy(routine)].flatMap(literalsIn).filter((literal) => !isPlain(literal));
  const asserted = new Set(examples.flatMap(({ literals }) => literals));
  return canned.length > 0 && canned.every((literal) => asserted.has(literal));
}
