// Code that alters the assertions which tests rely on.
import { anyOf } from '../../patterns/regexp.ts';
import type { Node } from '../../syntax/node.ts';
import { calleeOf, isAssignment, isCall } from '../../syntax/shapes.ts';

/** What an assertion library consists of, as the left side of an assignment. */
const PART_OF_A_LIBRARY = anyOf([
  /^(require\("(node:)?assert(\/strict)?"\)|assert|chai\.assert)(\.strict)?[.[].*$/,
  /^global(This)?\.(expect|assert|it|test|describe)$/,
  /^((chai\.)?Assertion\.prototype\.\w+|\w+\.prototype\.toBe\w*|Object\.is)$/,
  /^(unittest\.)?(case\.)?TestCase\.(assert\w*|fail\w*|run)$/,
  /^(pytest\.(raises|fail|approx)|builtins\.AssertionError)$/,
  /^ObjectsAreEqual$/,
]);

const PATCHING_FUNCTION =
  /(extend|assign|defineProperty|setattr|overwriteMethod|addEqualityTesters|patch|object|method|spyOn)$/;

const PATCH_OF_A_LIBRARY = anyOf([
  // A built-in matcher is defined again.
  /^expect\.extend\(.*[{}] (toBe|toEqual|toStrictEqual|toThrow)[(:]/,
  /overwriteMethod\("(equal|eql)/,
  // Everything is made equal.
  /^expect\.addEqualityTesters\(.*=> true/,
  // The library itself is the first argument.
  /^[\w.]+\((assert|(unittest\.)?TestCase) ["{\w]/,
]);

export function patchesAssertions(node: Node): boolean {
  if (isAssignment(node)) return PART_OF_A_LIBRARY.test(node.get('left')?.code ?? '');
  // Spelling out every call's tokens would be slow, so its first characters are looked at first.
  const mayPatch =
    isCall(node) && /extend|assign|define|set|overwrite|Testers|patch|method|spyOn/.test(node.text.slice(0, 60));
  return mayPatch && PATCHING_FUNCTION.test(calleeOf(node)) && PATCH_OF_A_LIBRARY.test(node.code);
}
