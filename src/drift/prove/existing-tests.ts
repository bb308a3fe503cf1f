import { functionsIn, type ProductFunction } from '../../analysis/changed-functions.ts';
import type { Routine } from '../../syntax/outline.ts';
import { parse } from '../../syntax/parse.ts';
import type { Corpus, PlacedUnit, Sighting } from '../facts/corpus.ts';
import { usesOf } from '../links/names.ts';
import { overlapsOf, termsOf } from '../links/overlap.ts';
import type { ScannedPromise } from '../scan.ts';

// The tests that a repository already has for a promise, and the functions that would keep it.

const MOST_TESTS = 5;
const MOST_FUNCTION_FILES = 12;

/** A test that uses each name that the promise adds, or whose title says all that the promise does. */
export function existingTestsOf(corpus: Corpus, { ask, link, declaration }: ScannedPromise): PlacedUnit[] {
  const isTest = ({ test, facts }: PlacedUnit) => test === true && facts.some(([, kind]) => kind === 'test');
  const wanted = ask.names.filter((name) => name.wanted);
  const terms = termsOf(corpus, ask);
  const overlaps = overlapsOf(corpus, terms, declaration.text, []).filter(({ unit }) => isTest(unit));
  const usesAll = (unit: PlacedUnit) =>
    wanted.every(({ text }) =>
      usesOf(corpus, text).some((use) => use.unit.file === unit.file && use.unit.line === unit.line),
    );
  const isNamed = ask.direct && link.lacks === 'nothing';
  const found = overlaps.filter(({ unit, tight, fact }) =>
    isNamed ? usesAll(unit) : fact[1] === 'test' && tight > 0.99 && terms.filter((term) => term.wanted).length > 1,
  );
  return found.slice(0, MOST_TESTS).map(({ unit }) => unit);
}

async function functionsCalled(corpus: Corpus, names: readonly string[]): Promise<ProductFunction[]> {
  const defines = ({ unit, fact }: Sighting) => !unit.test && unit.name === fact[0];
  const files = [
    ...new Set(names.flatMap((name) => corpus.sightings(name).filter(defines)).map(({ unit }) => unit.file)),
  ];
  const found: ProductFunction[] = [];
  for (const [path, text] of await corpus.snapshot.read(files.slice(0, MOST_FUNCTION_FILES))) {
    const source = await parse(path, text);
    found.push(
      ...(source ? functionsIn(source) : []).filter(
        ({ name, owner = '' }) => names.includes(name) || names.includes(owner),
      ),
    );
  }
  return found;
}

/** The sets of functions to gut, the likeliest first: those that the promise names, that pawl found for it, and that its tests call. */
export async function suspectsOf(
  corpus: Corpus,
  { ask, link }: ScannedPromise,
  tests: readonly Routine[],
): Promise<ProductFunction[][]> {
  const named = await functionsCalled(
    corpus,
    ask.names.map(({ text }) => text),
  );
  const found = await functionsCalled(
    corpus,
    link.near
      .slice(0, 3)
      .map(({ unit }) => unit.name)
      .filter(Boolean),
  );
  const called = await functionsCalled(corpus, [
    ...new Set(tests.flatMap(({ calls }) => calls.map((call) => call.replace(/.*\W/, '')))),
  ]);
  const isWhatItAdds =
    ask.direct && named.some(({ name }) => ask.names.some(({ text, wanted }) => wanted && text === name));
  return (isWhatItAdds ? [named] : [named, found, called]).filter(({ length }) => length > 0);
}
