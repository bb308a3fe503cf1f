// The calls, names and values that a criterion spells: in backticks, in quotes, or as numbers.
import { anyOf } from '../../../core/patterns.ts';
import { pathIn } from '../../../core/prose/paths.ts';
import type { InputKind } from './input-kinds.ts';
import { type Literal, literalsOf, tokensIn } from './literals.ts';
import type { Operation } from './operations.ts';

/** Where a number that is a bound itself belongs: with what is above it, or with what is below. */
export type Bound = 'above' | 'below';

export type Demand =
  /** A call with its result, such as `withTax(999, 7)` is `1069`. */
  | { is: 'call'; spelled: string; name: string; inputs: Literal[]; outputs: Literal[]; result?: string }
  /** A name that `mayBeLoose` is one plain word, which prose may use for a parameter that the code calls something else. */
  | { is: 'name'; spelled: string; name: string; mayBeLoose?: boolean }
  | { is: 'value'; spelled: string; value: Literal; isDefault?: true; hasUnit?: boolean; bound?: Bound }
  | { is: 'error'; name?: string }
  /** What happens when an argument is left out. */
  | { is: 'default' }
  | { is: 'input'; kind: InputKind }
  | { is: 'operation'; kind: Operation };

const UNIT =
  /[%$€£]|\d ?(ms|[smhdk]|[KMG]i?B)\b|\b(percent|(milli)?seconds?|minutes?|hours?|days?|weeks?|dollars?|euros?|\w+bytes?|kg|km)\b/i;
const GIVES =
  /^[\s,]*(?:(?:should|must|will|now)\s+)?(?:is|be|returns?|gives?|yields?|equals?|becomes?|produces?|prints?|evaluates to|resolves to|→|[-=]>|={1,3}|:)\s*/i;
const LITERAL_RESULT = /^(-?\d[\d.]*\d|-?\d|"[^"]*"|'[^']*'|true|false|null|none|nil)(?=\s*($|[.,;)]|and\b))/i;
const KEYWORD = /^(true|false|null|none|nil|undefined|nan)$/i;

/** Numbers that name or count something in the text, and are no value of the program. */
const NOT_A_VALUE = anyOf(
  [
    /https?:\S+|[#@]\w+|\b[\w-]*[a-z][-_]?\d[\w.-]*|\bv?\d+(\.\d+){2,}|\b\d+(st|nd|rd|th|-bit)\b|\b\d{4}-\d\d(-\d\d)?/,
    /\b(rfc|iso|pep|issue|pr|criterion|item|step|rule|task|version|node|python|go|java|base|section|http|status( code)?) ?\d[\d.]*/,
  ],
  'gi',
);

/** Whether a call's arguments are all written out, as opposed to the names of a signature. */
function hasLiteralArguments(tokens: readonly string[]): boolean {
  const isKey = (at: number) => /^[:=(.{]$/.test(tokens[at + 1] ?? '');
  const names = tokens.filter((token, at) => /^[a-z_$]/i.test(token) && !KEYWORD.test(token) && !isKey(at));
  const isSignature = tokens.some(
    (token, at) => token === ':' && /^(str|int|string|number)$/.test(tokens[at + 1] ?? ''),
  );
  return tokens.length > 0 && !isSignature && names.every((name) => /^(int|string|float64|new|map)$/.test(name));
}

/** `following` is the text after the span, which may say what the call gives. */
function callIn(span: string, following: string): { demand: Demand; consumed: number } | undefined {
  const [, written = span, inside] = /^(.*\))\s*(?:={2,3}|[-=]>|→|\/\/|#)\s*(.+)$/s.exec(span) ?? [];
  const [, name, given] = /^(?:await |new )?(?:[\w$]+\.)*([\w$]+)\((.*)\)$/s.exec(written) ?? [];
  if (name === undefined || given === undefined || !hasLiteralArguments(tokensIn(given))) return undefined;
  const [link = ''] = GIVES.exec(following) ?? [];
  const rest = link ? following.slice(link.length) : '';
  const [after = '', quoted] = /^`([^`]+)`/.exec(rest) ?? LITERAL_RESULT.exec(rest) ?? [];
  const result = inside ?? quoted;
  // `f(a=1)` with no result may as well be a signature with its default.
  if (result === undefined && /^\w+\s*=/.test(given)) return undefined;
  const outputs = result === undefined ? [] : literalsOf(tokensIn(result));
  const spelled = result === undefined ? `\`${written}\`` : `\`${written}\` is \`${result}\``;
  const demand = { is: 'call', spelled, name, inputs: literalsOf(tokensIn(given)), outputs, result } as const;
  return { demand, consumed: inside === undefined && after ? link.length + after.length : 0 };
}

/** A template, a pattern or an expression stands for many values, and is none itself. */
const isTemplate = (span: string): boolean =>
  /<\w[^>]*>|\{\w*\}|\.\.\.|…|%[sdv]|\b([YMDHhms])\1+\b|\b[A-Z]\b|\w-\w\]|^\w-\w$|\w\s+[-+*/<>=!]+\s+\w/.test(span);

const SAYS_WHAT_IT_IS =
  /\b(is|be|are|returns?|gives?|becomes?|prints?|to|as|called|named|accepts?|calls?|exports?|sets?)\s+$/i;
const KIND =
  /\b(option|keyword|flag|method|function|field|property|attribute|key|command|status|mode|unit|event|header)s?\b/i;

/** `before` and `after` are the words on either side of the span. */
function demandsOfSpan(span: string, before: string, after: string): Demand[] {
  const spelled = `\`${span}\``;
  const values = (literals: Literal[]) => literals.map((value): Demand => ({ is: 'value', spelled, value }));
  const [, name] = /^(?:new |\.)?(?:[A-Za-z_$][\w$]*(?:\.|::|#))*([A-Za-z_$][\w$]*)(?:\(.*\).*)?$/s.exec(span) ?? [];
  if (KEYWORD.test(span) || pathIn(span, () => false)) return [];
  const isTold = SAYS_WHAT_IT_IS.test(before) || KIND.test(`${/\w+\s*$/.exec(before)} ${/^\s*\w+/.exec(after)}`);
  if (name !== undefined) return [{ is: 'name', spelled, name, mayBeLoose: /^[a-z]+$/.test(span) && !isTold }];
  if (isTemplate(span)) return [];
  if (/^(["'[{(]|-?\d[\d_.]*$)/.test(span)) return values(literalsOf(tokensIn(span)));
  // Of a command line, the flags are what a test must use. Its other words are the program's name and sample input.
  const flags = span.match(/(?<=^|\s)--?[a-z][\w-]*/gi);
  if (flags) return values(flags);
  const route = /^(?:[A-Z]+ )?(\/[\w/-]*\w)/.exec(span)?.[1];
  // What follows the colon of a message is filled in.
  const [, message] = /^([^:]{4,}): /.exec(span) ?? [];
  const isForm = /^[a-z_]+([=:,;@]+[a-z_]+)+$/i.test(span);
  return values([route ?? message ?? (/^\S+$|^[A-Z]/.test(span) && !isForm ? span : [])].flat());
}

function boundOf(number: string, text: string): Bound | undefined {
  const [before = '', after = ''] = text.split(number, 2);
  if (
    /^( \w+){0,2} or (more|over|above|higher|longer)/.test(after) ||
    /(at least|below|under|(less|fewer|shorter) than) \W?$/i.test(before)
  )
    return 'above';
  return /(?<!no )(over|above|(more|longer|greater) than) \W?$/i.test(before) ? 'below' : undefined;
}

/** What one clause spells in backticks, in quotes, and as numbers. */
export function spelledIn(clause: string): Demand[] {
  const demands: Demand[] = [];
  let [plain, rest] = ['', clause];
  for (let found = /`+([^`]+)`+/.exec(rest); found; found = /`+([^`]+)`+/.exec(rest)) {
    const span = (found[1] ?? '').trim();
    plain += `${rest.slice(0, found.index)} `;
    rest = rest.slice(found.index + found[0].length);
    const call = callIn(span, rest);
    rest = rest.slice(call?.consumed ?? 0);
    demands.push(...(call ? [call.demand] : demandsOfSpan(span, plain, rest)));
  }
  plain += rest;
  for (const [spelled, value = ''] of plain.matchAll(/["“]([^"”]+)["”]/g))
    if (!isTemplate(value)) demands.push({ is: 'value', spelled, value });
  const numbers = plain
    .replace(/["“][^"”]+["”]/g, '')
    .replace(NOT_A_VALUE, '')
    .match(/\d+(,\d{3})*(\.\d+)?/g);
  for (const spelled of numbers ?? []) {
    const value = Number(spelled.replaceAll(',', ''));
    // Code says "1" and "2" in too many ways, and for too many reasons.
    if (![0, 1, 2].includes(value))
      demands.push({ is: 'value', spelled, value, hasUnit: UNIT.test(plain), bound: boundOf(spelled, plain) });
  }
  return demands;
}

/** The functions whose signatures a text spells, such as `withTax(cents, rate)`, with their parameters. */
export function signaturesIn(text: string): Map<string, string[]> {
  const spans = [...text.matchAll(/`(?:[\w$]+\.)*([\w$]+)\(([^`]*)\)[^`]*`/g)];
  const signatures = spans.filter(([, , given = '']) => /^\s*([a-z_*.{]|$)/i.test(given) && !KEYWORD.test(given));
  return new Map(
    signatures.map(([, name = '', given = '']) => [
      name,
      given.split(',').flatMap((one) => /\w+/.exec(one)?.[0] ?? []),
    ]),
  );
}
