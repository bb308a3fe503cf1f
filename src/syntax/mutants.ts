import type { Node } from './node.ts';
import type { Source } from './parse.ts';
import { conditionOf, isIf, isNumber } from './shapes.ts';

export interface Mutant {
  file: string;
  line: number;
  from: string;
  to: string;
  /** The whole file with the fault in it. */
  text: string;
}

const SWAPS: Record<string, string> = {
  '+': '-',
  '-': '+',
  '*': '/',
  '/': '*',
  '%': '*',
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
  '==': '!=',
  '!=': '==',
  '===': '!==',
  '!==': '===',
  '&&': '||',
  '||': '&&',
  and: 'or',
  or: 'and',
};
const FLIPS: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };

function faultFor(node: Node, python: boolean): string | undefined {
  const { text, parent } = node;
  if (parent && isIf(parent) && node === conditionOf(parent) && !/^let/.test(node.type)) {
    const never = python ? 'False' : 'false';
    return node.type === 'parenthesized_expression'
      ? `(${text} && ${never})`
      : `(${text}) ${python ? 'and' : '&&'} ${never}`;
  }
  if (node.children.length > 0) return undefined;
  if (!node.named && /^(binary_(expression|operator)|(comparison|boolean)_operator)$/.test(parent?.type ?? ''))
    return SWAPS[text];
  if (isNumber(node)) return /^\d+$/.test(text) ? `${Number(text) + 1}` : undefined;
  return /^(true|false)$/.test(node.type) ? FLIPS[text] : undefined;
}

/** One small fault for each place that can take one, among the nodes that `wanted` accepts. */
export function mutantsOf({ root, path, language }: Source, text: string, wanted: (node: Node) => boolean): Mutant[] {
  return root.all(wanted).flatMap((node) => {
    const to = faultFor(node, language.id === 'python');
    if (to === undefined) return [];
    return {
      file: path,
      line: node.line,
      from: node.text,
      to,
      get text() {
        return text.slice(0, node.start) + to + text.slice(node.end);
      },
    };
  });
}
