// The functions that a change adds or alters, which are what its tests must run and check.
import { remembered } from '../core/remembered.ts';
import type { Node } from '../syntax/node.ts';
import type { Source } from '../syntax/parse.ts';
import { isClass, isFunction, isImport, nameOf } from '../syntax/shapes.ts';
import { type CodeChange, isProduct, minus, productNodes } from './code.ts';

export interface ProductFunction {
  /** Its file and line, which name it in a measurement. */
  id: string;
  name: string;
  /** The class or type that it belongs to. */
  owner?: string;
  source: Source;
  node: Node;
}

export interface ChangedFunction extends ProductFunction {
  isNew: boolean;
}

/** A constructor that does nothing only breaks every other method, and so shows nothing. */
const isConstructor = (node: Node): boolean =>
  node.type === 'constructor_declaration' || /^(constructor|__init__|__new__|__post_init__|init)$/.test(nameOf(node));

const isNamed = (node: Node): boolean => isFunction(node) && nameOf(node) !== '';

/** One with no name that holds named ones, such as a module's wrapper, is only their home. */
const isUnit = (node: Node): boolean =>
  isFunction(node) && node.get('body') !== undefined && (isNamed(node) || node.all(isNamed).length === 0);

/** The outermost functions of a file. What is nested goes with the function around it. */
export const functionsIn = remembered((source: Source): ProductFunction[] =>
  productNodes(source, isUnit, [source.root])
    .filter((node) => !node.above().some(isUnit) && !isConstructor(node))
    .map((node) => {
      const owner = node.above().find(isClass);
      const ownerName = owner ? nameOf(owner) || owner.get('type')?.text : node.get('receiver')?.tokens.at(-2);
      const name = nameOf(node) || '(anonymous)';
      return { id: `${source.path}:${node.line}:${name}`, name, owner: ownerName, source, node };
    }),
);

export const changedFunctions = remembered((code: readonly CodeChange[]): ChangedFunction[] => {
  const product = code.filter(isProduct);
  const old = product.flatMap(({ before }) => (before ? functionsIn(before) : []));
  const now = product.flatMap(({ after }) => (after ? functionsIn(after) : []));
  // A function that has only moved, or has only a new signature, does what it did.
  const altered = minus(now, old, ({ name, node }) => `${name} ${node.get('body')?.code}`);
  return altered.map((one) => ({
    ...one,
    isNew: !old.some(({ name, owner }) => name === one.name && owner === one.owner),
  }));
});

/** Words and marks that only declare or export a function. */
const SCAFFOLDING =
  /^(\W+|export|default|const|let|var|module|exports|async|pub|mod|package|class|impl|__all__|public|final)$/;

/** Whether a change does more than alter the bodies of functions: a constant, a table, a signature or a constructor. */
export function changesMoreThanFunctions(code: readonly CodeChange[]): boolean {
  const changed = changedFunctions(code);
  const names = new Set(changed.flatMap(({ name, owner }) => [name, `"${name}"`, owner]));
  const outside = (source: Source | undefined): string[] => {
    const bodies = new Set(source && functionsIn(source).map(({ node }) => node.get('body')));
    const fresh = new Set(changed.filter(({ isNew }) => isNew).map(({ node }) => node));
    const tokens: string[] = [];
    source?.root.walk((node) => {
      if (bodies.has(node) || fresh.has(node) || isImport(node) || node.isComment) return false;
      if (node.type === 'package_clause' || (node.type === 'export_statement' && node.get('source'))) return false;
      if (node.children.length === 0) tokens.push(node.text);
      return true;
    });
    return tokens.filter((token) => !SCAFFOLDING.test(token) && !names.has(token));
  };
  return code.filter(isProduct).some(({ before, after }) => {
    const [old, now] = [outside(before), outside(after)];
    return minus(now, old, String).length + minus(old, now, String).length > 0;
  });
}
