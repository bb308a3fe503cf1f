import { head } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { latestCommits } from '../../git/history.ts';
import { changesBetween } from '../../git/trees.ts';
import { isTestPath } from '../../patterns/file-roles.ts';
import type { Ask } from '../../prose/ask/ask.ts';
import { stemOf, stemsIn, wordsIn } from '../../prose/words.ts';
import type { Unit } from '../../syntax/units.ts';
import type { Corpus, Sighting } from '../facts/corpus.ts';
import { readUnits } from '../facts/extract.ts';
import { isOwnSource } from '../facts/gather.ts';
import { cite, type Link } from './evidence.ts';

const MOST_COMMITS = 2000;

export interface Commit {
  id: string;
  subject: string;
  stems: Set<string>;
  /** The task that its trailer names. Anyone can write a trailer, so it only says where to look. */
  task: string;
}

export async function historyOf(git: Git, range: string): Promise<Commit[]> {
  const commits = (await git.commitOf('HEAD')) ? await latestCommits(git, range, MOST_COMMITS) : [];
  return commits
    .filter(({ parents }) => parents.length > 0)
    .map(({ commit: id, subject, task = '' }) => ({ id, subject, task, stems: new Set(wordsIn(subject).map(stemOf)) }));
}

const stemsOf = ({ names, words }: Ask, wantedOnly: boolean): string[] => [
  ...names.filter(({ wanted }) => wanted || !wantedOnly).flatMap(({ text }) => wordsIn(text).map(stemOf)),
  ...words.filter(({ wanted, kind }) => !kind && (wanted || !wantedOnly)).map(({ stem }) => stem),
];

/** The share of a declaration's words that a commit's subject has. */
export function likeness({ stems }: Commit, ask: Ask): number {
  const own = stemsOf(ask, false);
  return own.filter((stem) => stems.has(stem)).length / Math.max(1, own.length);
}

/** The working facts that a commit brought and that the code still has. */
async function broughtBy(git: Git, corpus: Corpus, { id }: Commit): Promise<Sighting[]> {
  const keysOf = (units: Unit[]) =>
    new Set(units.flatMap(({ name, hollow, facts }) => (hollow ? [] : facts.map(([text]) => `${name} ${text}`))));
  const brought: Sighting[] = [];
  for (const { path, before = '', after = '' } of (await changesBetween(git, `${id}^`, id, isOwnSource)).slice(0, 40)) {
    const [old, made] = [keysOf(await readUnits(path, before)), keysOf(await readUnits(path, after))];
    for (const unit of corpus.unitsIn(path).filter(({ hollow }) => !hollow)) {
      const fresh = unit.facts.filter(
        ([text, kind]) => kind !== 'import' && made.has(`${unit.name} ${text}`) && !old.has(`${unit.name} ${text}`),
      );
      brought.push(...fresh.filter(([text]) => !corpus.isHollow(text)).map((fact) => ({ unit, fact })));
    }
  }
  return brought;
}

/**
 * Closes a declaration by a commit that says the same and whose code is still there. That code must itself have one of
 * the wanted words, unless the ledger says that pawl proved the commit for this very declaration.
 */
export async function linkCommit(
  git: Git,
  corpus: Corpus,
  history: readonly Commit[],
  { task, commit: proven }: { task: string; commit?: string },
  ask: Ask,
): Promise<Link | undefined> {
  const wanted = stemsOf(ask, true);
  const alike = (commit: Commit) =>
    ask.act === 'add' &&
    !ask.direct &&
    wanted.length > 0 &&
    likeness(commit, ask) >= 0.8 &&
    wanted.every((stem) => commit.stems.has(stem)) &&
    !/^(revert|remove|drop|delete)/i.test(commit.subject);
  for (const commit of history.filter((one) => one.task === task || alike(one)).slice(0, 3)) {
    const brought = await broughtBy(git, corpus, commit);
    const trusted = commit.id === proven;
    const targets = ask.paths.filter((path) => !isTestPath(path));
    const worded = ({ fact }: Sighting) => stemsIn(fact[0]).some((stem) => wanted.includes(stem));
    const source = brought.filter(
      ({ unit }) => !unit.test && (trusted || targets.length === 0 || targets.includes(unit.file)),
    );
    const work = source.find(worded) ?? (trusted ? source[0] : undefined);
    const test =
      brought.find(({ unit, fact }) => unit.test && fact[1] === 'test') ?? brought.find(({ unit }) => unit.test);
    const shown = ask.act === 'test' ? trusted && test : work && (test || !ask.tested);
    if (!shown) continue;
    const from = `, from ${commit.id.slice(0, 7)} "${head(commit.subject, 60)}"${trusted ? ', which pawl proved' : ''}`;
    const evidence = [work, test].flatMap((one) => (one ? { ...cite('commit', one, from), commit: commit.id } : []));
    return { lacks: 'nothing', reason: 'A commit made it, and its code is still there.', evidence, near: [] };
  }
  return undefined;
}
