import { assertedByVerb } from '../asserted.ts';
import type { Asserted, DeclaredTest, Language, TestMark } from '../language.ts';
import { contentOf, type Node } from '../node.ts';
import { argumentsOf, isFunction, truthOf } from '../shapes.ts';

/** `a.b(x).c(y)` as its names, and its calls from the first to the last. */
function chainOf(node: Node): { names: string[]; calls: Node[] } {
  const chain = { names: [] as string[], calls: [] as Node[] };
  for (let link: Node | undefined = node; link; link = link.get('function') ?? link.get('object')) {
    if (link.type === 'call_expression') chain.calls.unshift(link);
    else if (link.type === 'subscript_expression')
      chain.names.unshift(link.get('index')?.text.replace(/["'`+\s]/g, '') ?? '');
    else chain.names.unshift(link.get('property')?.text ?? (link.children.length === 0 ? link.text : ''));
  }
  return chain;
}

const isOutermost = ({ field, parent }: Node): boolean =>
  !((field === 'function' || field === 'object') && /^(call|member)_expression$/.test(parent?.type ?? ''));

function marksOf(names: string[], calls: Node[], options: Node | undefined): TestMark[] {
  const marks: TestMark[] = [];
  const has = (pattern: RegExp) => names.some((name) => pattern.test(name));
  const skipIf = (condition: Node | undefined, when: boolean) => {
    const truth = condition?.type === 'string' ? true : truthOf(condition);
    if (truth !== !when) marks.push(truth === when ? 'skipped' : 'skipped on a condition');
  };
  if (has(/^(skip|todo|fixme|x(it|test|describe|context))$/)) marks.push('skipped');
  if (has(/^(only|fit|fdescribe)$/)) marks.push('focused');
  if (has(/^(fails|failing)$/)) marks.push('expected to fail');
  if (has(/^(skipIf|runIf)$/) && calls[0]) skipIf(argumentsOf(calls[0])[0], has(/^skipIf$/));
  for (const pair of options?.parts ?? []) {
    const key = pair.get('key')?.text ?? pair.text;
    if (key === 'skip' || key === 'todo') skipIf(pair.get('value'), true);
    if (key === 'only') marks.push('focused');
    if (key === 'fails' || key === 'expectFailure') marks.push('expected to fail');
  }
  return marks;
}

function declared(node: Node): DeclaredTest | undefined {
  if (node.type !== 'call_expression' || !isOutermost(node) || !/^[xf]?[dcsit]/.test(node.text)) return undefined;
  const { names, calls } = chainOf(node);
  const root = /^(tap|t|s\d?t|t\d|tt)$/.test(names[0] ?? '') ? names[1] : names[0];
  const suite = /^[xf]?(describe|context|suite)$/.test(root ?? '') || (root === 'test' && names.includes('describe'));
  if (!suite && !/^[xf]?(it|test|specify)$/.test(root ?? '')) return undefined;
  if (names.some((name) => /^(before|after|extend|use|step)/.test(name))) return undefined;
  const [title, ...rest] = argumentsOf(node);
  if (!title) return undefined;
  const body = [title, ...rest].findLast(isFunction)?.get('body');
  const marks = marksOf(
    names,
    calls,
    rest.find(({ type }) => type === 'object'),
  );
  if (!body && rest.length === 0) marks.push('skipped');
  return {
    kind: suite ? 'suite' : 'test',
    name: isFunction(title) ? '' : contentOf(title),
    body: body ?? rest.at(-1),
    marks,
  };
}

const NOT_ASSERTIONS =
  /^(plan|end|test|teardown|after|before\w*|after\w*|skip|todo|comment|diagnostic|log|timeout|setTimeout|mock|context|extend|any\w*|\w+Containing|\w+Matching|addSnapshotSerializer)$/;

/** tape and its kin hand each test an object to assert with. A subtest's has any name. */
const isTestsOwn = (name: string, at: Node): boolean =>
  name === 't' ||
  at
    .above()
    .some(
      (above) =>
        isFunction(above) &&
        (above.get('parameter') ?? above.get('parameters')?.parts[0])?.text === name &&
        /^\w+\.test$/.test(above.parent?.parent?.get('function')?.text ?? ''),
    );

/** Whether nothing is done with a call's result, so that it is there only to throw. */
const standsAlone = ({ parent }: Node): boolean =>
  parent?.type === 'await_expression'
    ? standsAlone(parent)
    : /^(expression_statement|arrow_function)$/.test(parent?.type ?? '');

function asserted(node: Node): Asserted | undefined {
  if ((node.type !== 'call_expression' && node.type !== 'member_expression') || !isOutermost(node)) return undefined;
  const { names, calls } = chainOf(node);
  // require('node:assert').equal(…)
  if (names[0] === 'require' && /^.\W(node:)?assert/.test(calls[0]?.get('arguments')?.text ?? '') && calls.shift())
    names[0] = 'assert';
  const [root = '', second = ''] = names;
  const verb = names.at(-1) ?? '';
  const last = node.type === 'call_expression' ? argumentsOf(node) : [];
  const negated = names.includes('not') ? 'not' : '';
  if (/^expect(TypeOf)?$/.test(root) && calls[0] && !NOT_ASSERTIONS.test(second)) {
    if (names.length === 1) return { kind: 'trivial', operands: last.map(({ code }) => code) };
    const subject = calls[0] === node ? [] : argumentsOf(calls[0]).slice(0, 1);
    // A matcher that is named and never called asserts nothing.
    if (node.type !== 'call_expression' && /^to[A-Z]/.test(verb))
      return { kind: 'trivial', operands: subject.map(({ code }) => code) };
    const found = assertedByVerb(negated + (names.includes('rejects') ? 'rejects' : verb), [...subject, ...last]);
    return root === 'expectTypeOf' ? { kind: 'loose', operands: [node.code] } : found;
  }
  if (names.includes('should') && names.length > 2) return { kind: 'loose', operands: [node.code] };
  if (node.type !== 'call_expression') return undefined;
  if (verb === 'pass' && isTestsOwn(root, node)) return { kind: 'loose', operands: [] };
  const plain =
    calls.length === 1 &&
    !NOT_ASSERTIONS.test(second) &&
    (/^(assert|strict)$/.test(root) || (names.length > 1 && isTestsOwn(root, node)));
  if (
    plain ||
    (names.length === 1 && /^(assert|expect)[A-Z]|^(deepS|s)trictEqual$|^(deepEqual|equal|ok|throws)$/.test(root))
  )
    return assertedByVerb(verb, last);
  // Testing Library's `getBy` and `findBy` throw where nothing matches.
  if (
    /^(get|find)(All)?By(Text|Role|LabelText|PlaceholderText|AltText|Title|DisplayValue|TestId)$/.test(verb) &&
    standsAlone(node)
  )
    return { kind: 'loose', operands: [node.code] };
  // supertest: request(app).get('/').expect(200)
  return names.indexOf('expect') > 0 ? { kind: 'exact', operands: [node.code] } : undefined;
}

export const javascript: Language = {
  id: 'javascript',
  grammars: { tsx: /\.tsx$/, typescript: /\.[cm]?ts$/, javascript: /\.[cm]?jsx?$/ },
  holdsTests: (path) =>
    /[._-](test|spec)(-d)?\.\w+$|(^|\/)(tests?|__tests__|specs?)\/|(^|\/)test([.-][^/]*)?\.\w+$/.test(path),
  declared,
  asserted,
  skips: /^(t|this|ctx|context|test)\.(skip|todo)$|^(skip|pending)$/,
};
