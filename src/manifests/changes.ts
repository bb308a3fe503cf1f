import type { FileChange } from '../core/change.ts';
import { canonical } from '../core/hash.ts';
import { messageOf } from '../core/stop.ts';
import type { Dependency, Ecosystem, Format, Locked, Manifest } from './ecosystem.ts';
import { ECOSYSTEMS } from './registry.ts';

export interface Compared<Content> {
  change: FileChange;
  ecosystem: Ecosystem;
  before: Content;
  after: Content;
  /** Why the new text can't be read. */
  unreadable?: string;
}

async function compareOne<Content>(
  change: FileChange,
  ecosystem: Ecosystem,
  format: Format<Content>,
  empty: Content,
): Promise<Compared<Content>> {
  const read = async (text: string | undefined): Promise<{ content: Content; error?: string }> => {
    try {
      return { content: text === undefined ? empty : await format.read(text) };
    } catch (error) {
      return { content: empty, error: messageOf(error).split('\n')[0] };
    }
  };
  const [before, after] = [await read(change.before), await read(change.after)];
  const opaque = change.status !== 'removed' && (change.after === undefined || change.kind !== 'file');
  const unreadable = opaque ? 'it is not a text file of a size that pawl reads' : after.error;
  return { change, ecosystem, before: before.content, after: after.content, unreadable };
}

function compare<Content>(
  changes: readonly FileChange[],
  formatsOf: (ecosystem: Ecosystem) => Format<Content>[],
  empty: Content,
): Promise<Compared<Content>[]> {
  return Promise.all(
    changes.flatMap((change) =>
      ECOSYSTEMS.flatMap((ecosystem) => {
        const format = formatsOf(ecosystem).find(({ path }) => path.test(change.path));
        return format ? compareOne(change, ecosystem, format, empty) : [];
      }),
    ),
  );
}

export const manifestChanges = (changes: readonly FileChange[]): Promise<Compared<Manifest>[]> =>
  compare(changes, ({ manifests }) => manifests, { dependencies: [], rest: '' });

export const lockChanges = (changes: readonly FileChange[]): Promise<Compared<Locked[]>[]> =>
  compare(changes, ({ locks }) => locks, []);

/** The manifests and lockfiles that a change touches, and the other manifests that a lockfile may answer to. */
export interface PackageFiles {
  manifests: readonly Compared<Manifest>[];
  locks: readonly Compared<Locked[]>[];
  unchangedManifests: readonly Compared<Manifest>[];
}

export async function packageFilesOf(
  changes: readonly FileChange[],
  unchanged: ReadonlyMap<string, string>,
): Promise<PackageFiles> {
  const asChanges = [...unchanged].map(
    ([path, text]): FileChange => ({ path, status: 'modified', kind: 'file', before: text, after: text }),
  );
  return {
    manifests: await manifestChanges(changes),
    locks: await lockChanges(changes),
    unchangedManifests: await manifestChanges(asChanges),
  };
}

export const isManifest = (path: string): boolean =>
  ECOSYSTEMS.some(({ manifests }) => manifests.some((format) => format.path.test(path)));

export const isLock = (path: string): boolean =>
  ECOSYSTEMS.some(({ locks }) => locks.some((format) => format.path.test(path)));

/** The entries of `after` that `before` doesn't have in just that form. */
export function gained(before: Manifest, after: Manifest): Dependency[] {
  const had = new Set(before.dependencies.map(canonical));
  return after.dependencies.filter((dependency) => !had.has(canonical(dependency)));
}
