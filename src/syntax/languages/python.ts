import { assertedByCondition, assertedByVerb } from '../asserted.ts';
import type { Asserted, DeclaredTest, Language, TestMark } from '../language.ts';
import type { Node } from '../node.ts';
import { argumentsOf, calleeOf, isCall, isFunction, lastName, truthOf } from '../shapes.ts';

function marksIn(decorator: Node): TestMark[] {
  // A mark on one row of a table is a mark on a condition.
  const partly = decorator.code.includes('parametrize');
  const found = decorator.all(
    ({ type, text }) => type === 'identifier' && /^(skip(if|If|Unless)?|xfail|expectedFailure)$/.test(text),
  );
  return found.flatMap((name): TestMark[] => {
    const call = name
      .above()
      .slice(0, 2)
      .find((node) => isCall(node) && node.get('function')?.holds(name));
    const condition = call && argumentsOf(call).find(({ type }) => type !== 'keyword_argument');
    const always = name.text === 'skip' || !condition || truthOf(condition) === (name.text !== 'skipUnless');
    if (partly || !always) return ['skipped on a condition'];
    return [/^skip/.test(name.text) ? 'skipped' : 'expected to fail'];
  });
}

const marksAssigned = (block: Node | undefined): TestMark[] =>
  (block?.parts ?? []).flatMap((statement): TestMark[] => {
    if (statement.type !== 'expression_statement') return [];
    if (/^__test__ = False|^pytest\.skip\(/.test(statement.code)) return ['skipped'];
    if (/pytest\.importorskip\(/.test(statement.bare)) return ['skipped on a condition'];
    return /^pytestmark\b/.test(statement.code) ? marksIn(statement) : [];
  });

function declared(node: Node): DeclaredTest | undefined {
  if (node.type !== 'function_definition' && node.type !== 'class_definition') return undefined;
  const name = node.get('name')?.text ?? '';
  const beside =
    node.parent?.type === 'decorated_definition' ? node.parent.parts.filter(({ type }) => type === 'decorator') : [];
  const body = node.get('body');
  const marks = beside.flatMap(marksIn);
  if (node.type === 'class_definition') return { kind: 'suite', name, body, marks: [...marks, ...marksAssigned(body)] };
  const isTest =
    name.startsWith('test') && !node.above().some(isFunction) && !beside.some(({ code }) => code.includes('fixture'));
  return isTest ? { kind: 'test', name, body, marks, beside } : undefined;
}

function asserted(node: Node): Asserted | undefined {
  const [condition] = node.type === 'assert_statement' ? node.parts : [];
  // `assert (x, "why")` asserts a tuple, which is always true.
  if (condition)
    return condition.type === 'tuple'
      ? { kind: 'trivial', operands: [condition.code] }
      : assertedByCondition(condition);
  if (node.type === 'raise_statement' && /^raise AssertionError/.test(node.code))
    return { kind: 'loose', operands: [] };
  if (node.type !== 'call') return undefined;
  const callee = calleeOf(node);
  if (!/(^|\.)_?assert\w*$|(^|\.)(raises|warns|deprecated_call)$|^(self|pytest)\.fail$/.test(callee)) return undefined;
  const mocked = /\.assert_(\w*(called|awaited|call))/.test(callee);
  return mocked ? { kind: 'loose', operands: [node.code] } : assertedByVerb(lastName(callee), argumentsOf(node));
}

export const python: Language = {
  id: 'python',
  grammars: { python: /\.py$/ },
  holdsTests: (path) => /(^|\/)(test[^/]*|[^/]*_tests?)\.py$/.test(path),
  declared,
  asserted,
  skips: /^pytest\.(skip|xfail|importorskip)$|^self\.skipTest$|(^|\.)SkipTest$/,
  fileMarks: marksAssigned,
};
