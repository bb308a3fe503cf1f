// What a criterion asks for, as far as its words tell.
import { anyOf } from '../../../core/patterns.ts';
import { INPUT_KINDS } from './input-kinds.ts';
import { OPERATIONS } from './operations.ts';
import type { Demand } from './spellings.ts';
import { spelledIn } from './spellings.ts';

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
/** How things were, or why they are changed, is no demand on how they will be. */
const HISTORY =
  /\b(previously|used to|formerly|before this|until now|currently|would (have )?\w+|was (caus|rais|throw|return|fail)\w+|(resulted|caused|raised|threw|panicked) (in )?an?\b(?! error is)|because)\b/i;
/** An item that says what its writer did, as those of a squashed commit do. */
const CHANGE_NOTE =
  /^\W*((feat|fix|chore|docs?|tests?|refactor|ci|build|perf|style|wip)(\(.*\))?!?:|(add|fix|updat|bump|remov|refactor|renam|mov|clean|revert|merg|address|appl[yi]|improv|chang|simplif[yi]|implement|mak|us|drop|revis|tweak|support)(e|ed|ing)?\b)/i;
const CONDITION = /\b(when|if|unless|where|for|with|that|which)\b[^,]*/gi;
const NEGATED = /\b(not|never|no longer|without|instead of|rather than|nothing|neither)\b|n't\b/i;
const REMOVED = /\b(remov\w+|delet\w+|drop\w*|renam\w+|replac\w+|deprecat\w+|was|were|used to|previously|currently)\b/i;
const ILLUSTRATION = /\b(such as|like|say)\b/i;
const SAMPLE = /\b(e\.g\.?|for (example|instance))\b/i;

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
const LEFT_OUT = anyOf(
  [
    /\bdefaults? (to|is)\b|\bby default\b|\b(is|are) (optional|omitted|left out)\b|\b(when|if) omitted\b/,
    /\b(when|if) (none|no [\w` ]{1,24}?) (is|are|was) (given|passed|provided|supplied|specified)\b/,
    /\b(is|are)(n't| not) (given|passed|provided|supplied|specified)\b/,
  ],
  'i',
);
/** Text with its code and quotations blanked out and its length kept, so that a word or a full stop in there sets nothing off. */
const masked = (text: string): string =>
  text.replace(/`[^`]+`|"[^"]+"/g, (span) => `\`${'x'.repeat(span.length - 2)}\``);

function sentencesOf(text: string): string[] {
  const ends = [...masked(text).matchAll(/(?<!\be\.g|\bi\.e)[.;!?]\s+/g)].map(
    ({ index, 0: end }) => index + end.length,
  );
  return [0, ...ends].map((start, at) => text.slice(start, ends[at])).filter((sentence) => sentence.trim() !== '');
}

function casesNamedIn(sentence: string): Demand[] {
  const words = masked(sentence);
  const thrown =
    THROWS.exec(words) ?? (/[eE]rror|[eE]xception|aises (an? )?`[A-Z]/.test(sentence) ? RAISES.exec(words) : null);
  const throws = thrown !== null && !NEGATED.test(words.slice(0, thrown.index).split(/,/).at(-1)?.slice(-22) ?? '');
  const name = /\b[A-Z]\w*(Error|Exception)\b|\bErr[A-Z]\w+/.exec(sentence)?.[0];
  return [
    ...(throws ? [{ is: 'error', name } as const] : []),
    ...(LEFT_OUT.test(words) ? [{ is: 'default' } as const] : []),
    ...INPUT_KINDS.filter(({ named }) =>
      named.test(sentence.replace(/`(?!(null|None|nil|undefined)`)[^`]*`|`(\w+)`/g, '$2')),
    ).map((kind) => ({ is: 'input', kind }) as const),
    ...OPERATIONS.filter(({ named }) => named.test(words) && !NEGATED.test(words)).map(
      (kind) => ({ is: 'operation', kind }) as const,
    ),
  ];
}

/** What follows "such as" is only one of many, and what follows "not" must not be there. A worked sample has a value on each side. */
function firmPartOf(sentence: string): string {
  const words = masked(sentence);
  const sample = SAMPLE.exec(words)?.index;
  const isWorked =
    sample !== undefined && spelledIn(sentence.slice(sample)).length > 1 && !/\bor\b/.test(words.slice(sample));
  const cuts = [ILLUSTRATION.exec(words)?.index, NEGATED.exec(words)?.index, isWorked ? undefined : sample];
  return REMOVED.test(words) ? '' : sentence.slice(0, Math.min(...cuts.map((at) => at ?? sentence.length)));
}

/** Of several values, there is no telling which is the default. */
function withDefault(demands: Demand[], words: string): Demand[] {
  const isDefault = LEFT_OUT.test(words) && demands.filter(({ is }) => is === 'value').length === 1;
  return demands.map((one) => (isDefault && one.is === 'value' ? { ...one, isDefault } : one));
}

const IS_AN_ORDER = /^\W*(throw|raise|return|reject|accept|treat|ignore|print|round|sort|cap|trim|keep|skip)\b/i;

function readSentence(sentence: string, isItem: boolean): Wording {
  const words = masked(sentence);
  const all = spelledIn(sentence);
  const calls = all.filter(({ is }) => is === 'call');
  if (calls.length === 0 && QUALITY.test(words)) return { kind: 'quality', demands: [], hints: [] };
  if (UNCHANGED.test(words) || HISTORY.test(words)) return { kind: 'absence', demands: [], hints: all };

  const spelled = [...calls, ...spelledIn(firmPartOf(sentence)).filter(({ is }) => is !== 'call')];
  const hints = all.filter((one) => !spelled.some((other) => JSON.stringify(other) === JSON.stringify(one)));
  const cases = casesNamedIn(sentence);
  const demands = [...withDefault(spelled, words), ...cases];
  const isStatement =
    calls.length > 0 ||
    IS_AN_ORDER.test(words) ||
    (isItem && cases.length > 0 && !/fix|test/i.test(words)) ||
    (!CHANGE_NOTE.test(words) && (isItem || BEHAVIOUR.test(words)));
  if (!isStatement)
    return { kind: 'unclear', demands: spelled.filter(({ is }) => is === 'name'), hints: [...all, ...cases] };
  // "Returns null when nothing was sold" says what happens. Only its condition is negative.
  const isPositive =
    calls.length > 0 || cases.some(({ is }) => is === 'error') || !NEGATED.test(words.replace(CONDITION, ''));
  return { kind: isPositive ? 'behaviour' : 'absence', demands, hints };
}

/** An item of a list was written to be a criterion, so it is taken for one unless it plainly is something else. */
export function wordingOf(text: string, isItem = false): Wording {
  const sentences = sentencesOf(text).map((sentence, at) => readSentence(sentence, isItem && at === 0));
  const kinds = ['behaviour', 'absence', 'unclear', 'quality'] as const;
  return {
    kind: kinds.find((kind) => sentences.some((one) => one.kind === kind)) ?? 'unclear',
    demands: sentences.flatMap(({ demands }) => demands),
    hints: sentences.flatMap(({ hints }) => hints),
  };
}

/** Whether a criterion could be about how many there are, so that a test of a length says enough. */
export const mayBeAboutSize = (text: string): boolean =>
  !/\b(returns?|gives?|lists?)\b/i.test(text) ||
  /\b(count|number of|how many|length|long|size|at most|up to|empty|only|no|nothing|remov|drop|filter|limit|duplicat|unique|each|every|all|random|characters|digits)/i.test(
    text,
  );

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
