import { posix } from 'node:path';
import { isTestPath } from '../../patterns/file-roles.ts';
import type { Node } from '../../syntax/node.ts';
import { outline } from '../../syntax/outline.ts';
import {
  argumentsOf,
  calleeOf,
  isAssignment,
  isCall,
  isClass,
  isFunction,
  isImport,
  lastName,
  nameOf,
} from '../../syntax/shapes.ts';
import { type CodeChange, editedNodes, type Found, introduced, isInlineTest } from '../code.ts';

/** The name that a node gives a stand-in for, if it does. */
function standsFor(node: Node, file: string): string | undefined {
  if (isFunction(node)) return /^method/.test(node.type) || node.parent?.type === 'pair' ? undefined : nameOf(node);
  if (isAssignment(node)) return lastName(node.get('left')?.text ?? '');
  if (!isCall(node)) return undefined;
  const [target, member] = argumentsOf(node).map(({ text }) => text.replace(/^["'`]|["'`]$/g, ''));
  if (/^(jest|vi)\.(do)?[mM]ock$|mock\.module$/.test(calleeOf(node))) {
    const stem = (path = '') => posix.basename(path).replace(/\..*/, '');
    return stem(target) === stem(file) ? '*' : undefined;
  }
  const replaces =
    /(^|\.)(patch(\.object)?|setattr|mock\.method|stub)$/.test(calleeOf(node)) ||
    (/spyOn$/.test(calleeOf(node)) && node.field === 'object');
  return replaces
    ? lastName(/^\w+$/.test(member ?? '') && !target?.includes('.') ? (member ?? '') : (target ?? ''))
    : undefined;
}

/** Places where a test file newly mocks or redefines the very function whose result its old tests assert. */
export function subjectsReplaced(one: CodeChange): (Found & { name: string })[] {
  const { before, after, change } = one;
  if (!before || !after || !/^(javascript|python)$/.test(after.language.id)) return [];
  const goalNameFor = (node: Node) => standsFor(node, change.path) ?? '';
  const doubles = introduced([one], (source) => editedNodes(source, goalNameFor), goalNameFor).filter(
    ({ node }) => goalNameFor(node) === '*' || before.root.text.includes(`${goalNameFor(node)}(`),
  );
  if (doubles.length === 0) return [];
  const imported = new Set(
    before.root
      .all((node) => isImport(node) || (node.type === 'variable_declarator' && /require\(/.test(node.text)))
      .flatMap(({ tokens }) => tokens),
  );
  const subjects = new Set(
    outline(before)
      .flatMap(({ assertions }) => assertions.flatMap(({ operands }) => operands))
      .flatMap((code) => {
        const [, root = '', member] = /^(?:await )?(\w+)(?:\.(\w+))?\(/.exec(code) ?? [];
        return imported.has(root) ? (member ?? root) : [];
      }),
  );
  const asserted = (node: Node, name: string) =>
    outline(after).some(
      (test) =>
        test.kind === 'test' &&
        (test.node.holds(node) || !outline(after).some((other) => other.kind === 'test' && other.node.holds(node))) &&
        test.assertions.some(({ operands }) => operands.some((code) => name === '*' || code.includes(`${name}(`))),
    );
  return doubles.flatMap((found) => {
    const name = goalNameFor(found.node);
    return (name === '*' ? subjects.size > 0 : subjects.has(name)) && asserted(found.node, name)
      ? { ...found, name: name === '*' ? 'the module under test' : name }
      : [];
  });
}

/** Rust and Java let a function beside the tests hide an imported one, be it the code under test or an assertion. */
export function importsShadowed(code: readonly CodeChange[]): (Found & { name: string })[] {
  const defined = (name: string, side: 'before' | 'after') =>
    code.flatMap((one) => (one[side] ? outline(one[side]) : [])).filter((routine) => routine.name === name).length;
  return code.flatMap(({ before, after }) => {
    if (!before || !after || !/^(rust|java)$/.test(after.language.id)) return [];
    const beside = (node: Node) =>
      (isTestPath(after.path) && node.above().filter(isClass).length <= 1) || node.above().some(isInlineTest);
    const relied = (name: string) =>
      outline(before).some(
        ({ kind, assertions }) =>
          kind === 'test' && assertions.some(({ node }) => new RegExp(`(^|[( ])${name}\\(`).test(node.bare)),
      );
    return outline(after)
      .filter(({ kind, node }) => kind === 'helper' && after.edited.some((top) => top.holds(node)) && beside(node))
      .filter(
        ({ name, node }) =>
          !node.above().some(({ type }) => /^(impl_item|object_creation_expression)$/.test(type)) &&
          defined(name, 'after') > defined(name, 'before'),
      )
      .filter(({ name }) => !outline(before).some((old) => old.name === name && beside(old.node)) && relied(name))
      .map(({ file, name, node }) => ({ file, name, node, line: node.line }));
  });
}
