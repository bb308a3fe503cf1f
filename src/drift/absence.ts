// A ticked promise is called false only on evidence that something of it is not there. Words that fail to meet are none.

import { posix } from 'node:path';
import { remembered } from '../core/remembered.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { matches } from '../patterns/globs.ts';
import type { Ask } from '../prose/ask/ask.ts';
import { withoutNoise } from '../prose/ask/clause.ts';
import type { Known } from '../prose/ask/terms.ts';
import { isDocument } from '../prose/mentions.ts';
import { tellingWordsIn } from '../prose/vocabulary.ts';
import { plainName, plainNamesIn, stemOf } from '../prose/words.ts';
import { grammarOf } from '../syntax/registry.ts';
import type { Declaration } from './declarations/declaration.ts';
import type { Corpus } from './facts/corpus.ts';
import { isOwn } from './facts/gather.ts';
import type { Link } from './links/evidence.ts';

const MOST_OTHER_FILES = 3000;
const MOST_OTHER_BYTES = 300_000;

/** Other tools' state, task files and lockfiles have names that the code need not. */
const BOOKKEEPING = /(^|\/)(\.(?!github\/)\w+\/.*|(\w+_)?prd\.json|tasks\.json)$|[.-]lock\b/;
/** An ignored file is not seen, and a bare name of data may be what the code writes. */
const MAY_BE_UNSEEN = /(^|\/)\.env|^[^/]*\.(json|xml|html|txt)$/;
/** A fix need leave no word behind, and may name what it did away with. */
const FIXES = /^\W*(bug ?)?fix/i;

/** The names in files that pawl can't parse, such as settings, styles and templates. Prose is left out, since it promises. */
const namesOutsideCode = remembered(async ({ snapshot }: Corpus): Promise<Set<string>> => {
  const isOther = (path: string) => isOwn(path) && !grammarOf(path) && !isDocument(path) && !BOOKKEEPING.test(path);
  const paths = snapshot.paths.filter((path) => isOther(path) && (snapshot.size(path) ?? 0) < MOST_OTHER_BYTES);
  const texts = await snapshot.read(paths.slice(0, MOST_OTHER_FILES));
  return new Set([...[...texts.values()].flatMap(plainNamesIn), ...snapshot.paths.flatMap(plainNamesIn)]);
});

const lastFixedPart = (route: string): string => route.split('/').findLast((part) => /^\w/.test(part)) ?? route;

/** The source files that paths stand for. A bare name may be that of several. */
const filesAt = ({ files }: Corpus, paths: readonly string[]): string[] =>
  files.map(({ path }) => path).filter((file) => paths.some((path) => `/${file}`.endsWith(`/${path}`)));

async function absentName(corpus: Corpus, ask: Ask): Promise<string | undefined> {
  const files = filesAt(
    corpus,
    ask.paths.filter((path) => !isTestPath(path)),
  );
  for (const name of ask.names.filter(({ wanted }) => wanted)) {
    const sought = name.text.startsWith('/') ? lastFixedPart(name.text) : name.text;
    const sightings = corpus.sightings(sought);
    if (corpus.isHollow(sought) && !/^[A-Z]/.test(sought)) return `\`${name.text}\` is only a stub.`;
    // "TTSSynthesis" may be short for `TTSSynthesisRequest`, and "FastAPI" for a package.
    const fits = (other: string) => (name.quoted ? other === plainName(sought) : other.includes(plainName(sought)));
    const isPartOfOne = !name.quoted && corpus.files.some(({ stems }) => fits(stems));
    if (sightings.length === 0 && !isPartOfOne && ![...(await namesOutsideCode(corpus))].some(fits))
      return `Nothing in the code is named \`${name.text}\`.`;
    if (!ask.direct || sightings.length === 0) continue;
    if (files.length > 0 && !sightings.some(({ unit }) => matches(files, unit.file)) && name.quoted)
      return `${files.join(', ')} has nothing named \`${name.text}\`.`;
    const host = ask.names.find(({ wanted, led }) => !wanted && led)?.text ?? name.of;
    const homes = new Set(host === undefined ? [] : corpus.sightings(host).map(({ unit }) => unit.file));
    if (homes.size > 0 && !sightings.some(({ unit }) => homes.has(unit.file)))
      return `No file that has \`${host}\` has \`${name.text}\`.`;
  }
  return undefined;
}

/** Whether the working code of these files has any word or name of the promise. "log" is in "logger". */
function hasAnythingOf(corpus: Corpus, said: string, files: readonly string[]): boolean {
  const sought = tellingWordsIn(withoutNoise(said).replace(/\S+\.\w+|\S+\/\S+/g, '')).map(stemOf);
  // Code is seldom in the script of a promise that is not in Latin letters.
  const usable = sought.filter((stem) => /^[a-z]{3}/.test(stem));
  const facts = files.flatMap((file) => corpus.unitsIn(file)).flatMap(({ hollow, facts: own }) => (hollow ? [] : own));
  const stems = new Set(facts.flatMap(([text]) => corpus.stemsOf(text)));
  return usable.length === 0 || [...stems].some((stem) => usable.some((word) => stem.startsWith(word.slice(0, 5))));
}

/** The evidence that a promise is not kept, in a sentence, if there is any. */
export async function absenceOf(
  corpus: Corpus,
  { exists }: Known,
  ask: Ask,
  { text, item, context }: Declaration,
  link: Link,
): Promise<string | undefined> {
  if (link.lacks === 'nothing' || link.lacks === 'clarity') return undefined;
  // What was to go and is still there, by its name or its path, is evidence enough.
  if (ask.act === 'remove' || ask.act === 'rename')
    return ask.names.some(({ wanted }) => wanted) || link.near.length === 0 ? link.reason : undefined;

  // A task file's headings name what a whole phase is about, which no one task need make.
  const spelled = ask.paths.filter((path) => !item || text.includes(posix.basename(path)));
  const isThere = (path: string) =>
    exists(path) || corpus.snapshot.paths.some((one) => `/${one}/`.includes(`/${path}/`));
  // Git keeps no empty folder, so only a file counts.
  const missing = spelled.filter((path) => !isThere(path) && /[^/]\.\w+$/.test(path) && !MAY_BE_UNSEEN.test(path));
  const hasAlternative = /\bor\b/.test(text) && spelled.some(isThere);
  if (missing.length > 0 && !hasAlternative) return `There is no ${missing.join(', ')}.`;

  if ([item?.title ?? text, context.at(-1) ?? ''].some((said) => FIXES.test(said))) return undefined;

  const name = item?.kind === 'tests' || ask.act === 'test' ? undefined : await absentName(corpus, ask);
  if (name) return name;
  const files = filesAt(
    corpus,
    spelled.filter((path) => isTestPath(path) === (link.lacks === 'test')),
  );
  if (files.length > 0 && !/\bempty\b/i.test(text) && !hasAnythingOf(corpus, item?.title ?? text, files))
    return `${files.join(', ')} has nothing of it.`;
  const documents = spelled.filter((path) => exists(path) && !grammarOf(path));
  // Only a promise to add to a document says what words it will have.
  const adds = /^\W*(add|document|describe|mention|explain|set|list)\b/i.test(item?.title ?? text);
  return adds && documents.length > 0 && documents.length === spelled.length
    ? absentFromDocuments(corpus, ask, documents)
    : undefined;
}

async function absentFromDocuments(
  { snapshot }: Corpus,
  { names, words }: Ask,
  paths: readonly string[],
): Promise<string | undefined> {
  const texts = await snapshot.read(paths.filter((path) => (snapshot.size(path) ?? Infinity) < MOST_OTHER_BYTES));
  const all = plainName([...texts.values()].join(' '));
  const quoted = names.find(
    ({ wanted, quoted: isQuoted, text }) => wanted && isQuoted && !all.includes(plainName(text)),
  );
  const sought = [
    ...names.map(({ text }) => plainName(text)),
    ...words.flatMap(({ kind, stem }) => (kind || !/^[a-z]{3}/.test(stem) ? [] : stem)),
  ];
  if (texts.size === 0) return undefined;
  if (quoted) return `${paths.join(', ')} has nothing named \`${quoted.text}\`.`;
  return sought.length > 0 && !sought.some((one) => all.includes(one))
    ? `${paths.join(', ')} has nothing of it.`
    : undefined;
}
