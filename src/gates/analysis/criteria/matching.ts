// Which tests are a criterion's own, where the tester has not said.
import type { Criterion } from '../../../core/plan/criteria.ts';
import { GRAMMAR, PREPOSITIONS } from '../../../core/prose/vocabulary.ts';
import { stemOf, wordsIn } from '../../../core/prose/words.ts';
import { meets } from './demands.ts';
import type { Demand } from './spellings.ts';
import type { TaskTest } from './task-tests.ts';
import type { Wording } from './wording.ts';

export interface ReadCriterion extends Criterion, Wording {
  /** The stems that no other criterion of the task has, nor its introduction. */
  ownWords: string[];
}

export interface Matching {
  /** By criterion. */
  tests: Map<string, TaskTest[]>;
  /** Criteria that share every case of their tests with others. */
  crowded: Set<string>;
  /** How many tests and rows are left that no criterion's words account for. */
  spare: number;
}

const FILLER =
  /^(test|tests|works?|returns?|gives?|given|uses?|used|gets?|function|values?|result|input|handles?|correct(ly)?|one|case|ok)$/;

/** Words that a criterion and the title of its test often have for one thing. The first of each row stands for the rest. */
const SYNONYMS = [
  'throw raise error reject refuse invalid fail panic bad',
  'default omit omitted missing fallback optional',
  'trim strip whitespace space pad',
  'sort order ascending descending alphabetical',
  'duplicate unique dedupe repeat twice',
  'cap limit maximum most exceed',
  'remove drop skip ignore discard exclude omits',
  'empty blank',
  'lowercase uppercase insensitive',
  'mutate modify unchanged untouched',
  'unknown unrecognised unsupported',
].map((row) => row.split(' ').map(stemOf));

export const stemsOf = (text: string): string[] =>
  wordsIn(text)
    .filter((word) => !GRAMMAR.has(word) && !PREPOSITIONS.has(word) && !FILLER.test(word))
    .map(stemOf)
    .map((stem) => SYNONYMS.find((row) => row.includes(stem))?.[0] ?? stem);

/** How much it says for a test that it meets a demand. Many tests have a zero, and few have one given call. */
const WEIGHTS: Record<Demand['is'], number> = {
  call: 6,
  error: 3,
  value: 2,
  name: 2,
  default: 2,
  input: 1,
  operation: 1,
};
const TITLE_WORD = 2;
/** A test with this score for one criterion is not left over for another. */
const SURE = 4;

function scoreOf(criterion: ReadCriterion, test: TaskTest, all: readonly TaskTest[], arities: Arities): number {
  const title = new Set(stemsOf(test.titles));
  const isTelling = (demand: Demand) =>
    demand.is === 'call' ||
    (all.length === 1 ? demand.is !== 'name' : !all.every((other) => meets(other, demand, arities)));
  const met = [...criterion.demands, ...criterion.hints].filter((one) => meets(test, one, arities) && isTelling(one));
  const weight = met.reduce((sum, { is }) => sum + WEIGHTS[is], 0);
  return weight + TITLE_WORD * criterion.ownWords.filter((word) => title.has(word)).length;
}

type Arities = ReadonlyMap<string, number>;

/** Gives each criterion the test that fits it best, and then lets criteria share a test that has cases enough. */
export function matchTests(criteria: readonly ReadCriterion[], tests: readonly TaskTest[], arities: Arities): Matching {
  const pairs = criteria
    .flatMap((criterion) =>
      tests.map((test) => ({ id: criterion.id, test, score: scoreOf(criterion, test, tests, arities) })),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const matched = new Map<string, TaskTest[]>();
  const crowded = new Set<string>();
  const sharers = (test: TaskTest) => [...matched.values()].filter(([own]) => own === test).length;
  const seats = (test: TaskTest) => Math.max(1, test.rows.length);
  for (const room of [seats, (test: TaskTest) => test.cases, () => Infinity]) {
    for (const { id, test } of pairs) {
      if (matched.has(id) || sharers(test) >= room(test)) continue;
      if (room(test) === Infinity) crowded.add(id);
      matched.set(id, [test]);
    }
  }

  const isSure = (test: TaskTest) => pairs.some((pair) => pair.test === test && pair.score >= SURE);
  const spareIn = (test: TaskTest) => Math.max(0, seats(test) - Math.max(sharers(test), isSure(test) ? 1 : 0));
  const spare = tests.reduce((sum, test) => sum + spareIn(test), 0);
  const leftovers = tests.filter((test) => sharers(test) === 0);
  const unmatched = criteria.filter(({ id }) => !matched.has(id));
  const unaccounted = tests.filter(
    (test) => spareIn(test) > 0 && !test.example && (seats(test) > 1 || !pairs.some((pair) => pair.test === test)),
  );
  const places = unaccounted.flatMap((test) => Array.from({ length: spareIn(test) }, () => test));
  for (const test of leftovers) matched.get(pairs.find((pair) => pair.test === test)?.id ?? '')?.push(test);
  // Tests are written in the order of their criteria, so those that are left pair off if there are enough.
  const needing = unmatched.length <= places.length ? unmatched : unmatched.filter(({ kind }) => kind === 'behaviour');
  const isClear =
    needing.length === places.length ||
    (places.length > needing.length && (needing.length === 1 || unaccounted.length === 1));
  for (const [at, { id }] of (isClear ? needing : []).entries())
    matched.set(id, needing.length === 1 ? unaccounted : places.slice(at, at + 1));
  return { tests: matched, crowded, spare: spare - (isClear ? needing.length : 0) };
}
