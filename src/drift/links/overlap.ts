import type { Ask } from '../../prose/ask/ask.ts';
import { plainName, wordsIn } from '../../prose/words.ts';
import type { Fact } from '../../syntax/units.ts';
import type { Corpus, PlacedUnit } from '../facts/corpus.ts';

/** One thing that a declaration mentions: a word by its stem, or a name whole. */
export interface Term {
  text: string;
  stem: string;
  whole: boolean;
  wanted: boolean;
  weight: number;
  /** The files that could hold it. */
  files: readonly string[];
}

/** How much of a declaration one unit covers, each as a share of the terms' weight. */
export interface Overlap {
  unit: PlacedUnit;
  /** The one fact that says most. */
  fact: Fact;
  /** By that fact, with the names around it. */
  tight: number;
  /** By all of the unit. */
  loose: number;
  /** By all of the unit, of the terms that say what is wanted. */
  wanted: number;

  found: string[];
}

const MOST_FILES = 60;

/** A rare word says more than a common one, and what is wanted more than where. */
export function termsOf(corpus: Corpus, { names, words, direct }: Ask): Term[] {
  const worded = words.some(({ wanted, kind }) => wanted && !kind);
  const rarity = (files: readonly string[]) =>
    0.4 + Math.log((corpus.files.length + 10) / (files.length + 2)) / Math.log(corpus.files.length + 10);
  const whole = names.map(({ text, wanted }): Term => {
    const files = [...new Set(corpus.sightings(text).map(({ unit }) => unit.file))];
    return {
      text,
      stem: plainName(text),
      whole: true,
      wanted: wanted && (direct || !worded),
      files,
      weight: (0.3 + rarity(files)) * (direct && wanted ? 1.3 : 0.8),
    };
  });
  const stemmed = words.map(({ text, stem, wanted, kind }): Term => {
    const files = corpus.filesWith(stem);
    return {
      text,
      stem,
      whole: false,
      wanted: wanted && !kind,
      files,
      weight: rarity(files) * (kind ? 0.25 : wanted ? 1 : 0.6),
    };
  });
  return [...whole, ...stemmed].slice(0, 30);
}

function measure(corpus: Corpus, unit: PlacedUnit, terms: readonly Term[], declared: string): Overlap | undefined {
  // A name of one word is an everyday word in any other case.
  const spelt = (text: string, term: Term) =>
    corpus.namesOf(text).includes(term.stem) &&
    (text.includes(term.text) || wordsIn(term.text).length > 1 || unit.test);
  const bitsOf = (text: string): number => {
    const stems = corpus.stemsOf(text);
    return terms.reduce(
      (bits, term, at) => ((term.whole ? spelt(text, term) : stems.includes(term.stem)) ? bits | (1 << at) : bits),
      0,
    );
  };
  const share = (bits: number, among = (_: Term) => true) => {
    const total = terms.reduce((sum, term) => sum + (among(term) ? term.weight : 0), 0);
    return total === 0
      ? 1
      : terms.reduce((sum, term, at) => sum + (among(term) && bits & (1 << at) ? term.weight : 0), 0) / total;
  };
  const wantedBits = terms.reduce((bits, { wanted }, at) => (wanted ? bits | (1 << at) : bits), 0);
  // A file's name can say where something is, and never that it is there.
  const around = bitsOf(unit.name) | bitsOf(unit.owner) | (bitsOf(unit.file.replace(/.*\/|\.\w+$/g, '')) & ~wantedBits);
  let all = around;
  let best: { fact: Fact; bits: number; rank: number } | undefined;
  for (const fact of unit.facts) {
    const bits = fact[1] === 'import' ? 0 : bitsOf(fact[0]);
    if (bits === 0 || (!unit.test && plainName(fact[0]).includes(declared))) continue;
    if (fact[1] !== 'symbol' && wordsIn(fact[0]).length < 6 && corpus.isHollow(fact[0])) continue;
    all |= bits;
    const rank =
      fact[1] === 'operation' ? 0.001 : share(bits | around) + share(bits) / 10 + (fact[1] === 'symbol' ? 0.01 : 0);
    if (rank > (best?.rank ?? 0)) best = { fact, bits, rank };
  }
  if (!best) return undefined;
  return {
    unit,
    fact: best.fact,
    tight: share(best.bits | around),
    loose: share(all),
    wanted: share(all, ({ wanted }) => wanted),

    found: terms.filter((_, at) => all & (1 << at)).map(({ text }) => text),
  };
}

/** A long unit has many words by chance. */
export const strengthOf = ({ tight, loose, unit }: Overlap): number =>
  tight + (loose - tight) / (1 + unit.facts.length / 40);

/** The working units that overlap with the terms, strongest first. `declared` is the declaration's own text. */
export function overlapsOf(
  corpus: Corpus,
  terms: readonly Term[],
  declared: string,
  first: readonly string[],
): Overlap[] {
  const promise = new Map<string, number>(first.map((path) => [path, 100]));
  for (const { files, weight } of terms) for (const path of files) promise.set(path, (promise.get(path) ?? 0) + weight);
  const files = [...promise].sort((a, b) => b[1] - a[1]).slice(0, MOST_FILES);
  const own = wordsIn(declared).length > 3 ? plainName(declared) : '\0';
  return files
    .flatMap(([file]) => corpus.unitsIn(file))
    .flatMap((unit) => (unit.hollow ? [] : (measure(corpus, unit, terms, own) ?? [])))
    .sort((a, b) => strengthOf(b) - strengthOf(a));
}
