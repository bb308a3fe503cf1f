// Lays a patch on a tree that has moved on, file by file, so that one conflict doesn't cost the rest.

import { applyPatch, storeBlob, withEntries } from './edit-trees.ts';
import type { Git } from './git.ts';
import { mergeTexts } from './merge.ts';
import { readBlobBytes } from './trees.ts';

/** The part of a patch that changes each file. */
export async function patchesByPath(git: Git, patch: Buffer): Promise<Map<string, Buffer>> {
  const parts = new Map<string, Buffer>();
  if (patch.length === 0) return parts;
  const rows = (await git.run(['apply', '--numstat', '-z', '--whitespace=nowarn'], { input: patch })).split('\0');
  for (const [at, section] of patch
    .toString('latin1')
    .split(/(?<=\n)(?=diff --git )/)
    .entries()) {
    const path = (rows[at] ?? '').replace(/^\S+\t\S+\t/, '');
    // A file that changes its type has two sections.
    parts.set(path, Buffer.concat([parts.get(path) ?? Buffer.alloc(0), Buffer.from(section, 'latin1')]));
  }
  return parts;
}

export interface Replayed {
  tree: string;
  /** The files whose change was left out, since it conflicts. */
  conflicts: string[];
}

/** git refuses to add a file that is there, or to remove one that is not, though that leaves nothing to do. */
async function isAsAfter(git: Git, tree: string, path: string, part: Buffer): Promise<boolean> {
  const after = /^index \w+\.\.(\w+)/m.exec(part.toString('latin1'))?.[1];
  const blob = await git.idOf(`${tree}:${path}`);
  return blob === undefined ? /^0+$/.test(after ?? '') : blob === after;
}

export async function replayPatch(
  git: Git,
  base: string,
  patch: Buffer,
  keep: (path: string) => boolean = () => true,
): Promise<Replayed> {
  const parts = [...(await patchesByPath(git, patch))].filter(([path]) => keep(path));
  const whole = await applyPatch(git, base, Buffer.concat(parts.map(([, part]) => part)));
  if (whole !== undefined) return { tree: whole, conflicts: [] };
  const replayed: Replayed = { tree: base, conflicts: [] };
  for (const [path, part] of parts) {
    const tree = await applyPatch(git, replayed.tree, part);
    if (tree !== undefined) replayed.tree = tree;
    else if (!(await isAsAfter(git, base, path, part))) replayed.conflicts.push(path);
  }
  return replayed;
}

/**
 * Settles one file's conflict by keeping the lines of both sides, which is right where each side added tests at the same
 * place. The caller must measure the result. Returns the tree, or undefined if the file is not text on all three sides.
 */
export async function keepBothSides(git: Git, tree: string, path: string, part: Buffer): Promise<string | undefined> {
  const [, before, after, mode] = /^index (\w+)\.\.(\w+) (100\d+)$/m.exec(part.toString('latin1')) ?? [];
  if (mode === undefined) return undefined;
  const names = [`${tree}:${path}`, `${before}`, `${after}`];
  const blobs = await readBlobBytes(git, names);
  const sides = names.flatMap((name) => blobs.get(name)?.bytes ?? []);
  // Without --diff3, the closing lines that two added tests share would be kept only once.
  const merged = sides.length === names.length ? await mergeTexts(git, ['--union', '--diff3'], sides) : undefined;
  if (merged === undefined) return undefined;
  return withEntries(git, tree, [{ mode, blob: await storeBlob(git, Buffer.from(merged, 'latin1')), path }]);
}
