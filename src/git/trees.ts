import { rmSync } from 'node:fs';
import type { FileChange } from '../core/change.ts';
import { sha256 } from '../core/hash.ts';
import { decode } from '../core/text.ts';
import type { Git } from './git.ts';

const MAX_TEXT_BYTES = 16 << 20;

export interface StoredFile {
  id: string;
  bytes: Buffer;
}

export const isBinary = (bytes: Buffer): boolean => bytes.subarray(0, 8000).includes(0) && (bytes[0] ?? 0) < 0xfe;

/** The id and the bytes of each named blob (an id, or `tree:path`) that exists. */
export async function readBlobBytes(git: Git, names: readonly string[]): Promise<Map<string, StoredFile>> {
  const blobs = new Map<string, StoredFile>();
  const asked = [...new Set(names)].filter((name) => !name.includes('\n'));
  if (asked.length === 0) return blobs;
  const output = await git.bytes(['cat-file', '--batch'], { input: `${asked.join('\n')}\n` });
  let offset = 0;
  for (const name of asked) {
    const start = output.indexOf(10, offset) + 1;
    const [, id = '', type, size] =
      /^(\w+) (blob|tree|commit|tag) (\d+)\n$/.exec(output.toString('utf8', offset, start)) ?? [];
    const bytes = output.subarray(start, start + Number(size ?? 0));
    if (type === 'blob') blobs.set(name, { id, bytes });
    offset = size === undefined ? start : start + bytes.length + 1;
  }
  return blobs;
}

/** The text of each named blob that exists, is text and is within the size limit. */
export async function readBlobs(git: Git, names: readonly string[]): Promise<Map<string, string>> {
  const texts = [...(await readBlobBytes(git, names))].filter(
    ([, { bytes }]) => bytes.length <= MAX_TEXT_BYTES && !isBinary(bytes),
  );
  return new Map(texts.map(([name, { bytes }]) => [name, decode(bytes)]));
}

/** The text of those `paths` that `tree` has. */
export async function readFiles(git: Git, tree: string, paths: readonly string[]): Promise<Map<string, string>> {
  const texts = await readBlobs(
    git,
    paths.map((path) => `${tree}:${path}`),
  );
  return new Map([...texts].map(([name, text]) => [name.slice(tree.length + 1), text]));
}

export async function changesBetween(
  git: Git,
  base: string,
  head: string,
  keep: (path: string) => boolean = () => true,
): Promise<FileChange[]> {
  const fields = await git.list(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', base, head]);
  const rows = fields.flatMap((field, index) => {
    const path = fields[index + 1] ?? '';
    const [, mode, before = '', after = '', status] = field.split(' ');
    return index % 2 === 0 && keep(path) ? [{ path, mode, before, after, status }] : [];
  });
  const texts = await readBlobs(
    git,
    rows.flatMap(({ before, after }) => [before, after]),
  );
  return rows.map(({ path, mode, before, after, status }) => ({
    path,
    status: status === 'A' ? 'added' : status === 'D' ? 'removed' : 'modified',
    kind: mode === '120000' ? 'symlink' : mode === '160000' ? 'submodule' : 'file',
    before: texts.get(before),
    after: texts.get(after),
  }));
}

/** The text files of a tree that have any of these strings. */
export async function pathsWith(
  git: Git,
  tree: string,
  strings: readonly string[],
  { words = false, within = [] }: { words?: boolean; within?: readonly string[] } = {},
): Promise<string[]> {
  const hits = await git.tryRun([
    'grep',
    words ? '-lzIFw' : '-lzIF',
    ...strings.flatMap((one) => ['-e', one]),
    tree,
    '--',
    ...within,
  ]);
  return (hits ?? '').split('\0').flatMap((hit) => hit.slice(tree.length + 1) || []);
}

/** What each of the paths is in a tree. One that is not there is left out. */
export async function kindsOf(
  git: Git,
  tree: string,
  paths: readonly string[],
): Promise<Map<string, 'file' | 'folder' | 'other'>> {
  const rows = await git.tryRun([
    '--literal-pathspecs',
    'ls-tree',
    '-z',
    '-t',
    tree,
    '--',
    ...paths.filter((path) => !path.includes('\0')),
  ]);
  const entries = (rows ?? '').split('\0').map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(0, 3)] as const);
  return new Map(
    entries
      .filter(([path]) => paths.includes(path))
      .map(([path, mode]) => [path, mode === '100' ? 'file' : mode === '040' ? 'folder' : 'other']),
  );
}

export const treeOf = (git: Git, commit: string): Promise<string> => git.run(['rev-parse', `${commit}^{tree}`]);

export const patchBetween = (git: Git, base: string, head: string): Promise<Buffer> =>
  git.bytes(['diff-tree', '-p', '--binary', '--full-index', '--no-renames', base, head]);

/** The tree that `patch` makes of `base`, merged where the two have moved apart, or undefined if they conflict. */
export async function applyPatch(
  git: Git,
  base: string,
  patch: Buffer,
  scratchIndex: string,
): Promise<string | undefined> {
  const indexed = git.with(['-c', 'core.splitIndex=false'], { GIT_INDEX_FILE: scratchIndex });
  try {
    await indexed.run(['read-tree', '--no-sparse-checkout', base]);
    const apply = ['apply', '--cached', '--3way', '--whitespace=nowarn'];
    if (patch.length > 0 && (await indexed.tryRun(apply, { input: patch })) === undefined) return undefined;
    return await indexed.tryRun(['write-tree']);
  } finally {
    rmSync(scratchIndex, { force: true });
  }
}

export const pathsBetween = (git: Git, base: string, head: string): Promise<string[]> =>
  git.list(['diff-tree', '-r', '-z', '--name-only', '--no-renames', base, head]);

/** Where a hunk stands, and which blobs a text file had, both change when others edit the same file. */
const POSITIONS = /(?<=\n)(@@ [^\n]*|index [^\n]*(?=\n(?!Binary files )))\n/g;

/**
 * A hash of what changed from `base` to `head`: every byte of each added and removed line, and the line on either side.
 * The same change has the same hash on another base. So has one whose lines stand elsewhere: this finds a change, and proves nothing.
 */
export async function changeHash(git: Git, base: string, head: string): Promise<string> {
  const flags = ['-p', '-U1', '--full-index', '--no-renames', '--indent-heuristic'];
  const patch = await git.with(['-c', 'core.quotePath=true'], {}).bytes(['diff-tree', ...flags, base, head]);
  return sha256(patch.toString('latin1').replace(POSITIONS, ''));
}

/** The tree with new text files in it. */
export async function withFiles(
  git: Git,
  tree: string,
  files: ReadonlyMap<string, string>,
  scratchIndex: string,
): Promise<string> {
  const indexed = git.with(['-c', 'core.splitIndex=false'], { GIT_INDEX_FILE: scratchIndex });
  try {
    await indexed.run(['read-tree', '--no-sparse-checkout', tree]);
    for (const [path, text] of files) {
      const blob = await git.run(['hash-object', '-w', '--no-filters', '--stdin'], { input: text });
      await indexed.run(['update-index', '--add', '--cacheinfo', `100644,${blob},${path}`]);
    }
    return await indexed.run(['write-tree']);
  } finally {
    rmSync(scratchIndex, { force: true });
  }
}

/** The tree with one regular file's text changed. The text keeps its line ends and its byte order mark. */
export async function editInTree(
  git: Git,
  tree: string,
  path: string,
  edit: (text: string) => string,
  scratchIndex: string,
): Promise<string> {
  const [, mode, blob] = /^(100\d+) blob (\w+)/.exec(await git.run(['ls-tree', tree, '--', path])) ?? [];
  const text = blob === undefined ? '' : `${await git.bytes(['cat-file', 'blob', blob])}`;
  const edited = text && edit(text);
  if (edited === text) return tree;
  const written = await git.run(['hash-object', '-w', '--no-filters', '--stdin'], { input: edited });
  const indexed = git.with(['-c', 'core.splitIndex=false'], { GIT_INDEX_FILE: scratchIndex });
  try {
    await indexed.run(['read-tree', '--no-sparse-checkout', tree]);
    await indexed.run(['update-index', '--cacheinfo', `${mode},${written},${path}`]);
    return await indexed.run(['write-tree']);
  } finally {
    rmSync(scratchIndex, { force: true });
  }
}
