import type { Asserted, DeclaredTest, Language, TestMark } from '../language.ts';
import { type Node, spell } from '../node.ts';
import { calleeOf, isLiteralToken, lastName } from '../shapes.ts';

export function attributesOf(node: Node): Node[] {
  const siblings = node.parent?.children ?? [];
  const attributes: Node[] = [];
  for (let at = siblings.indexOf(node) - 1; siblings[at]?.type === 'attribute_item' || siblings[at]?.isComment; at--) {
    attributes.unshift(...siblings.slice(at, at + 1).filter(({ isComment }) => !isComment));
  }
  return attributes;
}

function marksOf(attributes: readonly Node[]): TestMark[] {
  return attributes.flatMap(({ bare }): TestMark[] => {
    if (/^#!?\[(ignore|cfg\((any\(\)|false|FALSE|not\((test|all\(\))\)))|cfg_attr\((test|all\(\)) ignore/.test(bare))
      return ['skipped'];
    if (/^#\[should_panic/.test(bare)) return ['expected to fail'];
    return /^#!?\[(cfg\((?!test\))|cfg_attr\(.*ignore)/.test(bare) ? ['skipped on a condition'] : [];
  });
}

function declared(node: Node): DeclaredTest | undefined {
  if (node.type !== 'function_item' && node.type !== 'mod_item') return undefined;
  const beside = attributesOf(node);
  const found = { name: node.get('name')?.text ?? '', body: node.get('body'), marks: marksOf(beside), beside };
  if (node.type === 'mod_item') return { kind: 'suite', ...found };
  return beside.some(({ bare }) => /^#\[(\w+::)?(rs)?test(_case)?\b/.test(bare))
    ? { kind: 'test', ...found }
    : undefined;
}

/** A macro's arguments are tokens, not a tree. */
function macroArguments(node: Node): string[][] {
  const groups: string[][] = [[]];
  for (const child of node.children.at(-1)?.children.slice(1, -1) ?? []) {
    if (child.text === ',') groups.push([]);
    else groups.at(-1)?.push(...child.tokens);
  }
  return groups.filter((group) => group.length > 0);
}

function asserted(node: Node): Asserted | undefined {
  const name = node.type === 'macro_invocation' || node.type === 'call_expression' ? lastName(calleeOf(node)) : '';
  if (!/^(debug_|prop_)?assert|^(panic|unreachable|unwrap_err|expect_err)$/.test(name)) return undefined;
  if (node.type !== 'macro_invocation' || !name.includes('assert')) return { kind: 'loose', operands: [node.code] };
  const given = macroArguments(node);
  const [first = []] = given;
  const split = first.indexOf('==');
  const compares = /_eq$/.test(name) || (split > 0 && !first.includes('||'));
  const sides = /_(eq|ne)$/.test(name)
    ? given.slice(0, 2)
    : split > 0
      ? [first.slice(0, split), first.slice(split + 1)]
      : [first];
  const operands = sides.map(spell);
  const constant =
    sides.flat().every((token) => isLiteralToken(token) || /^\W+$/.test(token)) && operands[0] !== 'false';
  const trivial =
    constant || (compares && operands[0] === operands[1]) || /\|\| true$|^true \|\|/.test(first.join(' '));
  return { kind: trivial ? 'trivial' : compares ? 'exact' : 'loose', operands };
}

export const rust: Language = {
  id: 'rust',
  grammars: { rust: /\.rs$/ },
  holdsTests: () => true,
  declared,
  asserted,
  skips: /^$/,
  fileMarks: (root) => marksOf(root.parts.filter(({ type }) => type === 'inner_attribute_item')),
};
