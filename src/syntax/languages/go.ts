import { assertedByCondition, assertedByVerb } from '../asserted.ts';
import type { Asserted, Language } from '../language.ts';
import type { Node } from '../node.ts';
import { argumentsOf, calleeOf, isCall, lastName, statementsOf, unwrap } from '../shapes.ts';

const fails = (node: Node): boolean =>
  isCall(node) && /^(t|tb|b|tt|st)\d?\.(Error|Fatal|Fail)(f|Now)?$/.test(calleeOf(node));

const failsIn = (block: Node | undefined): boolean => statementsOf(block).some((statement) => fails(unwrap(statement)));

function asserted(node: Node): Asserted | undefined {
  const condition = node.type === 'if_statement' ? node.get('condition') : undefined;
  if (condition && failsIn(node.get('consequence'))) {
    const { kind, operands } = assertedByCondition(condition, true);
    const bound = node.get('initializer')?.code;
    return { kind, operands: bound ? [...operands, bound] : operands };
  }
  if (!isCall(node)) return undefined;
  if (fails(node)) {
    const guarded = node
      .above()
      .slice(0, 4)
      .some((above) => above.type === 'if_statement' && failsIn(above.get('consequence')));
    return guarded ? undefined : { kind: 'loose', operands: [] };
  }
  const callee = calleeOf(node);
  if (!/^(assert|require)\.(?!New$)\w+$|^(assert|check|require|verify|expect)[A-Z]\w*$/.test(callee)) return undefined;
  return assertedByVerb(
    lastName(callee),
    argumentsOf(node).filter(({ text }) => text !== 't'),
  );
}

export const go: Language = {
  id: 'go',
  grammars: { go: /\.go$/ },
  holdsTests: (path) => path.endsWith('_test.go'),
  declared(node) {
    const name = /^(function|method)_declaration$/.test(node.type) ? (node.get('name')?.text ?? '') : '';
    return /^(Test|Fuzz)(?![a-z]|Main$)/.test(name)
      ? { kind: 'test', name, body: node.get('body'), marks: [] }
      : undefined;
  },
  asserted,
  skips: /^(t|tb|tt)\.Skip(f|Now)?$/,
  fileMarks(root) {
    const tags = root.children.flatMap(
      ({ isComment, text }) => (isComment && /^\/\/(?:go:build| \+build) (.*)/.exec(text)?.[1]) || [],
    );
    return tags.map((tag) =>
      /^(ignore|never|skip|disabled?|false)\b/.test(tag) ? 'skipped' : 'skipped on a condition',
    );
  },
};
