// Work that exists already takes the place of an agent: what landed on another base, or code that came with its tests.

import { refused, type Verdict } from '../core/outcome.ts';
import type { FrozenTests } from '../core/results.ts';
import { EMPTY_PATCH } from '../core/state.ts';
import { keepBothSides, patchesByPath, type Replayed, replayPatch } from '../git/replay.ts';
import { patchFinding } from '../jobs/diff.ts';
import type { OpenAttempt } from '../session/attempt.ts';
import { halvesOf, layCode, testHalfOf } from './halves.ts';
import type { AttemptWork, Step } from './step.ts';

/** The frozen tests if they still apply, and otherwise the tests of the patch, with both sides of any conflict kept. */
async function replayTests(step: Step, patch: Buffer): Promise<Replayed> {
  const { session, tip, start } = step;
  if (start.tree !== tip.tree) return { tree: start.tree, conflicts: [] };
  const { project } = session;
  const { isTest } = await halvesOf(step);
  const replayed = await replayPatch(project.git, tip.tree, patch, isTest);
  const merged: Replayed = { tree: replayed.tree, conflicts: [] };
  for (const [path, part] of await patchesByPath(project.git, patch)) {
    if (!replayed.conflicts.includes(path)) continue;
    const tree = await keepBothSides(project.git, merged.tree, path, part);
    if (tree === undefined) merged.conflicts.push(path);
    else merged.tree = tree;
  }
  return { ...merged, tree: await testHalfOf(step, merged.tree) };
}

async function replayCode(step: Step, patch: Buffer): Promise<Replayed> {
  const { task, start, frozenTests } = step;
  const { isTest, isCode } = await halvesOf(step);
  // A landed commit has pawl's own tick in it, which is made afresh.
  const isKept = (path: string) => !(frozenTests && isTest(path) && !isCode(path)) && path !== task.tickIn?.file;
  return layCode(step, start.tree, frozenTests?.files ?? [], patch, isKept);
}

/** Lays one half of a stored patch on the tip. A conflict refuses it, which costs no attempt and starts an agent. */
export async function replayWork(step: Step, attempt: OpenAttempt, stored: string): Promise<AttemptWork | Verdict> {
  const { session, task, role, frozen } = step;
  const { objects } = session.project;
  if (stored === EMPTY_PATCH) return { tree: step.start.tree };
  if (stored === task.redTests && (await objects.damage(stored)))
    return refused([
      patchFinding('The tests that drift wrote for this task are not stored here.', 'Write them again.'),
    ]);
  const patch = await objects.get(stored);
  const { tree, conflicts } = await (role === 'tester' ? replayTests : replayCode)(step, patch);
  if (conflicts.length > 0) {
    await attempt.keepPatch(patch);
    const fix = `Make what ${task.id} changed there again, and keep what others have changed.`;
    return refused(
      conflicts.map((file) => patchFinding(`${file} has changed, and the task's change to it conflicts.`, fix, file)),
    );
  }
  const proofFile = frozen && role === 'tester' ? (await objects.json<FrozenTests>(frozen.proof)).claims : undefined;
  return { tree, proofFile };
}
