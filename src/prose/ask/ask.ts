import { isTestPath } from '../../patterns/file-roles.ts';
import { anyOf, inOrder } from '../../patterns/regexp.ts';
import { mentionsIn } from '../mentions.ts';
import { EXTENSION, pathsIn } from '../paths.ts';
import { VAGUE } from '../vocabulary.ts';
import { stemOf, wordsIn } from '../words.ts';
import { HEDGE, mainClause, TEST_CLAUSE, withoutNoise } from './clause.ts';
import type { Name } from './names.ts';
import { type Act, type Known, Terms, type Word } from './terms.ts';

/** What a declaration asks for, as far as its words tell. */
export interface Ask {
  act: Act;
  paths: string[];
  tested: boolean;
  names: Name[];
  words: Word[];
  /** Its wanted names are the very things to be added, and not things that exist and are to gain something. */
  direct: boolean;
  /** It asks that something which is there should do more, so the words of that thing were there before. */
  changes: boolean;
  /** Why it is unclear. */
  doubt?: string;
}

const ADDS_TESTS = inOrder([
  /^((add|write|create|implement)(ed|s)?\s+)?(an?\s+|more\s+)?(\w+\s+)?/,
  /tests?(\s+cases?|\s+coverage)?/,
  /\s+(for|of|to|that|in|covering)\b/,
]);

/** The first that matches says what a clause does. Any other adds something. */
const ACTS: [Act, RegExp][] = [
  ['remove', /^((remove|delete|drop|get rid of|eliminate)d?s?|dropped)\b/i],
  ['rename', /^(rename|move)[ds]?\b.*\s(to|as|into|->|→)\s|^replace[ds]?\b.*\s(with|by)\s/i],
  ['test', anyOf([/^(test|cover)\s/, ADDS_TESTS], 'i')],
];

const CHANGES_WHAT_EXISTS =
  /^(allow|let|make|permit|update|change|improve|fix|use|handle|extend|ensure|rework|refactor)/i;
const STARTS_WITH_ANOTHER_VERB = /^(?!add|impl|intro|expos|support|creat|provid|new|export|writ|defin|buil)[a-z]+\s/i;
const CREATES_ONE_THING = /^create\s+(an?\s+|the\s+)?(new\s+|empty\s+)?(file\s+|module\s+)?\S+\s*$/i;

/** "Add a `strict` option" is direct. "Allow `parse` to be strict" and "Add a strict `parse`" are not. */
function isDirect(clause: string, { names, words }: Terms): boolean {
  const name = names.find(({ wanted }) => wanted);
  if (!name || CHANGES_WHAT_EXISTS.test(clause)) return false;
  if (STARTS_WITH_ANOTHER_VERB.test(clause) && !clause.startsWith(name.text) && words[0]?.phrase === 0) return false;
  // "Support `url_for` when there is no router" is about a case, and not about the name.
  if (name.isValue || /^(add )?support\b.*\b(when|without|if|as)\b/i.test(clause)) return false;
  const before = words.filter(({ phrase }) => phrase < name.phrase);
  // In "add support for passing a function to `extend`", the name is the place.
  if (name.led && before.length > 0) return false;
  const qualifiers = before.filter(({ kind }) => !kind).length;
  const saysItsKind = words.some(({ phrase, kind }) => kind && phrase <= name.phrase + 1);
  // In "add a way to set `level` correctly", the name is what something is done to.
  if (!saysItsKind && /\bto [a-z]+ (an? |the )?`*$/.test(clause.slice(0, clause.indexOf(name.text)))) return false;
  return qualifiers === 0 || (qualifiers <= 2 && saysItsKind);
}

/** What a clause asks that names a path and no capability, if that can be told. */
function askOfPathAlone(ask: Ask, clause: string, { wordsOfPaths }: Terms): Ask | undefined {
  if (ask.paths.length === 0 || !ask.words.every(({ kind }) => kind)) return undefined;
  if (ask.act !== 'add') return ask.act === 'test' ? { ...ask, words: wordsOfPaths } : ask;
  // "Add retries to src/retry.py" has no word left but the path's, and asks for more than a file.
  const wantsMore = wordsOfPaths.length > 0 && !/^(create|make)|\b(file|module)\b/i.test(clause);
  if (wantsMore) return { ...ask, words: wordsOfPaths };
  const wantsTheFile = /^(create|add|make|write|scaffold|new)/i.test(clause) && !/\b(to|in|better)\b/i.test(clause);
  return wantsTheFile ? { ...ask, act: 'create' } : undefined;
}

/** Reads one declaration. */
export function askOf(declared: string, known: Known): Ask {
  const text = withoutNoise(declared);
  const clause = mainClause(text);
  const { cited } = mentionsIn(text, known.exists);
  const paths = pathsIn(text, known.exists).filter((path) => !cited.includes(path));
  const act = ACTS.find(([, pattern]) => pattern.test(clause))?.[0] ?? 'add';
  const pathStems = new Set(paths.flatMap((path) => wordsIn(path.replace(EXTENSION, ''))).map(stemOf));
  const terms = new Terms(clause, act, pathStems, known);
  const { names, words } = terms;
  const tested = act === 'test' || TEST_CLAUSE.test(text) || paths.some(isTestPath);
  const ask: Ask = {
    act,
    paths,
    tested,
    names,
    words,
    direct: isDirect(clause, terms),
    changes: CHANGES_WHAT_EXISTS.test(clause) || /^(add(s|ed)? )?support/i.test(clause),
  };

  if (HEDGE.test(clause)) return { ...ask, act: 'unclear', doubt: 'It wonders, and does not decide.' };
  if (CREATES_ONE_THING.test(clause) && paths.length > 0) return { ...ask, act: 'create' };
  if (names.length > 0 || words.some((word) => !word.kind && !VAGUE.has(word.text))) return ask;
  const doubt = 'It names no capability, name or file that could be looked for.';
  return askOfPathAlone(ask, clause, terms) ?? { ...ask, act: 'unclear', doubt };
}
