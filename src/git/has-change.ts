// Whether a branch has a change now, however it came there: by a merge, a rebase, a squash or a cherry-pick.
//
// A file has the change if git's three-way merge of it would add nothing. Where later work has rewritten those lines, so that
// the merge conflicts, the latest version that is plainly with or without the change decides. So a reverted change is missing,
// and a reworked one is not. No object is written to find out.

import { applyPatch as applyToText } from 'diff';
import { DEFAULT_BRANCHES, refBehind, refsUnder } from './branches.ts';
import type { Git, StoredObject } from './git.ts';
import { mergeTexts } from './merge.ts';
import { patchesByPath } from './replay.ts';
import { patchBetween, readBlobBytes } from './trees.ts';

const MOST_VERSIONS = 50;
/** A note that is deleted later, as a release deletes its changelog's fragments, doesn't undo the change that it came with. */
const NOTE = /\.(md|rst|txt)$/i;

/** A file as one commit has it, or undefined where that has no such file. */
type Version = StoredObject | undefined;

/** One file's part of a patch. Bytes pass through as Latin-1. */
interface FileEdit {
  path: string;
  part: string;
}

const NO_BLOB = /^0+$/;
const textOf = (version: Version): string => version?.bytes.toString('latin1') ?? '';

/** Whether merging a change into a text would add nothing, or undefined if it conflicts and would add nothing else. */
async function mergesToItself(git: Git, own: string, before: string, after: string): Promise<boolean | undefined> {
  const sides = [own, before, after].map((text) => Buffer.from(text, 'latin1'));
  if ((await mergeTexts(git, ['--ours'], sides)) !== own) return false;
  return (await mergeTexts(git, [], sides)) === undefined ? undefined : true;
}

/** Whether a version has an edit, lacks it, or has been rewritten there so that it doesn't tell. */
async function hasEdit(git: Git, { part }: FileEdit, version: Version): Promise<boolean | undefined> {
  const [, before = '', after = ''] = /^index (\w+)\.\.(\w+)/m.exec(part) ?? [];
  if (!version || NO_BLOB.test(after)) return !version && NO_BLOB.test(after);
  if (version.id === after || version.id === before) return version.id === after;
  const blobs = await readBlobBytes(git, [before, after]);
  const isText = [version, ...blobs.values()].every(({ bytes }) => !bytes.includes(0));
  // The commit that the patch is of may be gone, and its file with it.
  const old = textOf(blobs.get(before));
  const changed =
    isText && (blobs.has(after) ? textOf(blobs.get(after)) : applyToText(old, part.slice(part.indexOf('\n@@ ') + 1)));
  return changed === false ? undefined : mergesToItself(git, textOf(version), old, changed);
}

/** Whether the step between two versions took out an edit's lines, and put in nothing but what the edit had replaced. */
function undoes({ part }: FileEdit, older: Version, newer: Version): boolean {
  const signed = (sign: string) =>
    part
      .slice(part.indexOf('\n@@ '))
      .split('\n')
      .flatMap((line) => (line.startsWith(sign) && /\w/.test(line) ? line.slice(1) : []));
  const [added, removed] = [signed('+'), signed('-')];
  const [was, is] = [new Set(textOf(older).split('\n')), new Set(textOf(newer).split('\n'))];
  const isGone = added.some((line) => was.has(line)) && !added.some((line) => is.has(line) && !removed.includes(line));
  return isGone && [...is].every((line) => was.has(line) || removed.includes(line));
}

async function wasRenamedIn(git: Git, commit: string, path: string): Promise<boolean> {
  const renames = await git.tryRun(['diff-tree', '-r', '-z', '-M', '--diff-filter=R', `${commit}^`, commit]);
  return renames?.includes(`\0${path}\0`) === true;
}

/** A file's versions in some commits, the newest first. Its absence counts as one, unless it was only renamed. */
async function versionsOf(git: Git, path: string, commits: readonly string[]): Promise<Version[]> {
  const listed = await git.run(['rev-list', `--max-count=${MOST_VERSIONS}`, ...commits, '--', `:(literal)${path}`]);
  const changes = listed.split('\n').filter(Boolean);
  const blobs = await readBlobBytes(
    git,
    changes.map((commit) => `${commit}:${path}`),
  );
  const versions: Version[] = [];
  for (const commit of changes) {
    const version = blobs.get(`${commit}:${path}`);
    if (version || !(await wasRenamedIn(git, commit, path))) versions.push(version);
  }
  return versions;
}

/** What the latest of a file's versions that tells says of an edit. */
async function lastWordOf(git: Git, edit: FileEdit, versions: readonly Version[]): Promise<boolean | undefined> {
  for (const [at, version] of versions.entries()) {
    const answer = await hasEdit(git, edit, version);
    if (answer !== undefined) return answer;
    if (at + 1 < versions.length && undoes(edit, versions[at + 1], version)) return false;
  }
  return undefined;
}

/** For a change that is to no blob: a file's mode, or a submodule's commit. */
async function hasEntry(git: Git, target: string, { path, part }: FileEdit): Promise<boolean | undefined> {
  const wanted = /^index /m.test(part) ? /^\+Subproject commit (\w+)$/m.exec(part) : /^new mode (\d+)$/m.exec(part);
  return wanted ? (await git.run(['ls-tree', target, '--', path])).split(/\s/).includes(wanted[1] ?? '') : undefined;
}

/** Where in a branch's history a change may have come in. */
export interface Arrival {
  /** A commit from before the change was made. */
  since?: string;
  /** The change's last commit, where that is an ancestor of the branch. */
  mergedTip?: string;
}

/** Whether `target` has what `patch` does. */
export async function hasPatch(
  git: Git,
  target: string,
  patch: Buffer,
  { since, mergedTip }: Arrival,
): Promise<boolean> {
  const parts = await patchesByPath(git, patch);
  const current = await readBlobBytes(
    git,
    [...parts.keys()].map((path) => `${target}:${path}`),
  );
  const history = mergedTip
    ? ['--ancestry-path', '--full-history', `${mergedTip}..${target}`]
    : ['--first-parent', target, ...(since ? [`^${since}`] : [])];
  let hasAny = parts.size === 0 && mergedTip !== undefined;
  for (const [path, bytes] of parts) {
    const [edit, now] = [{ path, part: bytes.toString('latin1') }, current.get(`${target}:${path}`)];
    const plain = (await hasEntry(git, target, edit)) ?? (await hasEdit(git, edit, now));
    // A file that is not there may have been renamed, so its history is asked too.
    const isPlain = plain === true || (plain === false && now !== undefined);
    const versions = isPlain ? [] : await versionsOf(git, path, history);
    if (mergedTip && !isPlain)
      versions.push((await readBlobBytes(git, [`${mergedTip}:${path}`])).get(`${mergedTip}:${path}`));
    if (isPlain ? plain : await lastWordOf(git, edit, versions)) hasAny = true;
    else if (now || !NOTE.test(path) || !(await lastWordOf(git, edit, versions.filter(Boolean)))) return false;
  }
  return hasAny;
}

/** Whether `target` has the change from `base` to `tip`. */
export async function hasChange(git: Git, target: string, base: string, tip: string): Promise<boolean> {
  if (target === tip) return true;
  if (!(await git.commitOf(tip))) return false;
  const [patch, isMerged] = await Promise.all([patchBetween(git, base, tip), git.isAncestor(tip, target)]);
  return hasPatch(git, target, patch, { since: base, mergedTip: isMerged ? tip : undefined });
}

/** Whether the change from `base` to `tip` is in a default branch or the current one. */
export async function isMerged(git: Git, base: string, tip: string): Promise<boolean> {
  const current = await refBehind(git, 'HEAD');
  const own = current && !current.startsWith('refs/heads/pawl/') ? [current] : [];
  const targets = new Set((await refsUnder(git, [...DEFAULT_BRANCHES, ...own])).values());
  targets.delete(base);
  for (const target of targets) if (await hasChange(git, target, base, tip)) return true;
  return false;
}
