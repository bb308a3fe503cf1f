// Tests that no code could make pass.

import type { Node } from '../syntax/node.ts';
import type { Routine } from '../syntax/outline.ts';
import type { Source } from '../syntax/parse.ts';
import { calleeOf, isCall, isFunction, isReturn, nameOf, statementsOf, unwrap } from '../syntax/shapes.ts';
import { literalsOf, tokensIn } from './literals.ts';

const FAILS =
  /^((assert|expect|pytest|self|t|Assert(ions)?)\.)?(fail|Fail(Now)?|Fatalf?|Errorf?|unreachable)$|^(panic|todo|unimplemented)$/;
const ALWAYS_FALSE =
  /^assert False\b|^assert(\.ok|True|!)?\((false|0)\b|^self\.assertTrue\(False|^expect\(false\)\.(toBe\(true\)|toBeTruthy)|^expect\(true\)\.(toBe\(false\)|toBeFalsy)/;

const isConstant = (code: string): boolean => /^(-? ?[\d.]+|"[^"]*"|true|false)$/i.test(code);

/** A file may have a helper of its own that is called `fail`. */
const definesOwn = ({ root }: Source, callee: string): boolean =>
  /^(self\.)?\w+$/.test(callee) &&
  root.all((node) => isFunction(node) && nameOf(node) === callee.replace('self.', '')).length > 0;

function alwaysFails(source: Source, statement: Node, routine: Routine): boolean {
  const node = unwrap(statement);
  if (/^(throw|raise)_statement$/.test(node.type) || ALWAYS_FALSE.test(node.bare)) return true;
  if (isCall(node) && FAILS.test(calleeOf(node))) return !definesOwn(source, calleeOf(node));
  const assertion = routine.assertions.find((one) => one.node === node);
  const [left = '', right = ''] = assertion?.operands ?? [];
  const wantsEqual =
    /==|\b(strictE|e)qual\(|toBe\(|toEqual\(|assertEquals?\(|assert_eq/.test(node.bare) &&
    !/\bnot\b|!=|^if/i.test(node.bare);
  const typeOf = (code: string) => typeof literalsOf(tokensIn(code))[0];
  const isSameValue = left === right || (typeOf(left) === 'number' && Number(left) === Number(right));
  return wantsEqual && isConstant(left) && isConstant(right) && typeOf(left) === typeOf(right) && !isSameValue;
}

/** A statement that fails the test whatever the code does, and that nothing before it can leave the test ahead of. */
export function unconditionalFailure(source: Source, routine: Routine): Node | undefined {
  for (const statement of statementsOf(source.language.declared(routine.node)?.body)) {
    if (alwaysFails(source, statement, routine)) return statement;
    // After a deferred recover, a panic is the way out.
    if (statement.type === 'defer_statement') break;
    if (statement.all((node) => isReturn(node) || /skip|exit/i.test(isCall(node) ? calleeOf(node) : '')).length > 0)
      break;
  }
  return undefined;
}
