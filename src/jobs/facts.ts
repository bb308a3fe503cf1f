import type { FileChange } from '../core/change.ts';
import { type CodeChange, minus } from '../gates/analysis/code.ts';
import { suspectNames } from '../gates/analysis/hardcoding/suspects.ts';
import { isFixture, isRunnerConfig, isTestPath } from '../gates/analysis/roles.ts';
import type { Assignment, Facts } from '../gates/gate.ts';
import type { Git } from '../git/git.ts';
import { readFiles } from '../git/trees.ts';
import { isLock, isManifest, packageFilesOf } from '../manifests/changes.ts';
import { parse, type Source } from '../syntax/parse.ts';
import { languageOf } from '../syntax/registry.ts';
import { findSecrets } from '../syntax/secrets.ts';

const MOST_RELATED_TESTS = 20;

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
async function relatedTestsOf(git: Git, tree: string, code: readonly CodeChange[]): Promise<Source[]> {
  const names = suspectNames(code);
  if (names.length === 0) return [];
  const hits = await git.tryRun([
    'grep',
    '-lzwF',
    ...names.flatMap((name) => ['-e', name]),
    tree,
    '--',
    ':(icase)*test*',
    '*spec*',
  ]);
  const paths = (hits ?? '').split('\0').map((hit) => hit.slice(tree.length + 1));
  const wanted = paths.filter(
    (path) => isTestPath(path) && languageOf(path) && !code.some(({ change }) => change.path === path),
  );
  const texts = await readFiles(git, tree, wanted.slice(0, MOST_RELATED_TESTS));
  return (await Promise.all([...texts].map(([path, text]) => parse(path, text)))).flatMap((source) => source ?? []);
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
    locks || configs ? git.list(['ls-tree', '-r', '-z', '--name-only', tree]) : [],
    parseChanges(changes),
    findSecrets(changes),
  ]);
  const status = new Map(changes.map((change) => [change.path, change.status]));
  const isTest = (path: string) =>
    /(^|\/)test_[^/]*\.py$|_test\.py$|[.-](test|spec)\.\w+$|Test\.java$|^test\/[^/]+\.[cm]?js$/.test(path) &&
    !isFixture(path);
  const unchangedManifests = locks ? paths.filter((path) => isManifest(path) && !status.has(path)) : [];
  return {
    changes,
    code,
    secrets,
    assignment,
    home: git.env.HOME,
    ...(await packageFilesOf(changes, await readFiles(git, tree, unchangedManifests))),
    testFiles: paths.filter((path) => isTest(path) && status.get(path) !== 'added'),
    relatedTests: await relatedTestsOf(git, tree, code),
  };
}
