import type { FileChange } from '../core/change.ts';
import { isIncidental, isRunnerConfig, isSetupCode, isTestPath } from '../patterns/file-roles.ts';
import { attributesOf } from '../syntax/languages/rust.ts';
import type { Node } from '../syntax/node.ts';
import type { Source } from '../syntax/parse.ts';

/** A changed file in a language that pawl reads. */
export interface CodeChange {
  change: FileChange;
  before?: Source;
  after?: Source;
}

export const isProduct = ({ change: { path } }: CodeChange): boolean =>
  !isTestPath(path) &&
  !isIncidental(path) &&
  !isSetupCode(path) &&
  !isRunnerConfig(path) &&
  !/\.config\.\w+$|(^|\/)(setup|noxfile)\.py$/.test(path);

export const isInlineTest = (node: Node): boolean =>
  (node.type === 'mod_item' || node.type === 'function_item') &&
  attributesOf(node).some(({ text }) => /^#\[(cfg\(test\)|(\w+::)?test)/.test(text));

/** The nodes that `wanted` accepts, in the parts of a file that a change touched. */
export const editedNodes = ({ edited }: Source, wanted: (node: Node) => unknown): Node[] =>
  edited.flatMap((top) => top.all(wanted));

/** The same, leaving out tests that Rust keeps beside the code. */
export function productNodes(source: Source, wanted: (node: Node) => unknown, among = source.edited): Node[] {
  const found: Node[] = [];
  for (const top of among) {
    top.walk((node) => {
      if (isInlineTest(node)) return false;
      if (wanted(node)) found.push(node);
      return true;
    });
  }
  return found;
}

/** What is left of `items` once one like each of `others` is taken away. */
export function minus<T>(items: readonly T[], others: readonly T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left <= 0;
  });
}

export interface Found {
  file: string;
  line: number;
  node: Node;
}

/** What `find` finds after a change and not before it, in any of its files. So moved or reformatted code is never new. */
export function introduced(
  code: readonly CodeChange[],
  find: (source: Source) => Node[],
  keyOf = (node: Node) => node.code,
): Found[] {
  const side = (pick: (one: CodeChange) => Source | undefined) =>
    code.flatMap((one) => {
      const source = pick(one);
      return source ? find(source).map((node) => ({ file: source.path, line: node.line, node })) : [];
    });
  const after = side((one) => one.after);
  return after.length === 0
    ? []
    : minus(
        after,
        side((one) => one.before),
        ({ node }) => keyOf(node),
      );
}

/** Whether `shorter` is `longer` with some tokens taken out. */
export function onlyLoses(longer: readonly string[], shorter: readonly string[]): boolean {
  let at = 0;
  for (const token of longer) if (token === shorter[at]) at++;
  return at >= shorter.length && shorter.length < longer.length;
}

/** All that differs from the tree that the task began on: the tests, and the code once it is written. */
export interface WholeChange {
  changes: readonly FileChange[];
  code: readonly CodeChange[];
}
