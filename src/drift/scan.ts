import { Stop } from '../core/stop.ts';
import { head } from '../core/text.ts';
import type { Git } from '../git/git.ts';
import type { Snapshot } from '../git/snapshot.ts';
import { collapseSpaces } from '../planning/imported/task-text.ts';
import type { Ask } from '../prose/ask/ask.ts';
import { nameMark, plainNamesIn, stemOf, wordsIn } from '../prose/words.ts';
import { absenceOf } from './absence.ts';
import { type Declaration, idOf } from './declarations/declaration.ts';
import { collect, type Given } from './declarations/sources.ts';
import type { FactCache } from './facts/cache.ts';
import type { Corpus } from './facts/corpus.ts';
import { gather } from './facts/gather.ts';
import type { LandedTask } from './landings.ts';
import { historyOf, linkCommit } from './links/commits.ts';
import type { Link } from './links/evidence.ts';
import { askIn, knownOf, link } from './links/link.ts';
import { linkBySpelledNames } from './links/spelled.ts';

export interface ScannedPromise {
  declaration: Declaration;
  ask: Ask;
  link: Link;
  /** The evidence that it is not kept, where there is more than that its words were not found. */
  absence?: string;
  /** Where pawl has landed a task for it. */
  landing?: LandedTask;
  /** The tests that `--prove` has shown to fail: their files, and their stored patch. */
  red?: { files: string[]; patch: string };
}

export interface Scanner {
  git: Git;
  cache: FactCache;
  given: readonly Given[];
  landings: readonly LandedTask[];
}

const subjectOf = ({ names, words, paths }: Ask): string => {
  const named = names.map(({ text, of }) => `${of ?? ''}.${text}`);
  return [
    ...(names.some(({ wanted }) => wanted)
      ? named
      : [...named, ...words.filter(({ kind }) => !kind).map(({ stem }) => stem)]
    ).sort(),
    ...paths.slice(0, 1),
  ].join(' ');
};

/** Two open promises, to add a thing and to remove it, can't both be kept. Only a person can say which stands. */
function withContradictions(all: readonly ScannedPromise[]): ScannedPromise[] {
  const pending = all.filter(({ declaration }) => !declaration.ticked);
  const having = (acts: string[]) =>
    new Map(pending.filter(({ ask }) => acts.includes(ask.act)).map((one) => [subjectOf(one.ask), one]));
  const [adding, removing] = [having(['add', 'create']), having(['remove'])];
  return all.map((one) => {
    const opposed = {
      add: removing,
      create: removing,
      remove: adding,
      rename: undefined,
      test: undefined,
      unclear: undefined,
    }[one.ask.act];
    const other = one.declaration.ticked ? undefined : opposed?.get(subjectOf(one.ask))?.declaration;
    const [, added, removed] =
      /\badd\b[^`]*(`[^`]+`).*\b(?:remove|delete|drop)\b[^`]*(`[^`]+`)\W*$/i.exec(one.declaration.text) ?? [];
    const reason = other
      ? `It contradicts ${other.source}:${other.line}: "${other.text}".`
      : added && added === removed && 'It contradicts itself.';
    return reason ? { ...one, link: { lacks: 'clarity', reason, evidence: [], near: [] } } : one;
  });
}

/** The tasks of pawl's own goals that were made from each written promise: by `drift --goal`, or by `plan import`. */
function tasksMadeFrom(all: readonly Declaration[]): Map<Declaration, Declaration[]> {
  const byIdOrTitle = new Map<string, Declaration[]>();
  for (const task of all.filter(({ goal }) => goal !== undefined))
    for (const key of [task.id, task.text]) byIdOrTitle.set(key, [...(byIdOrTitle.get(key) ?? []), task]);
  const keysOf = ({ id, text, item }: Declaration) => [id, head(collapseSpaces(item?.title ?? text), 200)];
  const written = all.filter(({ goal }) => goal === undefined);
  return new Map(written.map((one) => [one, keysOf(one).flatMap((key) => byIdOrTitle.get(key) ?? [])]));
}

/** A promise's id is a hash of its words, so it is known in any goal. A task's is known only in its own. */
function landingFinder(landings: readonly LandedTask[]): (declaration: Declaration) => LandedTask | [] {
  const byKey = new Map(
    landings.flatMap((one) => [`${one.goal} ${one.task}`, ` ${one.task}`].map((key) => [key, one])),
  );
  return ({ goal = '', id }) => byKey.get(`${goal} ${id}`) ?? [];
}

/** Every promise of a snapshot, and what its code and the history up to `revision` say of each. */
export async function scan(
  { git, cache, given, landings }: Scanner,
  snapshot: Snapshot,
  revision: string,
): Promise<{ corpus: Corpus; judged: ScannedPromise[] } | Stop> {
  const declared = await collect(snapshot, given);
  if (declared instanceof Stop) return declared;
  const [corpus, history] = await Promise.all([gather(snapshot, cache, declared.length > 0), historyOf(git, revision)]);
  corpus.index(declared.flatMap(({ text }) => [...wordsIn(text).map(stemOf), ...plainNamesIn(text).map(nameMark)]));
  const known = knownOf(corpus);

  const asked = declared.map((one) => {
    const ask = askIn(corpus, known, one);
    const lent = [...ask.paths, ...ask.names.map(({ text }) => text)].filter(
      (part) => !one.text.includes(part.replace(/.*\//, '')),
    );
    return { ask, declaration: one.goal ? one : { ...one, id: idOf(one.text, lent) } };
  });
  const all = asked.map(({ declaration }) => declaration);
  const tasks = tasksMadeFrom(all);
  const toldTwice = new Set([...tasks.values()].flat());
  const landingOf = landingFinder(landings);
  const judged: ScannedPromise[] = [];
  for (const { declaration, ask } of asked.filter((one) => !toldTwice.has(one.declaration))) {
    const [landing] = [declaration, ...(tasks.get(declaration) ?? [])].flatMap(landingOf);
    const byWords = await link(corpus, known, ask, declaration);
    const found =
      byWords.lacks === 'nothing'
        ? byWords
        : (linkBySpelledNames(corpus, known, ask, declaration) ??
          (await linkCommit(git, corpus, history, landing ?? { task: declaration.id }, ask)) ??
          byWords);
    const absence = declaration.ticked ? await absenceOf(corpus, known, ask, declaration, found) : undefined;
    judged.push({ declaration, ask, link: found, absence, landing });
  }
  return { corpus, judged: withContradictions(judged) };
}
