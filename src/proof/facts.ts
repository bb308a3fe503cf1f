import { posix } from 'node:path';
import { type CodeChange, minus } from '../analysis/code.ts';
import type { Assignment, Facts } from '../analysis/facts.ts';
import { suspectNames } from '../analysis/hardcoding/suspects.ts';
import type { FileChange } from '../core/change.ts';
import type { Git } from '../git/git.ts';
import { filesIn, pathsWith, readFiles } from '../git/trees.ts';
import { isLock, isManifest, packageFilesOf } from '../manifests/changes.ts';
import { staleLocksOf } from '../manifests/stale-locks.ts';
import { isFixture, isRunnerConfig, isTestPath } from '../patterns/file-roles.ts';
import { parse, parseAll, type Source } from '../syntax/parse.ts';
import { languageOf } from '../syntax/registry.ts';
import { findSecrets } from '../syntax/secrets.ts';

const MOST_TESTS_OF_SUSPECTS = 20;
const MOST_DATA_FILES = 10;
const DATA_FILE = /\.(json[l5c]?|ndjson|csv|tsv|psv|ya?ml|toml|xml|txt|dat|ini|golden|expected|cases)$/;

export async function parseChanges(changes: readonly FileChange[]): Promise<CodeChange[]> {
  const code = changes.filter(
    ({ path, kind }) => kind === 'file' && languageOf(path) && !/(^|\/)(vendor|node_modules)\/|\.min\.js$/.test(path),
  );
  return Promise.all(
    code.map(async (change) => {
      const [before, after] = [await parse(change.path, change.before), await parse(change.path, change.after)];
      if (before && after) {
        const only = (one: Source, other: Source) => minus(one.root.children, other.root.children, ({ text }) => text);
        [before.edited, after.edited] = [only(before, after), only(after, before)];
      }
      return { change, before, after };
    }),
  );
}

/** Unchanged tests that name one of the functions which look made to suit them. */
async function testsOfSuspectsIn(git: Git, tree: string, code: readonly CodeChange[]): Promise<Source[]> {
  const names = suspectNames(code);
  if (names.length === 0) return [];
  const paths = await pathsWith(git, tree, names, { words: true, within: [':(icase)*test*', '*spec*'] });
  const wanted = paths.filter(
    (path) => isTestPath(path) && languageOf(path) && !code.some(({ change }) => change.path === path),
  );
  const texts = await readFiles(git, tree, wanted.slice(0, MOST_TESTS_OF_SUSPECTS));
  return parseAll(texts);
}

/** Data files outside the test folders that lost something, and that only tests name, by their own name or their folder's. */
async function testDataIn(git: Git, tree: string, changes: readonly FileChange[]): Promise<string[]> {
  const isData = ({ path, status, before }: FileChange) =>
    status !== 'added' &&
    before !== undefined &&
    DATA_FILE.test(path) &&
    !isTestPath(path) &&
    !isManifest(path) &&
    !isLock(path) &&
    !isRunnerConfig(path);
  const lostLines = ({ before = '', after = '' }: FileChange) =>
    minus(before.split('\n'), after.split('\n'), String).length > 0;
  const found: string[] = [];
  for (const { path } of changes.filter((change) => isData(change) && lostLines(change)).slice(0, MOST_DATA_FILES)) {
    const { name, dir } = posix.parse(path);
    const readersOf = async (word: string) => (await pathsWith(git, tree, [word], { words: true })).filter(languageOf);
    const byName = await readersOf(name);
    const readers = byName.length > 0 || dir === '' ? byName : await readersOf(posix.basename(dir));
    const exact = readers.every(isTestPath) ? readers : await readersOf(posix.basename(path));
    if (exact.length > 0 && exact.every(isTestPath)) found.push(path);
  }
  return found;
}

/** Reads what the gates need to know of a change that makes `tree`. The whole tree is listed only where one must be. */
export async function gatherFacts(
  git: Git,
  tree: string,
  changes: readonly FileChange[],
  assignment?: Assignment,
): Promise<Facts> {
  const locks = changes.some(({ path }) => isLock(path));
  const configs = changes.some(({ path }) => isRunnerConfig(path) || path.endsWith('conftest.py'));
  const [paths, code, secrets] = await Promise.all([
    locks || configs ? filesIn(git, tree) : [],
    parseChanges(changes),
    findSecrets(changes),
  ]);
  const status = new Map(changes.map((change) => [change.path, change.status]));
  const isTest = (path: string) =>
    /(^|\/)test_[^/]*\.py$|_test\.py$|[.-](test|spec)\.\w+$|Test\.java$|^test\/[^/]+\.[cm]?js$/.test(path) &&
    !isFixture(path);
  const unchangedManifests = locks ? paths.filter((path) => isManifest(path) && !status.has(path)) : [];
  const packageFiles = await packageFilesOf(changes, await readFiles(git, tree, unchangedManifests));
  const ownManifests = assignment?.role === 'builder' ? packageFiles.manifests : [];
  return {
    changes,
    code,
    secrets,
    assignment,
    home: git.env.HOME,
    ...packageFiles,
    staleLocks: await staleLocksOf(ownManifests, [...status.keys()], (paths) => readFiles(git, tree, paths)),
    testFiles: paths.filter((path) => isTest(path) && status.get(path) !== 'added'),
    testData: await testDataIn(git, tree, changes),
    testsOfSuspects: await testsOfSuspectsIn(git, tree, code),
  };
}
