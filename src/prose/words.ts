import { stemmer } from 'stemmer';

/** Words that code and prose use for one thing. The first of each row stands for the rest. */
const SYNONYMS = [
  'argument arg args argv',
  'parameter param',
  'option opt',
  'configure config configuration cfg conf',
  'attribute attr',
  'context ctx',
  'request req',
  'response res resp',
  'error err exception',
  'command cmd',
  'message msg',
  'directory dir folder',
  'environment env',
  'variable var',
  'function func fn',
  'string str',
  'integer int',
  'boolean bool',
  'number num',
  'dictionary dict',
  'iterator iter',
  'initialize init initialise',
  'authenticate auth',
  'maximum max cap ceiling clamp',
  'minimum min',
  'length len',
  'index idx indices',
  'multiple multi',
  'asynchronous async',
  'synchronous sync',
  'regex regexp',
  'color colour',
  'application app',
  'database db',
  'temporary temp tmp',
  'paginate page pagination',
  'exponential exponent',
  'child children',
];

const stem = (word: string): string =>
  stemmer(
    word.replace(/is(e|ed|es|ing|ation|er)$/, (end) => (word.length > end.length + 4 ? `iz${end.slice(2)}` : end)),
  );

const CANONICAL = new Map(
  SYNONYMS.flatMap((row) => row.split(' ').map((word, _, [first = '']) => [stem(word), stem(first)])),
);
const stems = new Map<string, string>();

export function stemOf(word: string): string {
  let known = stems.get(word);
  if (known === undefined) {
    const plain = stem(word);
    known = CANONICAL.get(plain) ?? plain;
    if (stems.size < 200_000) stems.set(word, known);
  }
  return known;
}

/** The words of prose, or of a name in any case convention. */
export const wordsIn = (text: string): string[] =>
  (text.match(/\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+|\d+/gu) ?? []).map((word) =>
    word.toLowerCase(),
  );

/** The stems of a text's words, and of each two run together, so that `back_off` meets "backoff". */
export function stemsIn(text: string): string[] {
  const words = wordsIn(text);
  const joined = /\s/.test(text) ? [] : words.slice(1).map((word, at) => `${words[at]}${word}`);
  return [...words, ...joined].map(stemOf);
}

/** A name in a form that is the same in every case convention. */
export const plainName = (name: string): string => name.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();

/** The names that a text is or holds, each in its plain form. */
export const plainNamesIn = (text: string): string[] => text.split(/[^\w$-]+/).map(plainName);

// Beside its stems, a file's index has its whole names and those that it defines as stubs, each under a mark.
export const nameMark = (name: string): string => `=${plainName(name)}`;
export const hollowMark = (name: string): string => `!${plainName(name)}`;
