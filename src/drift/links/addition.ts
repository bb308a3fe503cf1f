import type { Evidence } from '../../outputs/drift.ts';
import { isOneOf } from '../../patterns/choices.ts';
import { isTestPath } from '../../patterns/file-roles.ts';
import { matches } from '../../patterns/globs.ts';
import type { Ask } from '../../prose/ask/ask.ts';
import { some } from '../../prose/phrases.ts';
import { wordsIn } from '../../prose/words.ts';
import type { Corpus, Sighting } from '../facts/corpus.ts';
import { cite, type Link } from './evidence.ts';
import { hostsOf, inSource, placesOf, usesOf } from './names.ts';
import { type Overlap, overlapsOf, strengthOf, type Term, termsOf } from './overlap.ts';

/** Terms that no more units than this have were not met by chance. */
const FEW_UNITS = 6;
const ALL = 0.99;
/** In no more files than this, words seldom meet by chance. */
const SMALL = 12;

interface Search {
  corpus: Corpus;
  ask: Ask;
  terms: Term[];
  overlaps: Overlap[];
}

type Found = [Sighting, Evidence][];

const declares = ({ fact: [, kind] }: Sighting): boolean =>
  isOneOf(kind, ['symbol', 'parameter', 'flag', 'route', 'key']);

/** The declaration's own names are there. A name of one word must have more to it, since any code has many. */
function byName({ corpus, ask, overlaps }: Search, where: (file: string) => boolean, placed: boolean): Found {
  const found = ask.names
    .filter(({ wanted }) => wanted)
    .map((name): Found => {
      const { places, hosted } = placesOf(corpus, ask, name);
      const place = places.find(({ unit }) => where(unit.file));
      if (!place) return [];
      const isDefinedAsCalled = name.called === true && place.fact[1] === 'symbol';
      const telling = isDefinedAsCalled || hosted || placed || wordsIn(name.text).length > 1 || /^[-/]/.test(name.text);
      const rare = declares(place) && inSource(usesOf(corpus, name.text)).length <= FEW_UNITS;
      const explained =
        ask.words.some(({ kind }) => !kind) && overlaps.some(({ unit, loose }) => loose > ALL && !unit.test);
      // In "add `u128` conversions", the name only says which conversions.
      const modifies = ask.words.some(({ wanted, kind, phrase }) => wanted && !kind && phrase === name.phrase + 1);
      const tested = overlaps.some(({ wanted }) => wanted > ALL);
      const fresh = wordsIn(name.text).length > 1 && rare;
      return (modifies && !fresh && !placed ? tested && (telling || rare || explained) : telling || rare || explained)
        ? [[place, cite('symbol', place, ', which it names')]]
        : [];
    });
  return found.every((one) => one.length > 0) ? found.flat() : [];
}

/** One unit does what the declaration's words say, or a test that says so calls a unit that has part of it. */
function byOverlap({ corpus, ask, terms, overlaps }: Search, where: (file: string) => boolean, placed: boolean): Found {
  const hosts = hostsOf(corpus, ask);
  const source = overlaps.filter(({ unit }) => !unit.test && where(unit.file));
  const wanted = terms.filter((term) => term.wanted);
  if (wanted.length === 0) return [];
  const rare = wanted.some(
    ({ text }) => overlaps.filter(({ found, unit }) => !unit.test && found.includes(text)).length <= FEW_UNITS,
  );
  const reached = ({ unit }: Overlap) => hosts.length === 0 || hosts.some((reach) => reach(unit));
  const inFiles = new Set(
    [...source, ...overlaps.filter(({ unit }) => unit.test && matches(ask.paths, unit.file))].flatMap(
      ({ found }) => found,
    ),
  );
  const whole = wanted.filter(({ text }) => inFiles.has(text)).length >= wanted.length * 0.75;

  const does = (one: Overlap): boolean => {
    if (one.fact[1] === 'operation' || (one.fact[1] === 'string' && !placed && one.fact[0].split(' ').length > 6))
      return false;
    if (placed)
      return (
        whole &&
        one.wanted >= 0.3 &&
        (reached(one) || (one.wanted > ALL && wanted.length > 1)) &&
        (one.fact[1] !== 'string' || one.tight > ALL || wanted.length === 1)
      );
    if (one.tight > ALL && terms.filter(({ weight }) => weight > 0.35).length >= (declares(one) ? 2 : 3)) return true;
    // The more code there is, the more of the rest of the declaration must be there too.
    const small = corpus.files.length <= SMALL;
    const enough = small ? strengthOf(one) > 0.6 || wanted.length > 1 : one.loose > 0.85;
    return rare && one.wanted > ALL && declares(one) && enough && (reached(one) || (wanted.length > 1 && small));
  };
  const shown = ({ unit }: Overlap) =>
    overlaps.some(
      (test) =>
        test.unit.test &&
        test.fact[1] === 'test' &&
        test.tight > ALL &&
        terms.length >= 2 &&
        (placed || corpus.files.length > SMALL || test.unit.facts.some(([text]) => text === unit.name)),
    );
  // In much code and no named file, a few words meet by chance, above all where the promise is about what is there already.
  const mayBeChance =
    !placed && corpus.files.length > SMALL && (ask.changes || wanted.every(({ whole: isName }) => isName));
  const best = (mayBeChance ? undefined : source.find(does)) ?? source.find((one) => one.wanted >= 0.5 && shown(one));
  return best
    ? [[best, cite('overlap', best, `, where the code has ${some(best.found.map((word) => `"${word}"`))}`)]]
    : [];
}

/** A test that runs, and that uses what was found or says what was asked. */
function testOf({ corpus, ask, overlaps }: Search, found: Found): Evidence | undefined {
  const named = ask.paths.filter(isTestPath);
  const counts = ({ unit }: Sighting) =>
    unit.test && unit.name !== '' && (named.length === 0 || matches(named, unit.file));
  const fresh = found.flatMap(([{ fact }]) => usesOf(corpus, fact[0])).filter(counts);
  const saying = overlaps.filter(counts).filter(({ wanted }) => wanted >= (found.length > 0 ? 0.3 : ALL));
  // With no code found, a few words among a test's variables may be chance.
  const isTelling = ({ loose, found: terms }: Overlap) =>
    found.length > 0 || named.length > 0 || (loose > ALL && terms.length > 1);
  const test = saying.filter(isTelling).find(({ fact }) => fact[1] === 'test') ?? fresh[0] ?? saying.find(isTelling);
  return test && cite('test', test);
}

/** Judges a promise of something new, or of a test. */
export function linkAddition(corpus: Corpus, ask: Ask, declared: string): Link {
  const terms = termsOf(corpus, ask);
  const targets = ask.paths.filter((path) => !isTestPath(path));
  const first = corpus.files.filter(({ path }) => matches(ask.paths, path)).map(({ path }) => path);
  const search = { corpus, ask, terms, overlaps: overlapsOf(corpus, terms, declared, first.slice(0, 30)) };
  const near = search.overlaps.filter((one) => !one.unit.test && strengthOf(one) >= 0.2).slice(0, 8);
  const open = (lacks: Link['lacks'], reason: string): Link => ({ lacks, reason, evidence: [], near });
  const inTests = ask.paths.filter(isTestPath).join(', ');
  const untested = `No test that runs${inTests && ` in ${inTests}`} covers it.`;

  if (ask.act === 'test' || (inTests && targets.length === 0 && !/\b(cover|and test)/i.test(declared))) {
    const test = testOf(search, []);
    return test ? { ...open('nothing', 'A test covers it.'), evidence: [test] } : open('test', untested);
  }
  const find = ask.direct ? byName : byOverlap;
  const found = find(search, (file) => targets.length === 0 || matches(targets, file), targets.length > 0);
  if (found.length === 0) {
    const elsewhere = targets.length > 0 ? find(search, () => true, false).map(([, evidence]) => evidence) : [];
    const sought = some(
      terms.filter(({ wanted }) => wanted).map(({ text, whole }) => (whole ? `\`${text}\`` : `"${text}"`)),
    );
    const place = targets.join(', ') || ask.names.find(({ wanted }) => !wanted)?.text;
    const reason = `No working code${place ? ` in ${place}` : ''} has ${sought || 'it'}${terms.length > 1 ? ' as described' : ''}.`;
    return {
      ...open('work', reason),
      tested: testOf(search, []) !== undefined,
      elsewhere: elsewhere.length > 0 ? elsewhere : undefined,
    };
  }
  const test = testOf(search, found);
  const evidence = [...found.map(([, one]) => one), ...(test ? [test] : [])];
  const lacking = ask.tested && !test;
  return {
    lacks: lacking ? 'test' : 'nothing',
    reason: lacking ? `The code is there. ${untested}` : 'The code has it.',
    evidence,
    near: found.map(([sighting]) => sighting),
  };
}
