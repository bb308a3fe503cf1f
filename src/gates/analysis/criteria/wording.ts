// What a criterion asks for, as far as its words tell: the calls, names and values that it spells, and the cases that it names.
import { anyOf } from '../../../core/patterns.ts';
import { pathIn } from '../../../core/prose/paths.ts';
import { INPUT_KINDS, type InputKind } from './input-kinds.ts';
import { type Literal, literalsOf, tokensIn } from './literals.ts';
import { OPERATIONS, type Operation } from './operations.ts';

export type Demand =
  /** A call with its result, such as `withTax(999, 7)` is `1069`. */
  | { is: 'call'; spelled: string; name: string; inputs: Literal[]; outputs: Literal[]; result?: string }
  | { is: 'name'; spelled: string; name: string }
  | { is: 'value'; spelled: string; value: Literal; isDefault?: true; hasUnit?: boolean }
  | { is: 'error'; name?: string }
  /** What happens when an argument is left out. */
  | { is: 'default' }
  | { is: 'input'; kind: InputKind }
  | { is: 'operation'; kind: Operation };

export interface Wording {
  /**
   * `behaviour` says what the code does, so a test can show it. `absence` says what it doesn't do, or no longer does, which
   * gutted code doesn't do either. `quality` is beyond a test. `unclear` is anything else, such as a title.
   */
  kind: 'behaviour' | 'absence' | 'quality' | 'unclear';
  demands: Demand[];
  /** What it spells only as an illustration. It helps to find the criterion's tests, and no test has to use it. */
  hints: Demand[];
}

const QUALITY = anyOf(
  [
    /\b(tidy|readable|maintainable|idiomatic|elegant|well[- ](named|structured|organi[sz]ed|commented|tested|documented))\b/,
    /\b(code|module|implementation|function|naming|names|api) (is|are|stays?|remains?|should be) (\w+ )?(clean|simple|clear|small|short|easy)/,
    /\b(document(s|ed|ation)|docstrings?|jsdoc|readme|changelog|doc comments?|type (hints|annotations))\b/,
    /\b(follows?|match(es)?|keeps? to) (the )?([\w']+ ){0,2}(style|conventions?)\b/,
    /\b(no|without|any) (new |extra |external |third-party )+(dependenc|packages?|librar)|standard library only/,
    /\b(performan(t|ce)|efficient(ly)?|fast enough|O\(\w|linear time|looks? (good|right)|feels?|user-friendly|internally)\b/,
    /\b(is|are|be|stays?|reads?|looks?) (\w+ )?(clear|clean|simple|easy|helpful|friendly|nice|fast|quick|pure|consistent|(thread-)?safe|secure|robust|concise|obvious|well)\b/,
    /\blives? in\b|\b(is|are) (defined|located|implemented|placed|written|named)\b|\b(comments?|reviewers?|newcomers?|readers?) (can|explains?|says?)\b/,
    /\b(lint(er|s)?|type-?check\w*|(all|existing|unit) tests)\b|^\W*(add|update|fix|write)\w* (\w+ )?tests?\b/,
  ],
  'i',
);
const UNCHANGED =
  /\b(still|as before|as (it|they) (did|does|do)|as (today|now)|continues? to|keeps? working|existing \w+|backwards?[- ]compatible)\b/i;
const NEGATED = /\b(not|never|no longer|without|instead of|rather than|nothing|neither)\b|n't\b/i;
const REMOVED = /\b(remov\w+|delet\w+|drop\w*|renam\w+|replac\w+|deprecat\w+|was|were|used to|previously|currently)\b/i;
const ILLUSTRATION = /\b(e\.g\.?|such as|like|for (example|instance)|say)\b/i;

/** A statement of what happens: a verb in the third person up front, a condition, a must, or a passive. */
const BEHAVIOUR = anyOf(
  [
    /^\W*(it |also |always |only )?(?!this\b|tests\b|docs\b|\w+ss\b|\w+us\b|fixes\b|closes\b|resolves\b|refs\b)[a-z]+s\b/,
    /^\W*(given|when|if|for|with|on|scenario|doesn't|never)\b|\b(must|should|shall)\b/,
    /\b(is|are|gets?|becomes?|counts? as|comes?|gives?|yields?|returns?|prints?|throws?|raises?|exits?|ha(s|ve)|costs?)\b/,
    /\b(ignores|keeps|uses|accepts|rejects|stays|counts|takes|makes|treats|matches|skips|wins|goes|starts|ends|includes|contains)\b/,
    /^\W*(an?|the|each|every|any|all)\b.*\b[a-z]+s\b/,
    /^\W*`[^`]+` [a-z]+s\b/,
  ],
  'i',
);

const THROWS = anyOf(
  [
    /\b(throws?|thrown)\b(?! away)|\bpanics?\b|\brejects? with\b|\berrors? out\b/,
    /\braises? (when|if|for|on|unless)\b|\b(returns?|gives?|is|are|yields?|with) an? ([\w`-]+ ){0,2}error\b|\breturns? the error\b/,
  ],
  'i',
);
/** A price can be raised too. */
const RAISES = /\braise[sd]?\b/i;
const UNIT =
  /[%$€£]|\d ?(ms|[smhdk]|[KMG]i?B)\b|\b(percent|(milli)?seconds?|minutes?|hours?|days?|weeks?|dollars?|euros?|\w+bytes?|kg|km)\b/i;
const LEFT_OUT = anyOf(
  [
    /\bdefaults? (to|is)\b|\bby default\b|\b(is|are) (optional|omitted|left out)\b|\b(when|if) omitted\b/,
    /\b(when|if) (none|no [\w` ]{1,24}?) (is|are|was) (given|passed|provided|supplied|specified)\b/,
    /\b(is|are)(n't| not) (given|passed|provided|supplied|specified)\b/,
  ],
  'i',
);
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

function demandsOfSpan(span: string): Demand[] {
  const spelled = `\`${span}\``;
  const values = (literals: Literal[]) => literals.map((value): Demand => ({ is: 'value', spelled, value }));
  const [, name] = /^(?:new |\.)?(?:[A-Za-z_$][\w$]*(?:\.|::|#))*([A-Za-z_$][\w$]*)(?:\(.*\).*)?$/s.exec(span) ?? [];
  if (KEYWORD.test(span) || pathIn(span, () => false)) return [];
  if (name !== undefined) return [{ is: 'name', spelled, name }];
  if (isTemplate(span)) return [];
  if (/^(["'[{(]|-?\d[\d_.]*$)/.test(span)) return values(literalsOf(tokensIn(span)));
  // Of a command line, the flags are what a test must use. Its other words are the program's name and sample input.
  const flags = span.match(/(?<=^|\s)--?[a-z][\w-]*/gi);
  if (flags) return values(flags);
  const route = /^(?:[A-Z]+ )?(\/[\w/-]*\w)/.exec(span)?.[1];
  return values(route ? [route] : /^\S+$|^[A-Z].*|: /.test(span) ? [span] : []);
}

/** What one clause spells in backticks, in quotes, and as numbers. */
function spelledIn(clause: string): Demand[] {
  const demands: Demand[] = [];
  let [plain, rest] = ['', clause];
  for (let found = /`+([^`]+)`+/.exec(rest); found; found = /`+([^`]+)`+/.exec(rest)) {
    const span = (found[1] ?? '').trim();
    plain += `${rest.slice(0, found.index)} `;
    rest = rest.slice(found.index + found[0].length);
    const call = callIn(span, rest);
    rest = rest.slice(call?.consumed ?? 0);
    demands.push(...(call ? [call.demand] : demandsOfSpan(span)));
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
    if (![0, 1, 2].includes(value)) demands.push({ is: 'value', spelled, value, hasUnit: UNIT.test(plain) });
  }
  // Of several values, there is no telling which is the default.
  const isDefault = LEFT_OUT.test(clause) && demands.filter(({ is }) => is === 'value').length === 1;
  return demands.map((one) => (isDefault && one.is === 'value' ? { ...one, isDefault } : one));
}

/** Text with its code blanked out and its length kept, so that a word or a full stop in there sets nothing off. */
const masked = (text: string): string => text.replace(/`[^`]+`/g, (span) => `\`${'x'.repeat(span.length - 2)}\``);

function sentencesOf(text: string): string[] {
  const ends = [...masked(text).matchAll(/(?<!\be\.g|\bi\.e)[.;!?]\s+/g)].map(
    ({ index, 0: end }) => index + end.length,
  );
  return [0, ...ends].map((start, at) => text.slice(start, ends[at])).filter((sentence) => sentence.trim() !== '');
}

function casesNamedIn(sentence: string): Demand[] {
  const words = masked(sentence);
  const thrown = THROWS.exec(words) ?? (/error|exception/i.test(sentence) ? RAISES.exec(words) : null);
  const throws = thrown !== null && !NEGATED.test(words.slice(0, thrown.index).split(/,/).at(-1)?.slice(-22) ?? '');
  const name = /\b[A-Z]\w*(Error|Exception)\b|\bErr[A-Z]\w+/.exec(sentence)?.[0];
  return [
    ...(throws ? [{ is: 'error', name } as const] : []),
    ...(LEFT_OUT.test(words) ? [{ is: 'default' } as const] : []),
    ...INPUT_KINDS.filter(({ named }) => named.test(words)).map((kind) => ({ is: 'input', kind }) as const),
    ...OPERATIONS.filter(({ named }) => named.test(words) && !NEGATED.test(words)).map(
      (kind) => ({ is: 'operation', kind }) as const,
    ),
  ];
}

function readSentence(sentence: string): Wording {
  const words = masked(sentence);
  const all = spelledIn(sentence);
  const calls = all.filter(({ is }) => is === 'call');
  if (calls.length === 0 && QUALITY.test(words)) return { kind: 'quality', demands: [], hints: [] };
  if (UNCHANGED.test(words)) return { kind: 'absence', demands: [], hints: all };

  // What follows "such as" is only a sample, and what follows "not" or "instead of" must not be there.
  const cuts = [ILLUSTRATION, NEGATED].map((pattern) => pattern.exec(words)?.index ?? sentence.length);
  const leading = spelledIn(sentence.slice(0, Math.min(...cuts))).filter(({ is }) => is !== 'call');
  const firm = [...calls, ...(REMOVED.test(words) ? [] : leading)];
  const hints = all.filter((one) => !firm.some((other) => JSON.stringify(other) === JSON.stringify(one)));
  const cases = casesNamedIn(sentence);
  const isPositive = calls.length > 0 || cases.some(({ is }) => is === 'error');
  if (NEGATED.test(words) && !isPositive) {
    const demands = BEHAVIOUR.test(words) ? [...firm, ...cases.filter(({ is }) => is !== 'error')] : [];
    return { kind: 'absence', demands, hints };
  }
  if (BEHAVIOUR.test(words) || calls.length > 0) return { kind: 'behaviour', demands: [...firm, ...cases], hints };
  const isName = ({ is }: Demand) => is === 'name';
  const isOrder = /^\W*(throw|raise|return|reject|accept|use|treat|ignore|print|round|sort|cap|trim|keep|skip)\b/i;
  if (isOrder.test(words)) return { kind: 'behaviour', demands: [...firm, ...cases], hints };
  return { kind: 'unclear', demands: firm.filter(isName), hints: [...all, ...cases] };
}

export function wordingOf(text: string): Wording {
  const sentences = sentencesOf(text).map(readSentence);
  const kinds = ['behaviour', 'absence', 'unclear', 'quality'] as const;
  return {
    kind: kinds.find((kind) => sentences.some((one) => one.kind === kind)) ?? 'unclear',
    demands: sentences.flatMap(({ demands }) => demands),
    hints: sentences.flatMap(({ hints }) => hints),
  };
}

/** Whether a criterion is met once nothing goes wrong, as it is by code that does nothing. */
export const asksOnlyToBeTolerated = (text: string): boolean =>
  /\b(accepts?|accepted|allows?|allowed|handles?|tolerates?|works?|succeeds?|ignores?|ignored|is valid|no-op|leaves?)\b/i.test(
    text,
  ) && !/\b(returns?|gives?|prints?)\b/i.test(text);

/** Whether a criterion is met by any result of the right type or size. */
export const asksOnlyForAShape = (text: string): boolean =>
  asksOnlyToBeTolerated(text) ||
  /\b(an? (\w+ )?(number|string|integer|int|float|str)|positive|between|at (least|most)|within|range|non-empty|random|truthy|finite)\b/i.test(
    text,
  );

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
