// The one check that stands between a person's work and its loss. A sync moves the branch, and `pr` replaces the remote's,
// only if this finds nothing. It looks at the result alone, so it holds whatever a replay or an agent did on the way.

import { branchOf } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { decode, head, inert } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { patchesByPath } from '../../git/replay.ts';
import { isBinary, pathsBetween, readBlobBytes } from '../../git/trees.ts';
import type { Project } from '../../project/project.ts';
import { some } from '../../prose/phrases.ts';
import { type BranchHistory, hasHandWork, isAlreadyIn, isMerge, patchAsMade } from './history.ts';

const MOST_NAMED = 5;

/** A line of a person's that is missing, one that they had deleted and is back, or a binary file of theirs that has changed. */
export interface Loss {
  path: string;
  line?: number;
  text?: string;
}

/** Lines are compared without their indentation. Bytes pass through as Latin-1, in which `trim` would take part of a letter. */
const unindented = (line: string): string => line.replace(/^[ \t]+/, '').replace(/(?<![ \t\r])[ \t\r]+$/, '');

const linesOf = (bytes: Buffer = Buffer.alloc(0)): string[] => bytes.toString('latin1').split('\n').map(unindented);

function tally(lines: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** What the branch has, or lacks, that neither upstream nor the `explained` patches account for, and that `tip` has undone. */
async function unexplained(
  git: Git,
  { fork, head }: BranchHistory,
  onto: string,
  tip: string,
  explained: readonly Buffer[],
): Promise<Loss[]> {
  const differing = new Set(await pathsBetween(git, head, tip));
  const paths = (await pathsBetween(git, fork, head)).filter((path) => differing.has(path));
  if (paths.length === 0) return [];
  const commits = [fork, head, onto, tip];
  const blobs = await readBlobBytes(
    git,
    paths.flatMap((path) => commits.map((commit) => `${commit}:${path}`)),
  );
  const patches: Map<string, Buffer>[] = [];
  for (const patch of explained) patches.push(await patchesByPath(git, patch));

  return paths.flatMap((path): Loss[] => {
    const [old, own, upstream, now] = commits.map((commit) => blobs.get(`${commit}:${path}`));
    const parts = patches.map((patch) => patch.get(path)?.toString('latin1') ?? '').join('');
    if (own && isBinary(own.bytes)) return parts.includes(`..${own.id}`) ? [] : [{ path }];
    const signed = (sign: string) =>
      tally(parts.split('\n').flatMap((line) => (line.startsWith(sign) ? unindented(line.slice(1)) : [])));
    const [added, removed] = [signed('+'), signed('-')];
    const [atFork, atHead, atOnto, atTip] = [old, own, upstream, now].map((file) => tally(linesOf(file?.bytes)));
    const texts = new Set([...linesOf(own?.bytes), ...linesOf(old?.bytes)].filter((text) => text !== ''));
    return [...texts].flatMap((text) => {
      const times = (counts: Map<string, number> | undefined) => counts?.get(text) ?? 0;
      const byHand = times(atHead) - times(atFork) - times(added) + times(removed);
      // A copy of the same line that upstream has elsewhere in the file is not the person's.
      const isMissing = byHand > 0 && times(atTip) < Math.min(times(atHead), times(atOnto) + byHand);
      const isBack =
        byHand < 0 &&
        /\w/.test(text) &&
        times(atHead) === 0 &&
        times(atTip) > Math.max(0, times(atOnto) - times(atFork));
      if (!isMissing && !isBack) return [];
      const line = linesOf((isBack ? now : own)?.bytes).lastIndexOf(text) + 1;
      return {
        path,
        line,
        text: `${decode(Buffer.from(text, 'latin1'))}${isBack ? ' (deleted by hand, and back)' : ''}`,
      };
    });
  });
}

/** What a person put on the branch, and `tip` lacks. What `onto` has taken in is upstream's to change. */
export async function lossesOf(project: Project, history: BranchHistory, onto: string, tip: string): Promise<Loss[]> {
  const { git } = project;
  if (!hasHandWork(history)) return [];
  const explained: Buffer[] = [];
  for (const one of history.commits.filter((commit) => !isMerge(commit))) {
    const patch = await patchAsMade(project, one);
    if (one.landing || (await isAlreadyIn(git, onto, history.fork, patch))) explained.push(patch);
  }
  return unexplained(git, history, onto, tip, explained);
}

/** One indented line for each of the first few. */
export function describeLosses(losses: readonly Loss[]): string {
  const named = losses
    .slice(0, MOST_NAMED)
    .map(({ path, line, text }) => inert(text === undefined ? `  ${path}` : `  ${path}:${line}  ${head(text, 100)}`));
  return [...named, ...(losses.length > MOST_NAMED ? [`  and ${losses.length - MOST_NAMED} more`] : [])].join('\n');
}

export const handCommitConflict = (commit: string, paths: readonly string[]): string =>
  `${commit.slice(0, 7)} is no task's commit, and it conflicts with the new base in ${some(paths)}.`;

export const looseEditsConflict = (paths: readonly string[]): string =>
  `What was changed by hand, in a merge or in a task's commit, conflicts with the new base in ${some(paths)}.`;

/** Stops a sync over work that only the person can bring to the new base. A merge keeps all that a rebase could drop. */
export const needsAMerge = (goal: string, onto: string, why: string): Stop =>
  new Stop(
    'person',
    `${why}\n${branchOf(goal)} is as it was.`,
    `Settle it yourself: git switch ${branchOf(goal)} && git merge ${onto.slice(0, 12)}\nSwitch away from the branch, then: pawl sync ${goal}`,
  );
