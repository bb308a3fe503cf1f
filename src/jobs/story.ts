// Gathers what the gates need in order to tell whether a change meets its story.
import { posix } from 'node:path';
import type { Criteria } from '../core/plan/criteria.ts';
import { changedFunctions } from '../gates/analysis/changed-functions.ts';
import { isProduct } from '../gates/analysis/code.ts';
import { readCriteria } from '../gates/analysis/criteria/reading.ts';
import type { WholeChange } from '../gates/analysis/criteria/task-tests.ts';
import { isTestPath } from '../gates/analysis/roles.ts';
import type { Measured, Story } from '../gates/gate.ts';
import type { Git } from '../git/git.ts';
import { pathsWith, readFiles } from '../git/trees.ts';
import { isLock } from '../manifests/changes.ts';
import { parse, type Source } from '../syntax/parse.ts';
import { grammarOf, languageOf } from '../syntax/registry.ts';

const MOST_SEARCHES = 12;
const MOST_FILES = 20;

const isDocument = (path: string): boolean =>
  /\.(md|mdx|rst|adoc|txt)$|^\.pawl\/|(^|\/)(CHANGE|HISTORY|NEWS|AUTHORS)[^/]*$/i.test(path);

/** Where a program could keep a name or a value. */
const isSource = (path: string): boolean =>
  !isTestPath(path) && !isDocument(path) && !isLock(path) && (grammarOf(path) !== undefined || !/\.sh$/.test(path));

/** A file that a package's users import from, whose functions need no caller of its own. */
const isEntry = (path: string): boolean => /(^|\/)(index\.\w+|__init__\.py|lib\.rs|mod\.[jt]s)$/.test(path);

function isPublic({
  name,
  node,
  source: { path, root, language },
}: ReturnType<typeof changedFunctions>[number]): boolean {
  if (language.id === 'go')
    return (
      /^([A-Z]|main$)/.test(name) &&
      (name === 'main' || !/^package main\b/m.test(root.text)) &&
      !path.includes('internal/')
    );
  return (
    isEntry(path) ||
    name === 'main' ||
    /^(pub |public |@)/.test((node.parent?.type === 'decorated_definition' ? node.parent : node).text)
  );
}

async function uncalledFunctions(git: Git, tree: string, { code }: WholeChange): Promise<string[]> {
  const fresh = changedFunctions(code).filter(
    (one) => one.isNew && !one.owner && !isPublic(one) && one.node.above().length <= 4,
  );
  const isUsedAtHome = ({ name, source }: (typeof fresh)[number]) =>
    source.root.parts
      .filter(({ bare }) => !/^(export \{|module\.exports =|__all__)/.test(bare))
      .flatMap(({ tokens }) => tokens)
      .filter((token) => token === name).length > 1;
  const suspects = fresh.filter((one) => !isUsedAtHome(one)).slice(0, MOST_SEARCHES);
  const users = await Promise.all(suspects.map(({ name }) => pathsWith(git, tree, [name], { words: true })));
  return suspects
    .filter(
      ({ source }, at) =>
        users[at]?.some(isTestPath) && !users[at].some((path) => path !== source.path && isSource(path)),
    )
    .map(({ id }) => id);
}

async function absentSpellings(git: Git, tree: string, criteria: Criteria): Promise<string[]> {
  const demands = readCriteria(criteria).flatMap((criterion) => criterion.demands);
  const spellings = demands.flatMap((one) => (one.is === 'name' ? one.name : one.is === 'value' ? `${one.value}` : []));
  const wanted = [...new Set(spellings)]
    .filter((one) => one.trim() !== '' && !one.includes('\n'))
    .slice(0, MOST_SEARCHES);
  const holders = await Promise.all(wanted.map((one) => pathsWith(git, tree, [one], { words: /^[\w.]+$/.test(one) })));
  return wanted.filter((_, at) => !holders[at]?.some(isSource));
}

async function parseAll(git: Git, tree: string, paths: readonly string[]): Promise<Source[]> {
  const texts = await readFiles(git, tree, paths.filter(languageOf).slice(0, MOST_FILES));
  return (await Promise.all([...texts].map(([path, text]) => parse(path, text)))).flatMap((source) => source ?? []);
}

interface Told {
  criteria?: Criteria;
  claims?: string;
  /** The paths that the task lists. */
  files?: readonly string[];
  /** The code is yet to be written, so nothing is looked up in it. */
  testsOnly?: boolean;
}

export async function gatherStory(git: Git, tree: string, whole: WholeChange, told: Told): Promise<Story> {
  const { criteria, claims, files = [], testsOnly } = told;
  if (testsOnly) return { criteria, claims, whole, sources: [], changesData: false };
  const product = whole.code.filter(isProduct);
  const isChanged = (path: string) => whole.changes.some((change) => change.path === path);
  const listed = files.filter((path) => !isChanged(path) && !isTestPath(path) && !/[*{]/.test(path));
  const unchanged = await parseAll(git, tree, listed);
  const isOther = (path: string) =>
    !isTestPath(path) && !isDocument(path) && !product.some(({ change }) => change.path === path);
  return {
    ...{ criteria, claims, whole },
    sources: [
      ...product.flatMap(({ after }) => after ?? []),
      ...unchanged.map((source) => ({ ...source, edited: [] })),
    ],
    changesData: whole.changes.some(({ path }) => isOther(path)),
  };
}

/** What takes a search of the whole tree to know. */
export async function searchTree(
  git: Git,
  tree: string,
  { criteria, whole }: Story,
): Promise<Pick<Measured, 'absent' | 'uncalled'>> {
  const [absent, uncalled] = await Promise.all([
    criteria && absentSpellings(git, tree, criteria),
    uncalledFunctions(git, tree, whole),
  ]);
  return { absent, uncalled };
}

/** The test files that name a changed function, or a changed file. */
export async function testFilesAbout(git: Git, tree: string, { code }: WholeChange): Promise<Source[]> {
  const product = code.filter(isProduct);
  const stems = product
    .map(({ change }) => posix.parse(change.path).name)
    .filter((stem) => !/^(index|main|__init__|lib|mod)$/.test(stem));
  const names = [...new Set([...changedFunctions(code).map(({ name }) => name), ...stems])];
  const paths = names.length > 0 ? await pathsWith(git, tree, names, { words: true }) : [];
  return parseAll(
    git,
    tree,
    paths.filter((path) => languageOf(path)?.holdsTests(path) && (isTestPath(path) || path.endsWith('.rs'))),
  );
}
