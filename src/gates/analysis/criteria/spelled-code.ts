// What a criterion spells and no test does, found in the code. Changing it there shows whether a test checks it all the same.
import type { Splice } from '../../../syntax/gutting.ts';
import { isString, type Node } from '../../../syntax/node.ts';
import type { Source } from '../../../syntax/parse.ts';
import { isNumber } from '../../../syntax/shapes.ts';
import type { Story } from '../../gate.ts';
import { functionsIn, type ProductFunction } from '../changed-functions.ts';
import { productNodes } from '../code.ts';
import { meets } from './demands.ts';
import { isSameQuantity, type Literal, numberOf, spells } from './literals.ts';
import type { ReadCriterion } from './matching.ts';
import type { Reading } from './reading.ts';
import type { Demand } from './spellings.ts';
import type { TaskTest } from './task-tests.ts';

export type ValueDemand = Extract<Demand, { is: 'value' }>;

/** The tests that may answer for what a criterion spells: those claimed for it, or else any. */
export const witnessesOf = ({ claims, all, examples }: Reading, { id }: ReadCriterion): TaskTest[] => [
  ...(claims.tests.get(id) ?? all),
  ...examples,
];

/** The values of a criterion that its tests don't settle. A test may spell a default and never lean on it. */
export const openValues = (reading: Reading, criterion: ReadCriterion): ValueDemand[] =>
  criterion.demands.filter(
    (demand): demand is ValueDemand =>
      demand.is === 'value' &&
      (demand.isDefault || !witnessesOf(reading, criterion).some((test) => meets(test, demand, reading.arities))),
  );

const isText = (node: Node): boolean => isString(node) || /^(string_(fragment|content)|regex_pattern)$/.test(node.type);

function wrongValue(node: Node, { value, hasUnit }: ValueDemand): Splice | undefined {
  if (typeof value === 'number' && isNumber(node)) {
    const found = numberOf(node.text) ?? 0;
    const text = node.text.replace(/^[\d_.]+/, `${Math.ceil(found) * 1000 + 7}${node.text.includes('.') ? '.0' : ''}`);
    return isSameQuantity(found, value, hasUnit) ? { start: node.start, end: node.end, text } : undefined;
  }
  const at = isText(node) && spells(node.tokens, value) ? node.text.indexOf(`${value}`) : -1;
  const text = typeof value === 'number' ? `${value * 3 + 7}` : 'changed';
  return at < 0 ? undefined : { start: node.start + at, end: node.start + at + `${value}`.length, text };
}

/** The edits that make the code's every use of a value wrong. */
export function editsAgainst({ sources }: Story, demand: ValueDemand): [Source, Splice[]][] {
  return sources.flatMap((source): [Source, Splice[]][] => {
    const literals = productNodes(source, (node) => isNumber(node) || isText(node), [source.root]);
    const splices = literals.flatMap((node) => wrongValue(node, demand) ?? []);
    return splices.length > 0 ? [[source, splices]] : [];
  });
}

/** Whether every comparison with a bound puts the bound itself on the other side than the criterion does. */
export function isOnWrongSide({ sources }: Story, { value, bound }: ValueDemand): boolean {
  const tokens = bound ? sources.flatMap(({ edited }) => edited.flatMap((node) => node.tokens)) : [];
  const isCompared = (at: number) => numberOf(tokens[at + 1] ?? '') === value && !/^[-+*/]$/.test(tokens[at + 2] ?? '');
  const sides = tokens.flatMap((token, at) =>
    /^[<>]=?$/.test(token) && isCompared(at) ? (/^(>=|<)$/.test(token) ? 'above' : 'below') : [],
  );
  return sides.length > 0 && !sides.some((side) => side === bound);
}

/** The functions of the task's files that a criterion names. */
export function functionsNamedBy({ sources }: Story, { demands }: Pick<ReadCriterion, 'demands'>): ProductFunction[] {
  const names = demands.flatMap((demand) => (demand.is === 'name' || demand.is === 'call' ? demand.name : []));
  return sources.flatMap(functionsIn).filter(({ name }) => names.includes(name));
}

/** Names the experiment that changes a value. */
export const valueKey = (value: Literal): string => `value ${JSON.stringify(value)}`;
