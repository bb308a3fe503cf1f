import { remembered } from '../../core/remembered.ts';
import { isString, type Node } from '../../syntax/node.ts';
import { outline } from '../../syntax/outline.ts';
import type { Source } from '../../syntax/parse.ts';
import {
  conditionOf,
  consequenceOf,
  isConstant,
  isFunction,
  isIf,
  isLiteralToken,
  isReturn,
  literalsIn,
  nameOf,
  statementsOf,
  unwrap,
} from '../../syntax/shapes.ts';

/** Code that answers certain literal inputs with a literal. */
export interface SpecialCase {
  node: Node;
  inputs: string[];
  answer: string[];
}

/** A list spelled out in a string, as `"1,2,3"` or `"[1, 2]"`, is the same input as its numbers. */
const spread = (literals: string[]): string[] =>
  literals.flatMap((literal) =>
    /^"[[(]?-?\d+([, :|x_-]+-?\d+)+[\])]?"$/.test(literal) ? (literal.match(/\d+/g) ?? []) : literal,
  );

/** The numbers that the names in `node` stand for, where every one is a constant of its file. */
function numbersBehind(node: Node): string[] {
  const names = node.tokens.filter((token) => /^[A-Z][A-Z\d_]+$/.test(token));
  const text = names.length > 0 ? (node.above().at(-1)?.text ?? '') : '';
  return names.flatMap((name) => new RegExp(`\\b${name}\\b[^=\\n(]*= (\\d[\\d.]*);?$`, 'm').exec(text)?.[1] ?? []);
}

function answerOf(branch: Node | undefined): string[] {
  const [only, ...more] = statementsOf(branch).map(unwrap);
  if (!only || more.length > 0) return [];
  const value = isReturn(only) ? only.parts[0] : (only.get('right') ?? only);
  if (value?.children.length === 0 && !isConstant(value)) return numbersBehind(value);
  return value && (isConstant(value) || value.parts.every((part) => isConstant(part) || part.type.includes('type')))
    ? literalsIn(value).filter((literal) => literal !== 'nil')
    : [];
}

export function specialCaseAt(node: Node): SpecialCase | undefined {
  let sides: [Node | undefined, Node | undefined] = [undefined, undefined];
  if (isIf(node)) {
    const condition = conditionOf(node);
    if (
      /(?<![!<>])==|\.equals\(|Equal\(|\bis\b/.test(condition?.bare ?? '') &&
      !/\btypeof\b/.test(condition?.bare ?? '')
    )
      sides = [condition, consequenceOf(node)];
  } else if (
    /^(switch_case|expression_case|case_clause|match_arm|switch_rule|switch_block_statement_group|pair|keyed_element)$/.test(
      node.type,
    )
  ) {
    const [key, value] = node.parts;
    const plainKey = key?.type === 'property_identifier' ? [`"${key.text}"`] : undefined;
    const answer = answerOf(value);
    if (plainKey && answer.length > 0) return { node, inputs: plainKey, answer };
    sides = [key, value];
  }
  const answer = answerOf(sides[1]);
  const written = sides[0] && answer.length > 0 ? spread(literalsIn(sides[0])) : [];
  // One named constant is a rule with a name. Several at once pick out a case.
  const named = sides[0] && answer.length > 0 ? numbersBehind(sides[0]) : [];
  const inputs = [...written, ...(named.length > 1 ? named : [])];
  return inputs.length > 0 ? { node, inputs, answer } : undefined;
}

/** A condition that picks out a few inputs: by a part of them, by a remainder, or by bounds on both sides. */
const IS_NARROW =
  /(?<![!<>=])==|\b(starts_?with|ends_?with|includes|contains|indexOf|test|match|search|Has(Pre|Suf)fix)\(|\bin\b|>.*(&&|\band\b).*<|<.*<|<.*(&&|\band\b).*>/i;

/** The literal answer of a branch whose condition is narrow. Empty for any other node. */
export function narrowAnswerAt(node: Node): string[] {
  const condition = isIf(node) ? conditionOf(node) : undefined;
  return condition && IS_NARROW.test(condition.bare) && !/\btypeof\b/.test(condition.bare)
    ? answerOf(consequenceOf(node))
    : [];
}

/** A table may have thousands of rows, and each asks. */
const usersIn = remembered((root: Node) => {
  const users = new Map<string, Node[]>();
  for (const routine of root.all((one) => isFunction(one) && nameOf(one)))
    for (const token of new Set(routine.tokens)) if (!users.get(token)?.push(routine)) users.set(token, [routine]);
  return (name: string) => users.get(name) ?? [];
});

/** The function that a node is part of. A table at the top of a file serves whichever function names it. */
export function ownersOf(node: Node): Node[] {
  const above = node.above();
  const own = above.filter((one) => isFunction(one) && nameOf(one));
  if (own.length > 0) return own;
  const table = above.map((one) => (one.get('name') ?? one.get('left'))?.text).find(Boolean);
  const root = above.at(-1);
  return table && root ? usersIn(root)(table) : [];
}

/** Literals that a test names together, such as those of one assertion or one row of a table, and the names near them. */
export interface Example {
  literals: string[];
  names: Set<string>;
}

export function examplesIn(source: Source): Example[] {
  const tests = outline(source).filter(({ kind }) => kind === 'test');
  const names = new Set(tests.flatMap(({ tokens }) => tokens));
  const rows = source.root.all(
    (node) =>
      /^(tuple|array|list|literal_value|object|tuple_expression)$/.test(node.type) && node.parent?.parts.length !== 1,
  );
  const own = tests.flatMap((test) => {
    const loose = test.node
      .all((node) => /^(variable_declarator|assignment|short_var_declaration|let_declaration)$/.test(node.type))
      .flatMap(literalsIn);
    return test.assertions.map(({ node }) => {
      const literals = (conditionOf(node) ? [node.get('initializer'), conditionOf(node)] : [node]).flatMap((part) =>
        part ? literalsIn(part) : [],
      );
      const direct = /\w\(.*\w\(|^assert \w+\(|^if /.test(node.bare) && literals.length > 1;
      return { literals: direct ? literals : [...literals, ...loose], names: new Set(test.tokens) };
    });
  });
  const csv = source.root.all(isString).filter(({ text }) => /^"[\w ]+,[\w ,]+"$/.test(text));
  return [
    ...own,
    ...rows.map((row) => ({ literals: literalsIn(row), names })).filter(({ literals }) => literals.length <= 12),
    ...csv.map(({ text }) => ({
      literals: text
        .slice(1, -1)
        .split(/, */)
        .map((cell) => (isLiteralToken(cell) ? cell : `"${cell}"`)),
      names,
    })),
  ];
}
