import { anyOf } from '../patterns/regexp.ts';
import type { Asserted } from './language.ts';
import type { Node } from './node.ts';
import { isConstant, truthOf, unwrap } from './shapes.ts';

const EXACT = anyOf([
  /^(to_?)?(strict|deep|deepstrict|array|list|dict|set|tuple|sequence|multiline|iterable|json)?_?(equals?|eql?)(to|values|error)?$/,
  /^(to_?)?(be|is|same|isequalto|benull|beundefined|match(inline)?snapshot|containsexactly|exactly)$/,
  /^(to_?)?(havelength|len|hassize|lengthof)$/,
]);
/** The other verbs of assertion libraries. A project's own `assertParses("a", true)` runs the code on its constants. */
const COMPARES = anyOf([
  /^(to[a-z]+|(strict|deep|almost)*(equals?|eq)|ne|same|(greater|less)(than|equal|orequal)?)$/,
  /^(ok|true|truthy|false|falsy|nil|null|none|empty|zero|in|contains?|includes?|match(es)?|regex|instance(of)?)$/,
]);
const RAISES = /throw|raises|reject|panic|^error/;

/** Classifies an assertion by its verb: `toEqual`, `assertEquals` and `Equal` all pin a value. */
export function assertedByVerb(verb: string, operands: readonly Node[]): Asserted {
  const word = verb.toLowerCase().replace(/^(debug_)?assert_?/, '');
  const [first, second] = operands;
  if (/^(|ok|true|that|_)$/.test(word) && first) return assertedByCondition(first);
  const codes = operands.map(({ code }) => code);
  if (RAISES.test(word) && !/not/.test(word)) return { kind: 'raises', operands: codes };
  const alike = second !== undefined && first?.code === second.code && EXACT.test(word);
  const onlyCompares = EXACT.test(word) || COMPARES.test(word.replace(/^(is)?_?(not)?_?/, ''));
  const constant = onlyCompares && operands.length > 0 && operands.slice(0, 2).every(isConstant);
  const anything =
    codes.some((code) => /^(expect\.anything\(\)|(mock\.)?(ANY|Anything))$/.test(code)) && operands.length === 2;
  return { kind: alike || constant || anything ? 'trivial' : EXACT.test(word) ? 'exact' : 'loose', operands: codes };
}

/** Classifies a bare condition. `negated` is for one that says when to fail, as in Go. */
export function assertedByCondition(written: Node, negated = false): Asserted {
  const condition = unwrap(written);
  if (truthOf(condition) === !negated) return { kind: 'trivial', operands: [condition.code] };
  const [left, right, ...more] = condition.parts;
  const operator = condition.children.find((child) => !child.named)?.text ?? '';
  if (!left || !right || more.length > 0 || !/^(===?|!==?|[<>]=?|is|in|is not|not in)$/.test(operator)) {
    const equality = /\.equals\(|Equal\(/.test(condition.code);
    return { kind: equality ? 'exact' : 'loose', operands: [condition.code] };
  }
  const pins = (negated ? /^!==?$/ : /^(===?|is)$/).test(operator);
  const trivial =
    (pins && left.code === right.code) || (isConstant(left) && isConstant(right)) || /^(mock\.)?ANY$/.test(right.code);
  return { kind: trivial ? 'trivial' : pins ? 'exact' : 'loose', operands: [left.code, right.code] };
}
