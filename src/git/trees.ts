import type { FileChange } from '../core/change.ts';
import { sha256 } from '../core/hash.ts';
import { Fault } from '../core/stop.ts';
import { decode } from '../core/text.ts';
import { type Git, LAST_QUESTION, type StoredObject } from './git.ts';

const MAX_TEXT_BYTES = 16 << 20;

export const isBinary = (bytes: Buffer): boolean => bytes.subarray(0, 8000).includes(0) && (bytes[0] ?? 0) < 0xfe;

/** The id and the bytes of each named blob (an id, or `tree:path`) that exists. */
export const readBlobBytes = async (git: Git, names: readonly string[]): Promise<Map<string, StoredObject>> =>
  new Map([...(await git.objects(names))].filter(([, { type }]) => type === 'blob'));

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

/** What `git diff-tree` prints with these flags, of two commits or trees. */
async function compare(git: Git, flags: readonly string[], base: string, head: string): Promise<Buffer> {
  const trees = `${await treeOf(git, base)} ${await treeOf(git, head)}\n`;
  const args = ['-c', 'core.quotePath=true', 'diff-tree', '--stdin', ...flags];
  // It repeats the trees before its answer, and any line that names none.
  const ending = `${LAST_QUESTION}\n`;
  return (await git.ask(args, trees + ending, ending)).subarray(trees.length, -ending.length);
}

/** Each path that differs, with its new mode, its blob before and after, and git's letter for what became of it. */
export async function entriesBetween(git: Git, base: string, head: string) {
  const listed = await compare(git, ['-r', '-z', '--no-renames', '--ignore-submodules=none'], base, head);
  return [...`${listed}`.matchAll(/:\d+ (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g)].map(
    ([, mode = '', before = '', after = '', status = '', path = '']) => ({ path, mode, before, after, status }),
  );
}

export async function changesBetween(
  git: Git,
  base: string,
  head: string,
  keep: (path: string) => boolean = () => true,
): Promise<FileChange[]> {
  const rows = (await entriesBetween(git, base, head)).filter(({ path }) => keep(path));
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

export async function treeOf(git: Git, commit: string): Promise<string> {
  const tree = await git.idOf(`${commit}^{tree}`);
  if (tree === undefined) throw new Fault(`This repository has no commit or tree ${commit}.`);
  return tree;
}

export const emptyTree = (git: Git): Promise<string> => git.run(['mktree']);

export const filesIn = (git: Git, tree: string): Promise<string[]> =>
  git.list(['ls-tree', '-r', '-z', '--name-only', tree]);

/** Those of the strings that stand in a text file of the tree. */
export async function stringsIn(git: Git, tree: string, strings: readonly string[]): Promise<Set<string>> {
  const search = ['grep', '--no-line-number', '--no-column', '--no-color', '-hIoF', '-f', '-', tree];
  return new Set(strings.length > 0 ? (await git.tryRun(search, { input: strings.join('\n') }))?.split('\n') : []);
}

export const patchBetween = (git: Git, base: string, head: string): Promise<Buffer> =>
  compare(git, ['-p', '--binary', '--full-index', '--no-renames'], base, head);

/** A change as a person or a model would read it. It is not for applying. */
export const diffToRead = (git: Git, base: string, head: string): Promise<string> =>
  git.run(['diff-tree', '-p', '--find-renames', base, head]);

export const pathsBetween = async (git: Git, base: string, head: string): Promise<string[]> =>
  (await entriesBetween(git, base, head)).map(({ path }) => path);

/** Where a hunk stands, and which blobs a text file had, both change when others edit the same file. */
const POSITIONS = /(?<=\n)(@@ [^\n]*|index [^\n]*(?=\n(?!Binary files )))\n/g;

/**
 * A hash of what changed from `base` to `head`: every byte of each added and removed line, and the line on either side.
 * The same change has the same hash on another base. So has one whose lines stand elsewhere: this finds a change, and proves nothing.
 */
export async function changeHash(git: Git, base: string, head: string): Promise<string> {
  const flags = ['-p', '-U1', '--full-index', '--no-renames', '--indent-heuristic'];
  const patch = await compare(git, flags, base, head);
  return sha256(patch.toString('latin1').replace(POSITIONS, ''));
}
