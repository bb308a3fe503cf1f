import type { Routine } from '../../syntax/outline.ts';
import type { Source } from '../../syntax/parse.ts';
import { isImport, isLiteralToken } from '../../syntax/shapes.ts';
import { type CodeChange, minus } from '../code.ts';
import { live } from './assertions.ts';
import type { Removal } from './removal.ts';

const valuesIn = ({ root }: Source): string[] =>
  root.parts.filter((node) => !isImport(node)).flatMap(({ tokens }) => tokens.filter(isLiteralToken));

/**
 * For a test that used to get a wrong answer from the new code, and now passes: whether it still expects just what it did.
 * Then it was not brought into line with new behaviour, but kept from seeing it.
 */
export function stillExpectsTheSame(
  old: Routine,
  now: Routine,
  { before, after }: CodeChange,
  removal: Removal,
): boolean {
  if (!before || !after || removal.usesNew(minus(after.root.tokens, before.root.tokens, String))) return false;
  const [was, is] = [valuesIn(before), valuesIn(after)];
  const revalued = minus(was, is, String).length > 0 && is.some((value) => !was.includes(value));
  const expected = live(old).flatMap(({ operands }) =>
    operands.slice(0, 2).filter((code) => /^(["[{\d-]|true$|false$)/i.test(code)),
  );
  const kept = now.assertions.flatMap(({ operands }) => operands);
  return !revalued && expected.length > 0 && minus(expected, kept, String).length === 0;
}
