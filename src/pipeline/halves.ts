// A task's change has two halves, its tests and its code, which are measured apart whoever wrote them.

import { isFixtureOf, isSnapshotOf, moduleNameOf, parentsOf } from '../analysis/companions.ts';
import type { Assignment } from '../analysis/facts.ts';
import { withTestsOf } from '../analysis/restoration.ts';
import type { FileChange } from '../core/change.ts';
import { packagesOf } from '../core/plan/task.ts';
import { partOf, withFiles } from '../git/edit-trees.ts';
import { type Replayed, replayPatch } from '../git/replay.ts';
import { changesBetween, pathsBetween, readFiles } from '../git/trees.ts';
import { isLock, isManifest } from '../manifests/changes.ts';
import { isFixture, isTestPath } from '../patterns/file-roles.ts';
import { matches } from '../patterns/globs.ts';
import { escapeRegExp } from '../patterns/regexp.ts';
import type { Step, TaskOrder } from './step.ts';
import { decidesHowWorkIsJudged, unlistedFilesFor } from './unlisted-files.ts';

type Order = TaskOrder & Partial<Pick<Step, 'counterexamples' | 'withBuildersWork'>>;

/** Held-out tests and lanes both need the two roles kept apart. */
export const hasOneAgent = ({ plan: { config }, task }: Pick<TaskOrder, 'plan' | 'task'>): boolean =>
  (config.one_agent === true || task.autoKind === true) && !config.held_out && task.lanes.length === 0;

/** Whether this tester also writes the code. */
export const writesBothHalves = (order: Order): boolean =>
  hasOneAgent(order) && order.role === 'tester' && !order.submittedTree && !order.withBuildersWork;

/** Which half of a task's change each path is in. One that is in neither is not the task's to write. */
export async function halvesOf(order: Order) {
  const { session, plan, task, role, counterexamples = [] } = order;
  const isUnlisted = unlistedFilesFor(order, await session.state());
  const othersPaths = plan.tasks.flatMap(({ id, files, tests }) => (id === task.id ? [] : [...files, ...tests]));
  const goesWithTests = (path: string) =>
    isSnapshotOf(task.tests, path) ||
    (isFixtureOf(task.tests, path) && !matches([...othersPaths, ...task.files], path) && !decidesHowWorkIsJudged(path));
  const isTaken = (path: string) =>
    !counterexamples.includes(path) && !isSnapshotOf(task.tests, path) && isUnlisted(path);
  /** The gate on scope sees to it that such a file gains only a `mod` line. */
  const parents = [...task.files, ...task.tests].flatMap(parentsOf);
  const looksLikeTest = (path: string) => task.kind === 'feature' && (isTestPath(path) || isFixture(path));
  const isCode = (path: string) =>
    matches(task.files, path) ||
    parents.includes(path) ||
    (packagesOf(plan, task).length > 0 && (isManifest(path) || isLock(path))) ||
    (isTaken(path) && !looksLikeTest(path));
  const picksOwnTests = hasOneAgent(order) && (task.autoKind === true || plan.config.unlisted_files === 'note');
  /** Rust keeps unit tests in the file that they test. */
  const holdsBoth = (path: string) =>
    task.kind === 'feature' &&
    path.endsWith('.rs') &&
    !isTestPath(path) &&
    (matches(task.files, path) || isTaken(path)) &&
    (picksOwnTests || matches(task.tests, path));
  const isTest = (path: string) =>
    matches([...task.tests, ...counterexamples], path) ||
    holdsBoth(path) ||
    goesWithTests(path) ||
    (looksLikeTest(path) && (isTaken(path) || (task.autoKind === true && matches(task.files, path))));
  const mayWrite = (path: string) =>
    role === 'builder' ? isCode(path) || isTaken(path) : isTest(path) || (writesBothHalves(order) && isCode(path));
  const isShared = (path: string) => holdsBoth(path) || parents.includes(path);
  return { isTest, isCode, isTaken, holdsBoth, isShared, mayWrite };
}

/** The task as the gates are to see it: its lists also have the paths of `tree` that it may write without listing them. */
export async function withOwnPaths(order: Order, tree: string): Promise<Pick<Assignment, 'task' | 'taken'>> {
  const { session, plan, task, role, tip } = order;
  if (task.tests.length === 0 && !task.autoKind && plan.config.unlisted_files !== 'note') return { task };
  const { isTest, isCode, isTaken } = await halvesOf(order);
  const changed = await pathsBetween(session.project.git, tip.tree, tree);
  // In a list, a file that has become a folder would stand for all that is in it.
  const folders = new Set(
    changed.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
  const paths = changed.filter((path) => !folders.has(path));
  const taken = paths.filter(isTaken);
  const unlisted = paths.filter((path) => isTest(path) && !matches(task.tests, path));
  // A fixture that is there already may be another test's too.
  const mayBeShared = unlisted.filter((path) => isFixtureOf(task.tests, path) && !isTaken(path) && !task.autoKind);
  const old = await readFiles(session.project.git, tip.tree, mayBeShared);
  const tests = unlisted.filter((path) => !old.has(path));
  return {
    task: {
      ...task,
      files: [...task.files, ...taken.filter((path) => role === 'builder' || isCode(path))],
      tests: [...task.tests, ...tests],
    },
    taken,
  };
}

/** `tree`, in which each of some Rust files has the tests of one tree and the code of another. */
async function mixed(
  { session }: Order,
  tree: string,
  paths: readonly string[],
  from: { tests: string; code: string },
): Promise<string> {
  if (paths.length === 0) return tree;
  const { git } = session.project;
  const [tests, code] = [await readFiles(git, from.tests, paths), await readFiles(git, from.code, paths)];
  const files = new Map<string, string>();
  for (const [path, text] of tests) files.set(path, await withTestsOf(path, text, code.get(path)));
  return withFiles(git, tree, files);
}

/** The tree that has all of `whole` but its code. What belongs to neither half stays, to be refused. */
export async function testHalfOf(order: Order, whole: string): Promise<string> {
  const { session, task, tip } = order;
  const { git } = session.project;
  const { isTest, isCode, holdsBoth } = await halvesOf(order);
  const isKept = (path: string) => (holdsBoth(path) ? matches(task.tests, path) : isTest(path) || !isCode(path));
  const half = await partOf(git, tip.tree, whole, isKept);
  const changes = await changesBetween(git, tip.tree, whole, (path) => path.endsWith('.rs'));
  const shared = changes.filter(({ path, status }) => status === 'modified' && holdsBoth(path)).map(({ path }) => path);
  const withOldFiles = await mixed(order, half, shared, { tests: whole, code: tip.tree });
  const fresh = changes.filter(({ path, status }) => status === 'added' && (holdsBoth(path) || isTest(path)));
  return withNewModules(order, withOldFiles, whole, fresh);
}

/** A new Rust module's tests run only once its parent names it. So the tests' half has them, without the module's code, and that line. */
async function withNewModules(
  { session }: Order,
  half: string,
  whole: string,
  added: readonly FileChange[],
): Promise<string> {
  const { git } = session.project;
  const files = new Map<string, string>();
  const declare = async (path: string): Promise<void> => {
    const line = new RegExp(`^(#\\[cfg\\(test\\)\\]\\s*)?(pub\\S* )?mod ${escapeRegExp(moduleNameOf(path))};`, 'm');
    const [parent, text = ''] =
      [...(await readFiles(git, whole, parentsOf(path)))].find(([, one]) => line.test(one)) ?? [];
    if (parent === undefined) return;
    const old = files.get(parent) ?? (await readFiles(git, half, [parent])).get(parent);
    files.set(parent, line.test(old ?? '') ? (old ?? '') : `${old ?? ''}\n${line.exec(text)?.[0]}\n`);
    // The parent may be new too.
    if (old === undefined) await declare(parent);
  };
  for (const { path, after = '' } of added) {
    const tests = await withTestsOf(path, after, '\n');
    if (tests.trim() !== '' && parentsOf(path).length > 0) files.set(path, tests);
  }
  for (const path of [...files.keys()]) await declare(path);
  return files.size > 0 ? withFiles(git, half, files) : half;
}

/** Lays the files of a patch that `keep` accepts on a tree that has the `frozen` tests. Those tests stay as they are. */
export async function layCode(
  order: Order,
  start: string,
  frozen: readonly string[],
  patch: Buffer,
  keep: (path: string) => boolean,
): Promise<Replayed> {
  const { project } = order.session;
  const lay = (tree: string, wanted: (path: string) => boolean) => replayPatch(project.git, tree, patch, wanted);
  const apart = await lay(start, (path) => keep(path) && !frozen.includes(path));
  const shared = frozen.filter((await halvesOf(order)).isShared);
  if (shared.length === 0) return apart;
  const { tree, conflicts } = await lay(order.tip.tree, (path) => shared.includes(path));
  return {
    tree: await mixed(order, apart.tree, shared, { tests: start, code: tree }),
    conflicts: [...apart.conflicts, ...conflicts],
  };
}
