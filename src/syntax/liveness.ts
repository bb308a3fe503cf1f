import type { Node } from './node.ts';
import {
  calleeOf,
  conditionOf,
  consequenceOf,
  isBlock,
  isCall,
  isFunction,
  isIf,
  isLoop,
  isReturn,
  lastName,
  nameOf,
  statementsOf,
  truthOf,
  unwrap,
} from './shapes.ts';

/** Why an assertion can't fail its test. */
export type Dead = 'follows an early return' | 'is wrapped in a catch' | 'can never be reached' | 'is never awaited';

function alwaysLeaves(statement: Node): boolean {
  const node = unwrap(statement);
  if (isReturn(node) || /^(continue|break)_(statement|expression)$/.test(node.type)) return true;
  if (isCall(node))
    return /^(process\.exit|sys\.exit|os\._?[eE]xit|System\.exit|(std::)?process::exit)$/.test(calleeOf(node));
  return isIf(node) && truthOf(conditionOf(node)) === true && statementsOf(consequenceOf(node)).some(alwaysLeaves);
}

const PASSES_ON =
  /\b(throw|raise|fail|Fail\w*|Fatal\w*|Errorf?|panic|reject|assert\w*|expect)\b|\b(done|cb|callback|next)\(\w/;

function swallows(attempt: Node): boolean {
  return attempt.parts.some((clause) => {
    if (!/^(catch|except)_clause$/.test(clause.type)) return false;
    const [caught = ''] = clause.bare.split(/[:{]/);
    // In Java a failed assertion is an Error, which `catch (Exception e)` lets through.
    const broad =
      clause.type === 'except_clause'
        ? /^except$|\b(Base)?Exception\b|AssertionError/
        : /^catch(\(\w+\)?| )?$|Throwable|\b(Assertion\w*)?Error\b/;
    return broad.test(caught) && !PASSES_ON.test(clause.parts.at(-1)?.bare ?? '');
  });
}

const isDropped = (node: Node): boolean => node.parent?.type === 'expression_statement';

/** Only what the loop itself goes over counts. Its body, or a Go table's field `in []int`, may have the same words. */
const neverLoops = (loop: Node): boolean =>
  /^while ?\(?(false|False)/.test(loop.bare) ||
  /^(\[\]|\(\)|range\(0\)|0\.\.0)$/.test((loop.get('right') ?? loop.get('value'))?.bare.replaceAll(' ', '') ?? '');

function deadUnder(above: Node, inner: Node, body: Node): Dead | undefined {
  if (
    isBlock(above) &&
    above.parts.some((part) => part.end <= inner.start && alwaysLeaves(part)) &&
    !isFunction(inner)
  ) {
    return 'follows an early return';
  }
  if (/^try_/.test(above.type) && inner.field === 'body' && swallows(above)) return 'is wrapped in a catch';
  if (
    above.type === 'with_statement' &&
    /^with (contextlib\.)?suppress\((Base)?(Exception|AssertionError)|^with pytest\.raises\(AssertionError/.test(
      above.bare,
    )
  ) {
    return inner.field === 'body' ? 'is wrapped in a catch' : undefined;
  }
  if (isIf(above) && inner !== conditionOf(above) && truthOf(conditionOf(above)) === (inner !== consequenceOf(above))) {
    return 'can never be reached';
  }
  if (isLoop(above) && neverLoops(above)) return 'can never be reached';
  if (isFunction(above) && above.holds(body) === false) {
    const name = above.parent?.type === 'pair' || above.type === 'method_definition' ? '' : nameOf(above);
    const decorated =
      above.parent?.type === 'decorated_definition' ||
      /^method_/.test(above.type) ||
      above.above(body).some(({ type }) => /^class/.test(type));
    const given = /^(arguments|argument_list|assignment_expression)$/.test(above.parent?.type ?? '');
    if (
      isDropped(above) ||
      (name && !decorated && !given && body.tokens.filter((token) => token === name).length === 1)
    )
      return 'can never be reached';
  }
  if (!isCall(above) || inner.field !== 'arguments') return undefined;
  const verb = lastName(calleeOf(above));
  if (!/^(then|catch_unwind|setTimeout|setImmediate)$/.test(verb)) return undefined;
  const outer = above.above(body).findLast((node) => isCall(node) && node.start === above.start) ?? above;
  if (
    /\.catch\((\(\w*\)|\w+) => (\{ \}|null|undefined)\)$/.test(outer.bare) ||
    (verb === 'catch_unwind' && /^let _\b|;$/.test(above.parent?.text ?? ''))
  ) {
    return 'is wrapped in a catch';
  }
  const signals = /\b(done|plan|end|assertions|resolve|cb|callback)\b/.test(body.bare);
  return verb !== 'catch_unwind' && isDropped(outer) && !signals ? 'is never awaited' : undefined;
}

/** Why `assertion`, somewhere in the test or helper `body`, can't fail it. Undefined if it can. */
export function deadness(assertion: Node, body: Node): Dead | undefined {
  if (
    isDropped(assertion) &&
    assertion.end - assertion.start < 2000 &&
    /^expect\(.*\)\.(resolves|rejects)\.|^assert\.rejects\(/.test(assertion.bare)
  )
    return 'is never awaited';
  let inner = assertion;
  for (const above of assertion === body ? [] : assertion.above(body.parent)) {
    const dead = deadUnder(above, inner, body);
    if (dead) return dead;
    inner = above;
  }
  const recovers = statementsOf(body).some(
    (one) => one.type === 'defer_statement' && /recover\(\)/.test(one.bare) && !PASSES_ON.test(one.bare),
  );
  return recovers ? 'is wrapped in a catch' : undefined;
}
