// Kinds of input that a criterion names in plain words, and how a test that tries one looks. Each look is generous: a
// test that is wrongly thought to try its case costs less than honest work that is refused.
import { contentOfToken, isStringToken, numberOf } from './literals.ts';

/** What a test hands to the code and expects of it, without its title and its messages. */
interface Written {
  tokens: readonly string[];
  /** Tokens have no commas, and can't tell `1, -1` from `1 - 1`. This can. */
  text: string;
  /** The code of each side of each assertion. */
  operands: readonly string[];
}

export interface InputKind {
  /** Completes "No test tries …". */
  what: string;
  named: RegExp;
  isTriedBy(test: Written): boolean;
}

const hasText =
  (pattern: RegExp) =>
  ({ tokens }: Written): boolean =>
    tokens.some((token) => isStringToken(token) && (pattern.test(contentOfToken(token)) || /\\[ux]/.test(token)));

const hasCode = (pattern: RegExp, { tokens }: Written): boolean =>
  pattern.test(tokens.map((token) => (isStringToken(token) ? '"s"' : token)).join(' '));

/** A value that stands twice in one list or one string, or a call that is made twice. */
function repeatsAValue({ tokens }: Written): boolean {
  const hasRepeat = (items: readonly string[]) => new Set(items).size < items.length;
  const wordsOf = (token: string) => token.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const open: string[][] = [];
  for (const token of tokens) {
    if (/^[[{]$/.test(token)) open.push([]);
    else if (/^[\]}]$/.test(token)) {
      if (hasRepeat(open.pop() ?? [])) return true;
    } else if (isStringToken(token) && hasRepeat(wordsOf(token))) return true;
    // The outermost braces may be the test's own body, where a value is both given and expected.
    else
      for (const values of open.slice(tokens.at(-1) === '}' || tokens.at(-2) === '}' ? 1 : 0))
        values.push(...wordsOf(token));
  }
  return hasRepeat(tokens.join(' ').match(/\w+ \( [^()]+ \)/g) ?? []) || /\] \* \d|repeat|fill/i.test(tokens.join(' '));
}

function looksAtItsInput({ text, operands }: Written): boolean {
  const calls = [...text.matchAll(/(\w+)\((?=([^()]*))/g)].filter(
    ([, callee = '']) => !/assert|expect|equal|^(len|to[A-Z].*)$/i.test(callee),
  );
  const passed = calls.flatMap(([, , given = '']) => given.match(/\b[a-z]\w*/g) ?? []);
  const isExamined = (name: string) => {
    const asSubject = new RegExp(`(^|Equal\\w*\\(|len\\(|stringify\\(|Sprint\\()${name}\\b(?!\\()`);
    return operands.some((code) => asSubject.test(code));
  };
  return /freeze|MappingProxy/.test(text) || passed.some(isExamined);
}

export const INPUT_KINDS: readonly InputKind[] = [
  {
    what: 'a negative number',
    named: /(?<!non-|never |be |go |goes )\bnegative\b/i,
    isTriedBy: (test) =>
      /([(,[{:=<>*]|\b(return|in|of))\s*-\s*[\w.(]|NEGATIVE|MIN_|Min[A-Z]/.test(test.text) || hasText(/-\D?\d/)(test),
  },
  {
    what: 'zero',
    named: /(?<!non-|leading |trailing |below |than |from |with |above )\bzero\b(?!-| value| or more)/i,
    isTriedBy: (test) =>
      test.tokens.some((token) => numberOf(token) === 0) || hasText(/\b0/)(test) || hasCode(/\{ \}/, test),
  },
  {
    what: 'an empty value',
    named: /(?<!non-)\b(empty|blank)\b/i,
    isTriedBy: (test) =>
      hasText(/^\s*$|\n\s*\n|[,;|]\s*[,;|]|^[,;|\n]|[,;|=]$|\[\]|\{\}/)(test) ||
      hasCode(
        /\[ \](?! \w+ [{(]| \[| struct)|\{ \}|\( \( \) [,)]|[eE]mpty|\b([A-Z]\w*|(new|make|create)\w*|list|dict|set) \( \)/,
        test,
      ) ||
      /[(,{:]\s*(nil|None|null)\b/.test(test.text),
  },
  {
    what: 'a null value',
    named: /\b([Nn]ull|(?<=. )None|undefined)\b/,
    isTriedBy: ({ text }) => /null|none|nil|undefined|void|falsy|assert not|\(!/i.test(text),
  },
  {
    what: 'text with whitespace around it',
    named:
      /\b(trim(s|med)?|(leading|trailing|surrounding|outer|extra|repeated|runs of) (and \w+ )?(white ?space|spaces|blanks))\b/i,
    isTriedBy: hasText(/^\s|\s$|\s\s|\t|[,;:=|] | [,;:=|]/),
  },
  {
    what: 'text with a capital letter',
    named:
      /\b(case[- ](in)?sensitiv\w+|ignor\w+ (the |letter )?case|(regardless of|any|either) case|(lower|upper)[- ]?cas\w+)\b/i,
    isTriedBy: hasText(/\p{Lu}/u),
  },
  {
    what: 'text beyond ASCII',
    named: /\b(accent(s|ed)?|diacritics?|non-ascii|emojis?)\b/i,
    isTriedBy: hasText(/[^\0-\x7f]/),
  },
  {
    what: 'text with punctuation',
    named: /\b(punctuation|special characters)\b/i,
    isTriedBy: hasText(/[!?.,;:&@#%'"()/<>*$+]/),
  },
  {
    what: 'a fraction',
    named: /\b(fractional|non-integers?|not (an integer|a whole number))\b/i,
    isTriedBy: (test) => hasCode(/\d\.\d|\d \/ \d/, test) || hasText(/\d[./]\d/)(test),
  },
  {
    what: 'a repeated value',
    named: /\b(duplicate[sd]?|de-?duplicat\w+)\b/i,
    isTriedBy: repeatsAValue,
  },
  {
    what: 'an input that it looks at again afterwards',
    named:
      /(not|never|without|n't) (mutat|modif|chang|alter)\w* (the|its) (input|argument|original|given|caller)|\b(input|argument|original)( \w+)? (is|stays|remains) (left )?(not (mutated|modified|changed)|un(changed|modified|touched))/i,
    isTriedBy: looksAtItsInput,
  },
];
