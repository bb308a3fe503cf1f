// Files that a project's conventions tie to one that a task lists: a test's snapshots and fixtures, and a Rust module's parent.

import { posix } from 'node:path';
import type { FileChange } from '../core/change.ts';
import { matches } from '../patterns/globs.ts';
import { escapeRegExp } from '../patterns/regexp.ts';
import type { Facts } from './facts.ts';

/** As Jest, Vitest, Bun, AVA, node:test, syrupy and insta name them. The first group is the folder of the test, and the second its name. */
const SNAPSHOTS = [
  /^(.*\/)?(?:__snapshots__|snapshots)\/([^/]+)\.(?:snap|md)$/,
  /^(.*\/)?([^/]+)\.snapshot$/,
  /^(.*\/)?__snapshots__\/([^/.]+)(?:\.ambr|\/.+)$/,
  /^(.*\/)?snapshots\/([^/]+?)__[^/]+\.snap$/,
];

export const isSnapshotOf = (tests: readonly string[], path: string): boolean =>
  SNAPSHOTS.some((pattern) => {
    const [, folder = '', name] = pattern.exec(path) ?? [];
    return name !== undefined && ['', '.py', '.rs'].some((ending) => matches(tests, folder + name + ending));
  });

const LOADED_BY_JUNIT = /\/(META-INF|mockito-extensions)\/|junit-platform\.properties$/;

/** Whether a path is in a folder of fixtures that lies beside one of the tests, or beside a folder above it. */
export function isFixtureOf(tests: readonly string[], path: string): boolean {
  const [, folder] = /^(.*\/|)(?:_*(?:test[-_]?)?fixtures?_*|testdata|(?<=src\/test\/)resources)\//i.exec(path) ?? [];
  return folder !== undefined && !LOADED_BY_JUNIT.test(path) && tests.some((test) => test.startsWith(folder));
}

export const moduleNameOf = (path: string): string =>
  posix.basename(path) === 'mod.rs' ? posix.basename(posix.dirname(path)) : posix.basename(path, '.rs');

/** The files in which a Rust module's `mod` line may stand. */
export function parentsOf(path: string): string[] {
  if (!/(^|\/)src\/.*\.rs$/.test(path) || /(^|\/)(lib|main)\.rs$/.test(path)) return [];
  const folder = posix.dirname(path.replace(/\/mod\.rs$/, ''));
  return [`${folder}.rs`, ...['lib', 'main', 'mod'].map((name) => `${folder}/${name}.rs`)];
}

/** Whether a change only declares modules that are new beside it, and passes their names on. */
export function onlyDeclaresNewModules(
  { path, before = '', after = '' }: FileChange,
  { changes, assignment }: Facts,
): boolean {
  const fresh = [
    ...changes.flatMap((one) => (one.status === 'added' ? one.path : [])),
    ...(assignment?.frozenTests?.files ?? []),
  ];
  const names = fresh.filter((one) => parentsOf(one).includes(path)).map(moduleNameOf);
  if (names.length === 0) return false;
  const name = `(${names.map(escapeRegExp).join('|')})`;
  const declaration = new RegExp(
    `^(#\\[cfg\\(test\\)\\]\\s*)?(pub(\\(\\w+\\))? )?(mod ${name}|use (self::|crate::)?${name}::[\\w\\s{},*]+);`,
    'gm',
  );
  const rest = (text: string) =>
    text
      .replace(declaration, '')
      .replace(/\s*\n\s*/g, '\n')
      .trim();
  return rest(before) === rest(after);
}
