// A task's change has two halves, its tests and its code, which are measured apart whoever wrote them.

import { matches } from '../core/globs.ts';
import { packagesOf } from '../core/plan/packages.ts';
import { withTestsOf } from '../gates/analysis/restoration.ts';
import { isFixture, isTestPath } from '../gates/analysis/roles.ts';
import type { Assignment } from '../gates/gate.ts';
import { partOf } from '../git/diffs.ts';
import type { Replayed } from '../git/replay.ts';
import { replayPatch } from '../git/replay.ts';
import { changesBetween, pathsBetween, readFiles, withFiles } from '../git/trees.ts';
import { isLock, isManifest } from '../manifests/changes.ts';
import type { Step, TaskOrder } from './step.ts';
import { unlistedFilesFor } from './unlisted-files.ts';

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
  const isTaken = (path: string) => !counterexamples.includes(path) && isUnlisted(path);
  const looksLikeTest = (path: string) => task.kind === 'feature' && (isTestPath(path) || isFixture(path));
  const isCode = (path: string) =>
    matches(task.files, path) ||
    (packagesOf(plan, task).length > 0 && (isManifest(path) || isLock(path))) ||
    (isTaken(path) && !looksLikeTest(path));
  const picksOwnTests = hasOneAgent(order) && (task.autoKind === true || plan.config.unlisted_files === 'note');
  /** Rust keeps unit tests in the file that they test. */
  const holdsBoth = (path: string) =>
    task.kind === 'feature' &&
    path.endsWith('.rs') &&
    !isTestPath(path) &&
    isCode(path) &&
    (picksOwnTests || matches(task.tests, path));
  const isTest = (path: string) =>
    matches([...task.tests, ...counterexamples], path) ||
    holdsBoth(path) ||
    (looksLikeTest(path) && (isTaken(path) || (task.autoKind === true && matches(task.files, path))));
  const mayWrite = (path: string) =>
    role === 'builder' ? isCode(path) || isTaken(path) : isTest(path) || (writesBothHalves(order) && isCode(path));
  return { isTest, isCode, isTaken, holdsBoth, mayWrite };
}

/** The task as the gates are to see it: its lists also have the paths of `tree` that it may write without listing them. */
export async function withOwnPaths(order: Order, tree: string): Promise<Pick<Assignment, 'task' | 'taken'>> {
  const { session, plan, task, role, tip } = order;
  if (!task.autoKind && plan.config.unlisted_files !== 'note') return { task };
  const { isTest, isCode, isTaken } = await halvesOf(order);
  const changed = await pathsBetween(session.project.git, tip.tree, tree);
  // In a list, a file that has become a folder would stand for all that is in it.
  const folders = new Set(
    changed.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
  const paths = changed.filter((path) => !folders.has(path));
  const taken = paths.filter(isTaken);
  const tests = paths.filter((path) => isTest(path) && !matches(task.tests, path));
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
  return withFiles(git, tree, files, session.pool.scratchFile());
}

/** The tree that has all of `whole` but its code. What belongs to neither half stays, to be refused. */
export async function testHalfOf(order: Order, whole: string): Promise<string> {
  const { session, task, tip } = order;
  const { git } = session.project;
  const { isTest, isCode, holdsBoth } = await halvesOf(order);
  const isKept = (path: string) => (holdsBoth(path) ? matches(task.tests, path) : isTest(path) || !isCode(path));
  const half = await partOf(git, tip.tree, whole, isKept, session.pool.scratchFile());
  const changes = await changesBetween(git, tip.tree, whole, holdsBoth);
  const shared = changes.filter(({ status }) => status === 'modified').map(({ path }) => path);
  return mixed(order, half, shared, { tests: whole, code: tip.tree });
}

/** Lays the files of a patch that `keep` accepts on a tree that has the `frozen` tests. Those tests stay as they are. */
export async function layCode(
  order: Order,
  start: string,
  frozen: readonly string[],
  patch: Buffer,
  keep: (path: string) => boolean,
): Promise<Replayed> {
  const { project, pool } = order.session;
  const lay = (tree: string, wanted: (path: string) => boolean) =>
    replayPatch(project.git, tree, patch, pool.scratchFile(), wanted);
  const apart = await lay(start, (path) => keep(path) && !frozen.includes(path));
  const shared = frozen.filter((await halvesOf(order)).holdsBoth);
  if (shared.length === 0) return apart;
  const { tree, conflicts } = await lay(order.tip.tree, (path) => shared.includes(path));
  return {
    tree: await mixed(order, apart.tree, shared, { tests: start, code: tree }),
    conflicts: [...apart.conflicts, ...conflicts],
  };
}
