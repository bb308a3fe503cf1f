// Makes one tree of another, with no checkout.

import { join } from 'node:path';
import { inTemporaryDir } from '../process/files.ts';
import type { Git } from './git.ts';
import { entriesBetween, treeOf } from './trees.ts';

/** Runs `work` on an index of its own, which is empty at first. `dir` holds it, and any other file that is needed meanwhile. */
export function withScratchIndex<T>(git: Git, work: (indexed: Git, dir: string) => Promise<T>): Promise<T> {
  const settings = ['core.splitIndex=false', 'core.safecrlf=false'].flatMap((setting) => ['-c', setting]);
  return inTemporaryDir((dir) => work(git.with(settings, { GIT_INDEX_FILE: join(dir, 'index') }), dir));
}

/** The tree that `edit` makes of `base` in an index. */
export function editTree(git: Git, base: string, edit: (indexed: Git) => Promise<unknown>): Promise<string> {
  return withScratchIndex(git, async (indexed) => {
    await indexed.run(['read-tree', '--no-sparse-checkout', base]);
    await edit(indexed);
    return indexed.run(['write-tree']);
  });
}

/** The tree with these files in it. A mode of zeros takes one out. */
export function withEntries(
  git: Git,
  tree: string,
  entries: readonly { mode: string; blob: string; path: string }[],
): Promise<string> {
  const input = entries.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}\0`).join('');
  return editTree(git, tree, (indexed) => indexed.run(['update-index', '-z', '--replace', '--index-info'], { input }));
}

export const storeBlob = (git: Git, input: string | Buffer): Promise<string> =>
  git.run(['hash-object', '-w', '--no-filters', '--stdin'], { input });

/** The same for a file's bytes. It starts no process of its own. */
export const storeFile = async (git: Git, path: string): Promise<string> =>
  `${await git.ask(['hash-object', '-w', '--no-filters', '--stdin-paths'], `${path}\n`, '\n')}`.trim();

/** The tree that `patch` makes of `base`, merged where the two have moved apart, or undefined if they conflict. */
export async function applyPatch(git: Git, base: string, patch: Buffer): Promise<string | undefined> {
  if (patch.length === 0) return treeOf(git, base);
  return withScratchIndex(git, async (indexed) => {
    await indexed.run(['read-tree', '--no-sparse-checkout', base]);
    const applied = await indexed.tryRun(['apply', '--cached', '--3way', '--whitespace=nowarn'], { input: patch });
    return applied === undefined ? undefined : indexed.tryRun(['write-tree']);
  });
}

/** `base` with those of its differences from `tree` that `keep` accepts. */
export async function partOf(git: Git, base: string, tree: string, keep: (path: string) => boolean): Promise<string> {
  const all = await entriesBetween(git, base, tree);
  const kept = all.filter(({ path }) => keep(path));
  if (kept.length === 0 || kept.length === all.length) return treeOf(git, kept.length === 0 ? base : tree);
  return withEntries(
    git,
    base,
    kept.map(({ mode, after, path }) => ({ mode, blob: after, path })),
  );
}

/** The tree with new text files in it. */
export async function withFiles(git: Git, tree: string, files: ReadonlyMap<string, string>): Promise<string> {
  const entries = [];
  for (const [path, text] of files) entries.push({ mode: '100644', blob: await storeBlob(git, text), path });
  return withEntries(git, tree, entries);
}

/** The tree with one regular file's text changed. The text keeps its line ends and its byte order mark. */
export async function editInTree(
  git: Git,
  tree: string,
  path: string,
  edit: (text: string) => string,
): Promise<string> {
  const [, mode = '', blob = ''] = /^(100\d+) blob (\w+)/.exec(await git.run(['ls-tree', tree, '--', path])) ?? [];
  const text = `${(await git.objects([blob])).get(blob)?.bytes ?? ''}`;
  const edited = text && edit(text);
  return edited === text ? tree : withEntries(git, tree, [{ mode, blob: await storeBlob(git, edited), path }]);
}

export const treeOfOneFile = async (git: Git, name: string, content: Buffer): Promise<string> =>
  git.run(['mktree'], { input: `100644 blob ${await storeBlob(git, content)}\t${name}\n` });
