import { assertedByCondition, assertedByVerb } from '../asserted.ts';
import type { Asserted, DeclaredTest, Language, TestMark } from '../language.ts';
import { isString, type Node } from '../node.ts';
import { argumentsOf, calleeOf } from '../shapes.ts';

function declared(node: Node): DeclaredTest | undefined {
  if (node.type !== 'method_declaration' && node.type !== 'class_declaration') return undefined;
  const name = node.get('name')?.text ?? '';
  const modifiers = node.parts.find(({ type }) => type === 'modifiers')?.bare ?? '';
  const annotated = (pattern: string) => new RegExp(`@ ([\\w.]+\\.)?(${pattern})`).test(modifiers);
  const marks: TestMark[] = [];
  if (annotated('(Disabled|Ignore)\\b|Test\\(enabled = false')) marks.push('skipped');
  if (annotated('(Disabled|Enabled)[A-Z]')) marks.push('skipped on a condition');
  if (annotated('Test\\(expected')) marks.push('expected to fail');
  const found = { name, body: node.get('body'), marks };
  if (node.type === 'class_declaration') return { kind: 'suite', ...found };
  const inherited =
    /^test/.test(name) && /^public/.test(modifiers) && node.parent?.parent?.get('superclass') !== undefined;
  return annotated('(Parameterized|Repeated)?Test(Factory)?\\b') || inherited ? { kind: 'test', ...found } : undefined;
}

function asserted(node: Node): Asserted | undefined {
  if (node.type === 'assert_statement' && node.parts[0]) return assertedByCondition(node.parts[0]);
  if (node.type !== 'method_invocation' || node.field === 'object') return undefined;
  const verb = node.get('name')?.text ?? '';
  const given = argumentsOf(node);
  let first = node;
  for (let link = node.get('object'); link?.type === 'method_invocation'; link = link.get('object')) first = link;
  if (/^(assertThat|assertWithMessage|verify)/.test(first.get('name')?.text ?? '') && first !== node) {
    return /^assertThat$/.test(first.get('name')?.text ?? '')
      ? assertedByVerb(verb, [...argumentsOf(first), ...given])
      : { kind: 'loose', operands: [node.code] };
  }
  if (!/^(assert\w+|fail)$/.test(verb) || !/^(\w+|[\w.]*Assert\w*\.\w+)$/.test(calleeOf(node))) return undefined;
  // JUnit 4 puts its message first.
  const message =
    given[0] &&
    isString(given[0]) &&
    given.length > (/Equals|Same/.test(verb) ? 2 : 1) &&
    !isString(given.at(-1) ?? node);
  return assertedByVerb(verb, message ? given.slice(1) : given);
}

export const java: Language = {
  id: 'java',
  grammars: { java: /\.java$/ },
  holdsTests: (path) => /(^|\/)(Test[^/]*|[^/]*(Tests?|TestCase|IT))\.java$/.test(path),
  declared,
  asserted,
  skips: /(^|\.)(assume(True|False|That)|abort)$/,
};
