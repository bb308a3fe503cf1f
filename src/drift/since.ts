import { Stop } from '../core/stop.ts';
import { mergeBase } from '../git/history.ts';
import { commitSnapshot } from '../git/snapshot.ts';
import { pathsBetween } from '../git/trees.ts';
import type { Drift } from '../outputs/drift.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { isOwnSource } from './facts/gather.ts';
import { historyOf, likeness } from './links/commits.ts';
import { type ScannedPromise, type Scanner, scan } from './scan.ts';
import { verdictOf } from './verdict.ts';

/** Keeps the promises that `base` didn't already have open, and finds the commits since that answer to none. */
export async function since(
  scanner: Scanner,
  ref: string,
  judged: readonly ScannedPromise[],
): Promise<{ added: ScannedPromise[]; undeclared: Drift['undeclared'] } | Stop> {
  const { git } = scanner;
  const named = await git.commitOf(ref);
  const base = named && (await mergeBase(git, named, 'HEAD'));
  if (!base)
    return new Stop(
      'input',
      `"${ref}" is no commit that this branch shares history with.`,
      'Give --since a branch, tag or commit, and fetch it if need be.',
    );
  const then = await scan(scanner, await commitSnapshot(git, base), base);
  if (then instanceof Stop) return then;
  const before = new Map(then.judged.map((one) => [one.declaration.id, verdictOf(one).status]));
  const added = judged.filter((one) => before.get(one.declaration.id) !== verdictOf(one).status);
  const closed = new Set(
    added.flatMap(({ link }) => [...link.evidence, ...(link.elsewhere ?? [])]).map(({ file }) => file),
  );
  const all = [...judged, ...then.judged];

  const undeclared: Drift['undeclared'] = [];
  for (const commit of await historyOf(git, `${base}..HEAD`)) {
    const changed = await pathsBetween(git, `${commit.id}^`, commit.id);
    const files = changed.filter((path) => isOwnSource(path) && !isTestPath(path));
    const declared =
      scanner.landings.some((landing) => landing.commit === commit.id) ||
      all.some(({ declaration, ask }) => declaration.id === commit.task || likeness(commit, ask) >= 0.5);
    if (files.length > 0 && !declared && !files.every((file) => closed.has(file)))
      undeclared.push({ commit: commit.id, subject: commit.subject, files });
  }
  return { added, undeclared };
}
