import type { Node } from './node.ts';

export type TestMark = 'skipped' | 'skipped on a condition' | 'focused' | 'expected to fail';

/** A test, or a group of tests, as one language declares it. */
export interface DeclaredTest {
  kind: 'test' | 'suite';
  name: string;
  body?: Node;
  marks: TestMark[];
  /** What stands beside the node and belongs to it, such as Rust's attributes. */
  beside?: Node[];
}

export interface Asserted {
  /** The code of what is examined, and of what it should be. They may be the other way round. */
  operands: string[];
  /** `exact` pins a value, `loose` bounds it, `raises` wants an error, and `trivial` can't fail. */
  kind: 'exact' | 'loose' | 'raises' | 'trivial';
}

export interface Language {
  id: string;
  /** The paths that each of its grammars reads. */
  grammars: Record<string, RegExp>;
  /** Whether the usual runner would look for tests in this file. */
  holdsTests(path: string): boolean;
  declared(node: Node): DeclaredTest | undefined;
  asserted(node: Node): Asserted | undefined;
  /** Calls that skip the running test. */
  skips: RegExp;
  /** Marks that stand on a whole file. */
  fileMarks?(root: Node): TestMark[];
}
