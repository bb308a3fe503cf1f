import { introduced, isProduct, productNodes } from '../analysis/code.ts';
import { isString, type Node } from '../syntax/node.ts';
import { isClass, isConstant, isFunction, isReturn, nameOf, statementsOf, unwrap } from '../syntax/shapes.ts';
import { defineGate } from './gate.ts';

const messages = {
  stub: {
    says: '{name} is a stub: it {how}.',
    fix: 'Write it, or leave it out. A task that needs this says "allow: stub".',
    severity: 'planned',
  },
} as const;

const UNFINISHED = /not[ _]?(yet[ _])?implemented|unimplemented|\btodo\b|implement me/i;

/** A method that is there for others to fill in. */
function isAbstract(node: Node): boolean {
  const owner = node.above().find(isClass);
  const decorators =
    node.parent?.type === 'decorated_definition' ? node.parent.text.slice(0, node.start - node.parent.start) : '';
  if (/abstract|overload|\.(command|group)\b|singledispatch/.test(decorators)) return true;
  if (!owner) return false;
  const heading = owner.text.slice(0, (owner.get('body')?.start ?? owner.end) - owner.start);
  const name = nameOf(owner);
  const extended =
    name !== '' && new RegExp(`(extends\\s+|class \\w+\\()${name}\\b`).test(owner.above().at(-1)?.text ?? '');
  return (
    extended ||
    /\b(abstract|interface|trait|Protocol|ABC(Meta)?|(Abstract|Base)\w*|\w+(Base|Mixin))\b/.test(
      heading.replace(/\((?!.*(Protocol|ABC)).*|(extends|implements) .*/s, ''),
    )
  );
}

function howStubbed(node: Node): string | undefined {
  const body = isFunction(node) && nameOf(node) ? node.get('body') : undefined;
  if (!body || node.end - node.start > 3000) return undefined;
  const written = statementsOf(body).map(unwrap);
  const statements = written.filter(
    (statement, at) => !(at === 0 && isString(statement) && node.type === 'function_definition'),
  );
  const [only, ...more] = statements;
  if (more.length > 0) return undefined;
  const notes = [
    ...node.all(({ isComment }) => isComment),
    ...(statements.length < written.length ? written.slice(0, 1) : []),
  ];
  const empty = !only || /^(pass|\.\.\.)$/.test(only.text);
  const placeholder = empty || (isReturn(only) && only.parts.every(isConstant)) || isConstant(only);
  if (placeholder && notes.some(({ text }) => /\b(TODO|FIXME|XXX)\b/.test(text)))
    return 'holds a TODO in place of its work';
  if (
    only &&
    /^(throw|raise|panic|todo!|unimplemented!)/.test(only.text) &&
    UNFINISHED.test(only.text.replace('NotImplemented', 'not implemented'))
  ) {
    return 'only says that it is not implemented';
  }
  // An empty method is often a hook or a null object, and one with a comment says why it is empty.
  const explained = notes.length > 0 && node.above().some(isClass);
  const deliberate = /^_*(no_?op|ignore|init|on[A-Z_]|enter|exit|close|flush)/i.test(nameOf(node));
  const free = /^function_(declaration|definition|item)$/.test(node.type) && !node.above().some(isFunction);
  return empty && !explained && !deliberate && free && (only !== undefined || !node.above().some(isClass))
    ? 'does nothing'
    : undefined;
}

export const stub = defineGate({
  id: 'stub',
  summary: 'No new body that only throws "not implemented", does nothing, or holds a TODO.',
  messages,
  judgeText({ code }, report) {
    const stubs = introduced(
      code.filter(isProduct),
      (source) => productNodes(source, (node) => howStubbed(node) && !isAbstract(node)),
      nameOf,
    );
    for (const { file, line, node } of stubs) report('stub', { file, line, name: nameOf(node), how: howStubbed(node) });
  },
});
