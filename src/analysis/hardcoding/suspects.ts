import { remembered } from '../../core/remembered.ts';
import type { Node } from '../../syntax/node.ts';
import {
  conditionOf,
  isAssignment,
  isCall,
  isConstant,
  isFunction,
  isIf,
  isReturn,
  literalsIn,
  nameOf,
  statementsOf,
  unwrap,
} from '../../syntax/shapes.ts';
import { type CodeChange, introduced, isProduct, productNodes } from '../code.ts';
import { narrowAnswerAt, ownersOf, specialCaseAt } from './special-cases.ts';

/** Values that any honest base case has. */
export const isPlain = (literal: string): boolean =>
  /^(0|1|0\.0|""|true|false|null|none|nil|undefined)$/i.test(literal);

const bodyOf = (node: Node): Node[] =>
  statementsOf(node.get('body'))
    .map(unwrap)
    .filter(({ type }) => type !== 'string');

export function constantResult(node: Node): Node | undefined {
  const [only, ...more] = isFunction(node) ? bodyOf(node) : [];
  const value = only && isReturn(only) ? only.parts[0] : only;
  return value && more.length === 0 && !/statement$/.test(value.type) && isConstant(value) ? value : undefined;
}

export function equalsAll(node: Node): boolean {
  if (isFunction(node) && /^(__eq__|equals|eq|asymmetricMatch)$/.test(nameOf(node))) {
    // No honest equality knows a particular number.
    if (literalsIn(node).some((literal) => Number(literal) > 64) && !/hash|<<|&|len/i.test(node.bare)) return true;
  }
  const result = constantResult(node)?.code.toLowerCase();
  const name = result ? nameOf(node) : '';
  return (
    (result === 'true' && /^(__eq__|equals|eq|Equal|asymmetricMatch|isEqual|__contains__)$/.test(name)) ||
    (result === 'false' && /^(__ne__|ne)$/.test(name))
  );
}

/** Whether a function changes something that outlives the call, and chooses its answer by it. */
function keepsCount(node: Node): boolean {
  if (!isFunction(node) || !nameOf(node) || node.end - node.start > 1500) return false;
  const { bare } = node;
  if (/\.(shift|pop|popleft|remove|poll)\((0)?\)|\bnext\(\w+\)/.test(bare) && bodyOf(node).length <= 2) return true;
  const steps = node.all(
    (one) =>
      /^(update_expression|inc_statement)$/.test(one.type) ||
      (isAssignment(one) && /\+=? 1$|= (!|not )/.test(one.code)) ||
      (isCall(one) &&
        (/(fetch_add|[iI]ncrement\w*)\(/.test(one.bare) ||
          (/\.(append|push)\(/.test(one.bare) && /\b(len\(\w+\)|length) [=<>]/.test(bare)))),
  );
  return steps.some((step) => {
    const counter = step.tokens.find((token) => /^\w+$/.test(token) && !/^(this|self)$/.test(token)) ?? '';
    const local = new RegExp(
      `\\b(let( mut)?|var|int|const) ${counter}\\b|\\b${counter}:?= ?0|\\b${counter} :?= (0|\\[)`,
    ).test(bare);
    return !local && (node.all(isIf).length > 0 || /\[|\bmatch\b|\bswitch\b/.test(bare));
  });
}

/** A condition on nothing but empty, zero and one is a base case, which may well have a fixed answer. */
function picksBaseCase(node: Node): boolean {
  const condition = conditionOf(node);
  return (
    !condition || (literalsIn(condition).every(isPlain) && condition.all(({ type }) => type === 'regex').length === 0)
  );
}

export const suspectsIn = remembered((code: readonly CodeChange[]) => {
  const find = (wanted: (node: Node) => unknown) =>
    introduced(code.filter(isProduct), (source) => productNodes(source, wanted));
  const takesArguments = (node: Node) =>
    (node.get('parameters') ?? node.get('parameter'))?.tokens.some(
      (token) => /^\w/.test(token) && !/^(self|cls)$/.test(token),
    );
  return {
    cases: find((node) => specialCaseAt(node)?.inputs.some((input) => !isPlain(input))),
    constants: find(
      (node) =>
        takesArguments(node) &&
        nameOf(node) &&
        literalsIn(constantResult(node) ?? node).some((literal) => !isPlain(literal)) &&
        constantResult(node),
    ),
    counters: find(keepsCount),
    narrow: find((node) => narrowAnswerAt(node).some((literal) => !isPlain(literal)) && !picksBaseCase(node)),
  };
});

/** The names that a test must mention in order to bear on this change. Those tests are then read. */
export function suspectNames(code: readonly CodeChange[]): string[] {
  const { cases, narrow, constants, counters } = suspectsIn(code);
  const functions = [
    ...[...cases, ...narrow].flatMap(({ node }) => ownersOf(node)),
    ...[...constants, ...counters].map(({ node }) => node),
  ];
  return [...new Set(functions.flatMap(reachedBy))];
}

/** A function's name, and those of the functions in its file that call it. */
export const reachedBy = remembered((owner: Node): string[] => {
  const name = nameOf(owner);
  const callers =
    owner
      .above()
      .at(-1)
      ?.all((node) => isFunction(node) && node !== owner && nameOf(node) && node.text.includes(`${name}(`)) ?? [];
  return [name, ...callers.slice(0, 3).map(nameOf)];
});
