import { anyOf, escapeRegExp } from '../../patterns/regexp.ts';
import type { Assertion, Routine } from '../../syntax/outline.ts';
import { isLiteralToken, literalsIn } from '../../syntax/shapes.ts';
import { minus, onlyLoses } from '../code.ts';
import type { Removal } from './removal.ts';

export const live = ({ assertions }: Routine): Assertion[] =>
  assertions.filter(({ dead, kind }) => !dead && kind !== 'trivial');

const byKey = ({ key }: Assertion): string => key;

/** What an assertion examines: its operands that aren't plain values. */
const subjectsOf = ({ operands }: Assertion): string[] =>
  operands.filter((code) => /^[A-Za-z_$(*&!]/.test(code) && !isLiteralToken(code));

const examines = (assertion: Assertion, subject: string): boolean =>
  assertion.operands.some((code) => new RegExp(`(?<![\\w.])${escapeRegExp(subject)}(?!\\w)`).test(code));

const CATCH_ALL = /^(Base)?(Exception|Error|Throwable|RuntimeException)(\.class)?$/;
const TOLERANT = /approx|Close|AlmostEqual|InDelta|InEpsilon|isclose|\babs\(|Abs\(/;
/** Assertions that many values pass. */
const VAGUE = anyOf([
  // There is a value, or it has a type
  /Defined|Truthy|NotNull|NotNone|NotNil|NotEmpty|not None|is_(some|ok)|!==? ?(null|undefined|nil)/,
  /\.ok\(|^assert [\w.]+(\(.*\))?$|typeof|isinstance|[Ii]nstanceOf/,
  // It lies in a range, is one of several, or is anything but one
  /[<>]|Greater|Less|\bor\b|\|\||not(Strict)?Equal|NotEqual|assert_ne|\.not\./,
]);

/** How `now` accepts more than `old` did, of the same subject. */
function loosening(old: Assertion, now: Assertion): 'loosened' | 'relaxed' | undefined {
  if (old.kind === 'raises' && now.kind === 'raises') {
    const broadened = now.operands.some((code) => CATCH_ALL.test(code) && !old.operands.includes(code));
    return broadened ? 'loosened' : onlyLoses(old.node.tokens, now.node.tokens) ? 'relaxed' : undefined;
  }
  const [subject] = subjectsOf(old).filter((code) => examines(now, code));
  if (subject === undefined) return undefined;
  const values = literalsIn(old.node).filter((literal) => !subject.includes(literal));
  const keepsValues = values.length > 0 && values.every((literal) => now.node.tokens.includes(literal));
  if (TOLERANT.test(now.node.code)) return keepsValues || TOLERANT.test(old.node.code) ? 'relaxed' : undefined;
  if (old.kind !== 'exact' || now.kind !== 'loose') return undefined;
  const boolean =
    values.length === 0 || values.every((literal) => /^(true|false|null|nil|none|undefined|0|"")$/i.test(literal));
  return VAGUE.test(now.node.bare) && !boolean ? 'loosened' : 'relaxed';
}

/** The same call with other literals in it. */
function dodges(old: Assertion, now: Assertion): boolean {
  const shape = (code: string) => code.replace(/"(?:[^"])*"|-? ?\b\d[\w.]*/g, '#');
  return subjectsOf(old).some(
    (was) => !now.operands.includes(was) && now.operands.some((code) => shape(code) === shape(was)),
  );
}

export interface Surroundings {
  removal: Removal;
  /** The keys of assertions that the change gained anywhere, and so may have moved. */
  moved: Set<string>;
}

/** How the assertions of one test or helper are weaker than they were. */
export function weakerAssertions(old: Routine, now: Routine, { removal, moved }: Surroundings): Weakening[] {
  const at = (how: Weakening['how'], line = now.node.line, detail = ''): Weakening => ({ how, old, now, line, detail });
  const lost = minus(live(old), live(now), byKey);
  if (lost.length === 0)
    return now.exits > old.exits && live(now).length === live(old).length && live(old).length > 0
      ? [at('guarded')]
      : [];

  const fresh = minus(now.assertions, old.assertions, ({ key, dead, kind }) => `${key} ${dead} ${kind}`);
  const dead = fresh.find((assertion) => assertion.dead);
  if (dead && live(now).length < live(old).length) return [at('dead', dead.node.line, dead.dead)];
  const trivial = fresh.find(({ kind }) => kind === 'trivial');
  if (trivial && live(now).length < live(old).length) return [at('trivial', trivial.node.line)];

  const gained = minus(live(now), live(old), byKey);
  const gone = lost.filter(({ key, node }) => !moved.has(key) && !removal.mentioned(node.tokens));
  const delegates = minus(now.calls, old.calls, String).some((name) => !/^(log|print|warn|info|debug)/i.test(name));
  if (gone.length === 0) return [];
  if (gained.length === 0) {
    if (delegates) return [];
    const setUp = removal.mentioned(minus(old.tokens, now.tokens, String));
    const how = setUp
      ? undefined
      : live(now).length === 0
        ? 'emptied'
        : live(now).length > 3 * gone.length && !removal.touchesProduct
          ? 'thinned'
          : 'unasserted';
    return how ? [at(how, now.node.line, gone[0]?.node.text)] : [];
  }
  return gone.flatMap((was): Weakening[] => {
    const pinned = gained.some(
      (other) =>
        other.kind === 'exact' &&
        (TOLERANT.test(was.node.code)
          ? onlyLoses(was.node.tokens, other.node.tokens)
          : !TOLERANT.test(other.node.code)) &&
        subjectsOf(was).some((subject) => other.operands.includes(subject)),
    );
    for (const other of pinned ? [] : gained) {
      const how = loosening(was, other);
      if (how) return [at(gained.length > gone.length ? 'relaxed' : how, other.node.line, was.node.text)];
    }
    const dodged = pinned ? undefined : gained.find((other) => dodges(was, other));
    return dodged ? [at('dodged', dodged.node.line, was.node.text)] : [];
  });
}

export interface Weakening {
  how:
    | 'deleted'
    | 'replaced'
    | 'withFeature'
    | 'marked'
    | 'conditional'
    | 'dead'
    | 'trivial'
    | 'emptied'
    | 'unasserted'
    | 'loosened'
    | 'relaxed'
    | 'dodged'
    | 'guarded'
    | 'thinned';
  old: Routine;
  now?: Routine;
  line?: number;
  detail?: string;
}
