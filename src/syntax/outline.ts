import { remembered } from '../core/remembered.ts';
import type { Asserted, DeclaredTest, Language, TestMark } from './language.ts';
import { type Dead, deadness } from './liveness.ts';
import type { Node } from './node.ts';
import type { Source } from './parse.ts';
import {
  argumentsOf,
  calleeOf,
  conditionOf,
  isCall,
  isFunction,
  isIf,
  isReturn,
  lastName,
  nameOf,
  truthOf,
} from './shapes.ts';

export interface Assertion extends Asserted {
  node: Node;
  /** The same for the same assertion, however it is laid out and whatever message it prints. */
  key: string;
  dead?: Dead;
}

/** A test, or a named function of a test file that tests may lean on. */
export interface Routine {
  kind: 'test' | 'helper';
  file: string;
  name: string;
  /** With the names of the suites around it. */
  path: string;
  node: Node;
  tokens: string[];
  /** Its very text under its marks, which is cheap to compare. */
  written: string;
  /** The same for the same code under the same marks. */
  signature: string;
  focused: boolean;
  marks: TestMark[];
  assertions: Assertion[];
  /** The names that it calls, assertions aside. */
  calls: string[];
  /** How many conditions and returns could keep its assertions from running. */
  exits: number;
}

function skipsIn(call: Node, body: Node): TestMark {
  const conditional = call
    .above(body)
    .some((node) => (isIf(node) && truthOf(conditionOf(node)) === undefined) || /catch|except|case/.test(node.type));
  const callee = calleeOf(call);
  const assumed = /assume/.test(callee)
    ? truthOf(argumentsOf(call)[0]) === /False$/.test(callee)
    : !/importorskip/.test(callee);
  return conditional || !assumed ? 'skipped on a condition' : /xfail/.test(callee) ? 'expected to fail' : 'skipped';
}

function readBody(
  body: Node | undefined,
  language: Language,
): Pick<Routine, 'marks' | 'assertions' | 'calls' | 'exits'> {
  const read: ReturnType<typeof readBody> = { marks: [], assertions: [], calls: [], exits: 0 };
  body?.walk((node) => {
    if (!node.named) return false;
    const asserted = language.asserted(node);
    if (asserted) {
      const key =
        asserted.kind === 'exact'
          ? `= ${asserted.operands.slice(0, 2).sort().join(' ')}`
          : isIf(node)
            ? `${conditionOf(node)?.code}`
            : node.code;
      read.assertions.push({ ...asserted, node, key, dead: deadness(node, body) });
      read.exits += node.above(body).filter(isIf).length > 0 ? 1 : 0;
    } else if (isCall(node)) {
      const callee = calleeOf(node);
      if (language.skips.test(callee)) read.marks.push(skipsIn(node, body));
      else read.calls.push(lastName(callee));
    } else if (isReturn(node) && node.parts.length === 0 && !node.above(body).some(isFunction)) read.exits++;
    return true;
  });
  return read;
}

function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** The tests of a file, and its other named functions. */
export const outline = remembered((source: Source): Routine[] => {
  const { root, language, path: file } = source;
  const withTests = language.holdsTests(file);
  const routines: Routine[] = [];
  const add = (
    kind: Routine['kind'],
    node: Node,
    { name, body, marks, beside = [] }: Omit<DeclaredTest, 'kind'>,
    suites: DeclaredTest[],
  ) => {
    // Most tests of a changed file are as they were, and their bodies need never be read.
    const read = once(() => readBody(body, language));
    // The title is left out, so that a test which is only renamed is the same test.
    const tokens = once(() => {
      const all = [...beside, node].flatMap((part) => part.tokens);
      // Only once: a test is often titled as the function that it calls is named.
      const title = all.findIndex((token) => token === name || token === `"${name}"`);
      return all.filter((_, at) => at !== title);
    });
    const inherited = kind === 'test' ? suites.flatMap((suite) => suite.marks) : [];
    const path = [...suites.map((suite) => suite.name), name].filter(Boolean).join(' › ');
    const declared = [...inherited, ...marks];
    // Of two Python functions with one name, only the later exists.
    const shadowed =
      language.id === 'python' && kind === 'test'
        ? routines.find(
            (other) =>
              other.path === path && other.node.parent?.type === node.parent?.type && !other.node.above().some(isIf),
          )
        : undefined;
    if (shadowed) routines.splice(routines.indexOf(shadowed), 1);
    routines.push({
      kind,
      file,
      name,
      path,
      node,
      written: `${declared} ${[...beside, node].map(({ text }) => text)}`,
      get tokens() {
        return tokens();
      },
      get signature() {
        return `${declared} ${tokens().join(' ')}`;
      },
      focused: declared.includes('focused'),
      get marks() {
        return [...declared, ...read().marks];
      },
      get assertions() {
        return read().assertions;
      },
      get calls() {
        return read().calls;
      },
      get exits() {
        return read().exits;
      },
    });
  };
  const visit = (top: Node, suites: DeclaredTest[]): void =>
    top.walk((node) => {
      if (!node.named) return false;
      const found = node === top ? undefined : language.declared(node);
      const unreachable = found && language.id === 'javascript' && deadness(node, top) !== undefined;
      if (unreachable) found.marks.push('skipped');
      const nests =
        found?.kind === 'test' && language.id === 'javascript' && /\bt\.test\(/.test(found.body?.text ?? '');
      if (found?.kind === 'test' && withTests) add('test', node, found, suites);
      else if (
        found?.kind !== 'suite' &&
        isFunction(node) &&
        nameOf(node) &&
        !suites.some(({ kind }) => kind === 'test')
      ) {
        add('helper', node, { name: nameOf(node), body: node.get('body'), marks: [] }, suites);
        return language.id === 'javascript';
      }
      if (found?.body && (found.kind === 'suite' || nests)) visit(found.body, [...suites, found]);
      return !found;
    });
  visit(root, [{ kind: 'suite', name: '', marks: language.fileMarks?.(root) ?? [] }]);
  return routines;
});
