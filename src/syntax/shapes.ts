// What the grammars have in common. Their node types differ in name, and hardly at all in shape.
import { anyOf } from '../patterns/regexp.ts';
import { isString, type Node, typed } from './node.ts';

export const isFunction = typed(
  anyOf([
    /^(function_(declaration|definition|expression|item)|generator_function(_declaration)?)$/,
    /^(method_(definition|declaration)|constructor_declaration)$/,
    /^(arrow_function|func_literal|lambda(_expression)?|closure_expression)$/,
  ]),
);
export const isClass = typed(
  /^((abstract_)?class(_declaration|_definition)?|interface_declaration|enum_(declaration|item)|struct_item|trait_item|impl_item|type_spec|type_alias_declaration)$/,
);
export const isCall = typed(
  /^(call|call_expression|method_invocation|macro_invocation|new_expression|object_creation_expression)$/,
);
export const isIf = typed(/^(if_(statement|expression)|elif_clause|ternary_expression|conditional_expression)$/);
export const isLoop = typed(/^(for(_in)?_(statement|expression)|enhanced_for_statement|while_(statement|expression))$/);
export const isBlock = typed(/^(statement_block|block|statement_list|constructor_body|program|module|source_file)$/);
export const isReturn = typed(/^return_(statement|expression)$/);
export const isAssignment = typed(
  /^(assignment(_expression|_statement)?|augmented_assignment(_expression)?|compound_assignment_expr)$/,
);
export const isImport = typed(/^(import_(statement|from_statement|declaration)|use_declaration)$/);
export const isNumber = typed(
  /^(number|integer|float|(int|integer|float|decimal_integer|decimal_floating_point|hex_integer)_literal)$/,
);
export const isName = typed(/identifier$|^shorthand_property_identifier_pattern$/);

const KEYWORD_VALUE = /^(true|false|True|False|null|None|nil|undefined)$/;

export const isLiteral = (node: Node): boolean =>
  isString(node) || isNumber(node) || (node.children.length === 0 && KEYWORD_VALUE.test(node.text));

export const isLiteralToken = (token: string): boolean => /^("|\.?\d)/.test(token) || KEYWORD_VALUE.test(token);

export const literalsIn = (node: Node): string[] => node.tokens.filter(isLiteralToken);

const WRAPPER = /^(Some|Ok|String|from|to_string|to_owned|into|vec|List|Arrays|of|asList|new|int|string|float64)$/;

/** Made of literals alone, like `[1, 2]`, `{ a: 1 }` or `Some("x".into())`. */
export function isConstant(node: Node): boolean {
  const names = node.all(
    (part) => isName(part) && !isLiteral(part) && part.field !== 'key' && !WRAPPER.test(part.text),
  );
  return (
    names.length === 0 && !node.tokens.some((token) => /^(this|self|super)$/.test(token)) && node.tokens.length > 0
  );
}

const wraps = typed(
  /^(parenthesized_expression|expression_statement|expression_list|await(_expression)?|literal_element|match_pattern|case_pattern)$/,
);

export function unwrap(node: Node): Node {
  const [only, ...more] = node.parts;
  return only && more.length === 0 && wraps(node) ? unwrap(only) : node;
}

/** What a call calls, as written, without its arguments. */
export function calleeOf(call: Node): string {
  const object = call.get('object');
  const callee =
    call.get('function') ?? call.get('macro') ?? call.get('name') ?? call.get('constructor') ?? call.get('type');
  const spell = (node: Node | undefined) =>
    !node ? '' : node.end - node.start < 80 && /^[\w.$]+$/.test(node.text) ? node.text : node.code;
  return object ? `${spell(object)}.${spell(callee)}` : spell(callee);
}

export const lastName = (path: string): string => /[\w$]*$/.exec(path)?.[0] ?? '';

export const argumentsOf = (call: Node): Node[] => call.get('arguments')?.parts ?? [];

/** A function's own name, or that of the variable or property that it is given to. */
export function nameOf(node: Node): string {
  const field = node.parent?.type === 'field_definition' ? node.parent.get('property') : undefined;
  const holder =
    node.get('name') ?? field ?? node.parent?.get('name') ?? node.parent?.get('key') ?? node.parent?.get('left');
  return holder && holder !== node ? lastName(holder.text.replace(/["'\]]$/, '')) : '';
}

/** The statements of a body, or the one expression that stands for it. */
export function statementsOf(body: Node | undefined): Node[] {
  if (!body) return [];
  return isBlock(body) ? body.parts.flatMap((part) => (part.type === 'statement_list' ? part.parts : part)) : [body];
}

export const conditionOf = (node: Node): Node | undefined =>
  node.type === 'conditional_expression' ? node.parts[1] : node.get('condition');

export const consequenceOf = (node: Node): Node | undefined =>
  node.type === 'conditional_expression' ? node.parts[0] : (node.get('consequence') ?? node.get('body'));

/** True or false for a condition whose value is plain from its text, and otherwise undefined. */
export function truthOf(condition: Node | undefined): boolean | undefined {
  const code = condition && unwrap(condition).code;
  if (code === undefined) return undefined;
  if (/^(true|True|1|!false|!0|not False)$|(\|\||\bor) (true|True)$|^(true|True) (\|\||or)/.test(code)) return true;
  if (/^(false|False|0|!true|!1|not True|None|null)$|(&&|\band) (false|False)$|^(false|False) (&&|and)/.test(code))
    return false;
  const [, left, operator, right] = /^(\d+) (===?|>|<) (\d+)$/.exec(code) ?? [];
  if (operator === undefined) return undefined;
  return Math.sign(Number(left) - Number(right)) === (operator === '>' ? 1 : operator === '<' ? -1 : 0);
}
