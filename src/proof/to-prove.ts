// Gathers what the gates need in order to tell whether a change meets its story.

import { posix } from 'node:path';
import { changedFunctions } from '../analysis/changed-functions.ts';
import { isProduct, type WholeChange } from '../analysis/code.ts';
import type { ToProve } from '../analysis/facts.ts';
import type { Criteria } from '../core/plan/criteria.ts';
import type { Git } from '../git/git.ts';
import { pathsWith, readFiles } from '../git/trees.ts';
import { isLock } from '../manifests/changes.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { functionOf, samplesIn } from '../prose/criterion.ts';
import { parseAll, type Source } from '../syntax/parse.ts';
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

/** The new functions that only tests call, by id. */
export async function uncalledFunctions(git: Git, tree: string, { code }: WholeChange): Promise<string[]> {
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

async function sourcesIn(git: Git, tree: string, paths: readonly string[]): Promise<Source[]> {
  const texts = await readFiles(git, tree, paths.filter(languageOf).slice(0, MOST_FILES));
  return parseAll(texts);
}

/** The test files that name a changed function or file, or a function that one of the criteria's samples calls. */
async function testFilesAbout(git: Git, tree: string, { code }: WholeChange, criteria?: Criteria): Promise<Source[]> {
  const stems = code
    .filter(isProduct)
    .map(({ change }) => posix.parse(change.path).name)
    .filter((stem) => !/^(index|main|__init__|lib|mod)$/.test(stem));
  const sampled = criteria?.list.flatMap(({ text }) => samplesIn(text)).map(functionOf);
  const names = [...new Set([...changedFunctions(code).map(({ name }) => name), ...stems, ...(sampled ?? [])])];
  const paths = names.length > 0 ? await pathsWith(git, tree, names, { words: true }) : [];
  return sourcesIn(
    git,
    tree,
    paths.filter((path) => languageOf(path)?.holdsTests(path) && (isTestPath(path) || path.endsWith('.rs'))),
  );
}

export async function gatherToProve(
  git: Git,
  tree: string,
  whole: WholeChange,
  told: Pick<ToProve, 'criteria' | 'proofFile' | 'awaitsExam'>,
): Promise<ToProve> {
  const product = whole.code.filter(isProduct);
  const isOther = (path: string) =>
    !isTestPath(path) && !isDocument(path) && !product.some(({ change }) => change.path === path);
  const relatedTests = await testFilesAbout(git, tree, whole, told.criteria);
  return { ...told, whole, relatedTests, changesData: whole.changes.some(({ path }) => isOther(path)) };
}
