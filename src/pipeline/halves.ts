// A task's change has two halves, its tests and its code, which are measured apart whoever wrote them.

import { matches } from '../core/globs.ts';
import { packagesOf } from '../core/plan/packages.ts';
import { partOf } from '../git/diffs.ts';
import { isLock, isManifest } from '../manifests/changes.ts';
import type { Step, TaskOrder } from './step.ts';

export const mayWriteAsCode = ({ plan, task }: Pick<TaskOrder, 'plan' | 'task'>, path: string): boolean =>
  matches(task.files, path) || (packagesOf(plan, task).length > 0 && (isManifest(path) || isLock(path)));

/** The tree that has all of `whole` but its code. What belongs to neither half stays, to be refused. */
export function testHalfOf(order: TaskOrder & Partial<Pick<Step, 'counterexamples'>>, whole: string): Promise<string> {
  const { session, task, tip } = order;
  const isKept = (path: string) =>
    matches([...task.tests, ...(order.counterexamples ?? [])], path) || !mayWriteAsCode(order, path);
  return partOf(session.project.git, tip.tree, whole, isKept, session.pool.scratchFile());
}

/** Whether this tester also writes the code. Held-out tests and lanes both need the two roles kept apart. */
export const writesBothHalves = ({ plan: { config }, task, role, frozen, submittedTree }: TaskOrder): boolean =>
  config.one_agent === true &&
  role === 'tester' &&
  !frozen &&
  !submittedTree &&
  !config.held_out &&
  task.lanes.length === 0;
