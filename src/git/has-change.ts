// Whether a branch has a change now, however it came there: by a merge, a rebase, a squash or a cherry-pick.
//
// Each edit of the change is looked for in the branch's file. Where later work has rewritten that place, the latest version
// of the file that is plainly with or without the edit decides. So a reverted change is missing, and a reworked one is not.
// No object is written to find out.

import type { Git } from './git.ts';
import { patchesByPath } from './replay.ts';
import type { StoredFile } from './trees.ts';
import { patchBetween, readBlobBytes } from './trees.ts';

const MOST_VERSIONS = 200;
/** A note that is deleted later, as a release deletes its changelog's fragments, doesn't undo the change that it came with. */
const NOTE = /\.(md|rst|txt)$/i;

/** Whether a version of a file has an edit, lacks it, or has been rewritten there so that it doesn't tell. */
type Edit = (version: StoredFile | undefined) => boolean | undefined;

/** One run of changed lines, with the `context` lines on either side of it. Bytes pass through as Latin-1. */
function editOfLines(lines: readonly string[], start: number, end: number): Edit {
  const sideIn = (text: string, sign: string, context: number) => {
    const [above, below] = [lines.slice(Math.max(0, start - context), start), lines.slice(end, end + context)];
    const own = lines.slice(start, end).filter((line) => line.startsWith(sign));
    const isOfSide = (line: string) => line.startsWith(' ') || line.startsWith(sign);
    const wanted = [...above, ...own, ...below].filter(isOfSide).map((line) => `${line.slice(1)}\n`);
    // A side with no line of its own is known only by what is next to each other, which may be the file's edge.
    const [first, last] = [above, below].map((side) => (own.length === 0 && side.length === 0 ? '\0' : ''));
    return text.includes(`${first}\n${wanted.join('')}${last}`);
  };
  return (version) => {
    if (!version) return undefined;
    const text = `\0\n${version.bytes.toString('latin1').replace(/(?<=[^\n])$/, '\n')}\0`;
    for (const context of [3, 1]) {
      const [isWith, isWithout] = [sideIn(text, '+', context), sideIn(text, '-', context)];
      if (isWith !== isWithout) return isWith;
    }
    return undefined;
  };
}

/** The edits in one file's part of a patch. A file that is byte for byte as before, or as after, answers for all of them. */
function editsIn(part: string): Edit[] {
  const [, before = '', after = ''] = /^index (\w+)\.\.(\w+)/m.exec(part) ?? [];
  const isBlob = (version: StoredFile | undefined, id: string) => (version ? version.id === id : /^0+$/.test(id));
  const ofWhole: Edit = (version) => (isBlob(version, after) ? true : isBlob(version, before) ? false : undefined);
  if (/^0+$/.test(after)) return [(version) => version === undefined];
  const ofLines = part
    .split(/(?<=\n)@@ [^\n]*\n/)
    .slice(1)
    .flatMap((hunk) => {
      const lines = hunk.split('\n').filter((line) => /^[-+ ]/.test(line));
      const signs = lines.map((line) => line[0]).join('');
      return [...signs.matchAll(/[-+]+/g)].map(({ 0: run, index }) => editOfLines(lines, index, index + run.length));
    });
  return ofLines.length > 0 ? ofLines.map((edit) => (version) => ofWhole(version) ?? edit(version)) : [ofWhole];
}

/** A file's versions in some commits, the newest first. Its absence counts as one, unless it was only renamed. */
async function versionsOf(git: Git, path: string, commits: readonly string[]): Promise<(StoredFile | undefined)[]> {
  const listed = await git.run(['rev-list', `--max-count=${MOST_VERSIONS}`, ...commits, '--', `:(literal)${path}`]);
  const changes = listed.split('\n').filter(Boolean);
  const blobs = await readBlobBytes(
    git,
    changes.map((commit) => `${commit}:${path}`),
  );
  const versions: (StoredFile | undefined)[] = [];
  for (const commit of changes) {
    const version = blobs.get(`${commit}:${path}`);
    const renames = version
      ? ''
      : await git.tryRun(['diff-tree', '-r', '-z', '-M', '--diff-filter=R', `${commit}^`, commit]);
    if (!renames?.includes(`\0${path}\0`)) versions.push(version);
  }
  return versions;
}

/** Whether `target` has what `patch` does. `mergedTip` is the change's last commit, where that is an ancestor of `target`. */
export async function hasPatch(git: Git, target: string, patch: Buffer, mergedTip?: string): Promise<boolean> {
  const parts = await patchesByPath(git, patch);
  const current = await readBlobBytes(
    git,
    [...parts.keys()].map((path) => `${target}:${path}`),
  );
  const history = mergedTip ? ['--ancestry-path', `${mergedTip}..${target}`] : ['--first-parent', target];
  let hasAny = false;
  for (const [path, bytes] of parts) {
    const [part, now] = [bytes.toString('latin1'), current.get(`${target}:${path}`)];
    const edits = editsIn(part);
    const isThere = edits.every((edit) => edit(now)) || (await hasEntry(git, target, path, part));
    const earlier = isThere ? [] : await versionsOf(git, path, history);
    const answersOf = (edit: Edit) => [...(now ? [now] : []), ...earlier].flatMap((version) => edit(version) ?? []);
    // A file that was deleted has lost every edit, whatever it had before.
    const isDeleted = !now && earlier.length > 0 && earlier[0] === undefined;
    if (isThere || (!isDeleted && edits.every((edit) => answersOf(edit)[0] ?? mergedTip !== undefined))) hasAny = true;
    else if (!NOTE.test(path) || now || !(mergedTip || edits.every((edit) => answersOf(edit).includes(true))))
      return false;
  }
  return hasAny || (parts.size === 0 && mergedTip !== undefined);
}

/** For a change that is to no blob: a file's mode, or a submodule's commit. */
async function hasEntry(git: Git, target: string, path: string, part: string): Promise<boolean> {
  const wanted = /^index /m.test(part) ? /^\+Subproject commit (\w+)$/m.exec(part) : /^new mode (\d+)$/m.exec(part);
  return wanted !== null && (await git.run(['ls-tree', target, '--', path])).split(/\s/).includes(wanted[1] ?? '');
}

/** Whether `target` has the change from `base` to `tip`. */
export async function hasChange(git: Git, target: string, base: string, tip: string): Promise<boolean> {
  if (target === tip) return true;
  if (!(await git.commitOf(tip))) return false;
  const [patch, isMerged] = await Promise.all([patchBetween(git, base, tip), git.isAncestor(tip, target)]);
  return hasPatch(git, target, patch, isMerged ? tip : undefined);
}
