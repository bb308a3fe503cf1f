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

function compare<Content>(
  changes: readonly FileChange[],
  formatsOf: (ecosystem: Ecosystem) => Format<Content>[],
  empty: Content,
): Compared<Content>[] {
  return changes.flatMap((change) =>
    ECOSYSTEMS.flatMap((ecosystem) => {
      const format = formatsOf(ecosystem).find(({ path }) => path.test(change.path));
      if (!format) return [];
      const read = (text: string | undefined): { content: Content; error?: string } => {
        try {
          return { content: text === undefined ? empty : format.read(text) };
        } catch (error) {
          return { content: empty, error: messageOf(error).split('\n')[0] };
        }
      };
      const after = read(change.after);
      const opaque = change.status !== 'removed' && (change.after === undefined || change.kind !== 'file');
      const unreadable = opaque ? 'it is not a text file of a size that pawl reads' : after.error;
      return { change, ecosystem, before: read(change.before).content, after: after.content, unreadable };
    }),
  );
}

export const manifestChanges = (changes: readonly FileChange[]): Compared<Manifest>[] =>
  compare(changes, ({ manifests }) => manifests, { dependencies: [], rest: '' });

export const lockChanges = (changes: readonly FileChange[]): Compared<Locked[]>[] =>
  compare(changes, ({ locks }) => locks, []);

export const isManifest = (path: string): boolean =>
  ECOSYSTEMS.some(({ manifests }) => manifests.some((format) => format.path.test(path)));

export const isLock = (path: string): boolean =>
  ECOSYSTEMS.some(({ locks }) => locks.some((format) => format.path.test(path)));

/** The entries of `after` that `before` doesn't have in just that form. */
export function gained(before: Manifest, after: Manifest): Dependency[] {
  const had = new Set(before.dependencies.map(canonical));
  return after.dependencies.filter((dependency) => !had.has(canonical(dependency)));
}
