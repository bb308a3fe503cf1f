import { nameMark, namesIn, stemOf, wordsIn } from '../core/prose/words.ts';
import { Stop } from '../core/stop.ts';
import type { Git } from '../git/git.ts';
import type { Snapshot } from '../git/snapshot.ts';
import type { Ask } from './ask/ask.ts';
import { untraceable } from './claims.ts';
import { type Declaration, idOf } from './declarations/declaration.ts';
import { collect, type Given } from './declarations/sources.ts';
import type { FactCache } from './facts/cache.ts';
import type { Corpus } from './facts/corpus.ts';
import { gather } from './facts/gather.ts';
import { historyOf, linkCommit } from './links/commits.ts';
import type { Link } from './links/evidence.ts';
import { askIn, knownOf, link } from './links/link.ts';

export interface Judged {
  declaration: Declaration;
  ask: Ask;
  link: Link;
  /** Why its absence from the code's words says nothing. */
  doubt?: string;
}

export interface Scanner {
  git: Git;
  cache: FactCache;
  given: readonly Given[];
  /** The commits that the ledger says pawl landed. */
  proven: ReadonlySet<string>;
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
function withContradictions(all: readonly Judged[]): Judged[] {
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

/** Every promise of a snapshot, and what its code and the history up to `revision` say of each. */
export async function scan(
  { git, cache, given, proven }: Scanner,
  snapshot: Snapshot,
  revision: string,
): Promise<{ corpus: Corpus; judged: Judged[] } | Stop> {
  const declared = await collect(snapshot, given);
  if (declared instanceof Stop) return declared;
  const [corpus, history] = await Promise.all([gather(snapshot, cache, declared.length > 0), historyOf(git, revision)]);
  corpus.index(declared.flatMap(({ text }) => [...wordsIn(text).map(stemOf), ...namesIn(text).map(nameMark)]));
  const known = knownOf(corpus);

  const asked = declared.map((one) => {
    const ask = askIn(corpus, known, one);
    const lent = [...ask.paths, ...ask.names.map(({ text }) => text)].filter(
      (part) => !one.text.includes(part.replace(/.*\//, '')),
    );
    return { ask, declaration: one.goal ? one : { ...one, id: idOf(one.text, lent) } };
  });
  const written = new Set(asked.flatMap(({ declaration: { goal, id } }) => (goal ? [] : id)));
  const judged: Judged[] = [];
  for (const { declaration, ask } of asked.filter(({ declaration: { goal, id } }) => !(goal && written.has(id)))) {
    const found = await link(corpus, known, ask, declaration);
    const committed =
      found.lacks === 'nothing' ? undefined : await linkCommit(git, corpus, history, declaration.id, ask, proven);
    judged.push({ declaration, ask, link: committed ?? found, doubt: untraceable(corpus, declaration, ask) });
  }
  return { corpus, judged: withContradictions(judged) };
}
