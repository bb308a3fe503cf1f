import { isOneOf } from '../../patterns/choices.ts';
import type { Ask } from '../../prose/ask/ask.ts';
import type { Name } from '../../prose/ask/names.ts';
import { plainName, stemOf, wordsIn } from '../../prose/words.ts';
import type { Corpus, PlacedUnit, Sighting } from '../facts/corpus.ts';

/** Whether a fact spells this name. Another case convention will do for a name of several words. */
function spells(name: string, { fact: [text, kind], unit }: Sighting): boolean {
  if (name.startsWith('/'))
    return (
      (kind !== 'name' && text.replace(/^[A-Z]+ /, '').endsWith(name.replace(/\/$/, ''))) || text === name.slice(1)
    );
  const tokens = text.split(/[^\w$-]+/);
  if (tokens.includes(name))
    return tokens.filter(Boolean).length === 1 || name.startsWith('-') || wordsIn(name).length > 1;
  // Some libraries take a flag's name without its dashes, or from a field.
  if (name.startsWith('--'))
    return text === name.slice(2)
      ? isOneOf(kind, ['string', 'key']) || (kind === 'symbol' && unit.file.endsWith('.rs'))
      : wordsIn(name).length > 1 && tokens.length === 1;
  if (name.startsWith('-')) return false;
  // A leading capital or underscore says that it is a type, or private: another thing.
  const capitalises = /\.(go|cs)$/.test(unit.file);
  const alike = text[0] === name[0] || (/^[a-z]/.test(name) && (/^[A-Z_]+$/.test(text) || capitalises));
  const hasSameWords = wordsIn(name).length > 1 && wordsIn(text).length > 1;
  return tokens.length === 1 && alike && (hasSameWords || (kind === 'symbol' && capitalises));
}

/** Where working code, or a test that runs, has a name. */
export function usesOf(corpus: Corpus, name: string): Sighting[] {
  if (corpus.isHollow(name)) return [];
  return corpus
    .sightings(name.startsWith('/') ? (name.split('/').findLast((part) => /^\w/.test(part)) ?? name) : name)
    .filter((one) => !one.unit.hollow && spells(name, one));
}

export const inSource = (sightings: readonly Sighting[]): Sighting[] => sightings.filter(({ unit }) => !unit.test);

type Reach = (unit: PlacedUnit) => 'part' | 'referred' | undefined;

const key = (name: string): string => stemOf(plainName(name));

/** Whether a unit is the named thing or a part of it. */
export function isPartOf({ name, owner, file }: PlacedUnit, whole: string): boolean {
  const module = file.replace(/(\/(index|__init__|mod))?\.\w+$/, '').replace(/.*\//, '');
  return [name, ...owner.split(' '), module].some((part) => key(part) === key(whole));
}

/**
 * A test of whether a unit is within reach of `host`: part of it, or a type or function that it refers to directly, where
 * its options may well be declared. Undefined if the repository defines nothing by that name.
 */
function reachOf(corpus: Corpus, host: string): Reach | undefined {
  const files = new Set(
    inSource(corpus.sightings(host))
      .filter(({ fact }) => fact[1] === 'symbol')
      .map(({ unit }) => unit.file),
  );
  const parts = [...files]
    .flatMap((file) => corpus.unitsIn(file))
    .filter((unit) => !unit.test && isPartOf({ ...unit, file: '' }, host));
  if (
    parts.length === 0 &&
    !corpus.files.some(({ path }) => isPartOf({ name: '', owner: '', file: path, line: 0, facts: [] }, host))
  )
    return undefined;
  const referred = new Set(parts.flatMap(({ facts }) => facts.map(([text]) => text)));
  return (unit) =>
    isPartOf(parts.length > 0 && /^[A-Z]/.test(host) ? { ...unit, file: '' } : unit, host)
      ? 'part'
      : referred.has(unit.name)
        ? 'referred'
        : undefined;
}

const CONSTRUCTOR = /^(__init__|constructor|__construct|initialize|new)$/;
const DEFINITIONS =
  /^(methods?|functions?|class(es)?|helpers?|util(s|ity|ities)?|interfaces?|types?|structs?|traits?|getters?|setters?|decorators?|macros?)$/;

/** The hosts of a declaration: what it names as the place, outright or in words that spell a definition. */
export function hostsOf(corpus: Corpus, { names, words }: Ask): Reach[] {
  const named = names
    .filter(({ wanted, led }) => !wanted && led)
    .slice(0, 1)
    .flatMap(({ text }) => reachOf(corpus, text) ?? []);
  if (named.length > 0) return named;
  const where = words.filter(({ wanted }) => !wanted);
  const [first] = where;
  const phrase = where.filter((word) => word.phrase === first?.phrase && word.led);
  // One plain word is a host only if just one thing has that name.
  const spelt = [phrase, phrase.filter(({ kind }) => !kind)].map((some) => some.map(({ text }) => text).join('_'));
  const isHost = (text: string) =>
    text !== '' &&
    (text.includes('_') ||
      inSource(corpus.sightings(text)).filter(({ unit, fact }) => unit.name === fact[0]).length === 1);
  return spelt.flatMap((text) => (isHost(text) && reachOf(corpus, text)) || []);
}

/** The places in the source that have a name just as the declaration has it: on its owner, in its host, of its kind. */
export function placesOf(
  corpus: Corpus,
  ask: Ask,
  { text, of, takes, called }: Name,
): { places: Sighting[]; hosted: boolean } {
  const all = inSource(usesOf(corpus, text)).filter(
    ({ fact }) => fact[1] !== 'import' || ask.words.some((word) => word.text === 'export'),
  );
  const defines = ({ unit, fact }: Sighting) =>
    unit.name === fact[0] || fact[1] === 'symbol' || (unit.name === '' && fact[1] === 'key');
  const isPackage = corpus.files.some(({ path }) => `/${path}`.includes(`/${of}/`));
  const owner = of === undefined || isPackage ? undefined : reachOf(corpus, of);
  const hosts = owner ? [owner] : hostsOf(corpus, ask);
  const mustDefine =
    (called && hosts.length > 0 && owner) ||
    (ask.words.some((word) => word.wanted && DEFINITIONS.test(word.text)) &&
      !ask.words.some((word) => /^(option|param|arg)/.test(word.text)));
  const derives = ({ unit }: Sighting) => unit.facts.some(([said]) => said === 'derive');
  const isTrait = /^[A-Z]/.test(text) && all.some(({ unit }) => unit.file.endsWith('.rs'));
  const kinded =
    mustDefine || isTrait || (called && all.some(defines)) ? all.filter((one) => defines(one) || derives(one)) : all;

  const mustBeTaken = ask.words.some((word) => word.wanted && /^(param|arg)/.test(word.text));
  const isTaken = ({ fact: [, kind] }: Sighting) => isOneOf(kind, ['parameter', 'key', 'flag', 'string']);

  const beside = ({ name, facts }: PlacedUnit) => name === '' && facts.some(([said]) => said === of);
  const declares = ({ fact }: Sighting) => fact[1] !== 'call' && fact[1] !== 'name';
  // What one method of a class takes or uses is not the class's own.
  const hostNames = [of, ...ask.names.map((name) => name.text)];
  const belongs = ({ unit, fact }: Sighting) =>
    (fact[1] !== 'call' || !owner) &&
    (defines({ unit, fact }) ||
      !hostNames.includes(unit.owner.split(' ').at(-1)) ||
      hostNames.includes(unit.name) ||
      CONSTRUCTOR.test(unit.name));
  const reached = (one: Sighting) =>
    hosts.some((reach) =>
      reach(one.unit) === 'part' ? belongs(one) : reach(one.unit) && declares(one) && one.unit.name !== one.fact[0],
    );
  const hosted = hosts.length === 0 ? kinded : kinded.filter((one) => reached(one) || beside(one.unit));
  const has = ({ facts }: PlacedUnit, name: string) =>
    facts.some(([said]) => said === name || said === name.replace(/^./, (first) => first.toUpperCase()));
  const taking = takes.filter((name) => name.length > 2);
  const taken = hosted
    .filter((one) => !mustBeTaken || isTaken(one))
    .filter(({ unit }) => taking.filter((name) => has(unit, name)).length * 2 >= taking.length);
  const places = taken.sort(
    (a, b) => Number(defines(b)) - Number(defines(a)) || Number(declares(b)) - Number(declares(a)),
  );
  return { places, hosted: hosts.length > 0 };
}
