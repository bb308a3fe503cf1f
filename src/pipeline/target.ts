import { editInTree } from '../git/edit-trees.ts';
import { ticked } from '../importers/tick.ts';
import type { Start } from '../proof/run-commands.ts';
import type { Step } from './step.ts';

/** The tree with the task's item ticked in the file that it came from, if the plan asks for that and the item is there. */
async function withTick({ session, task: { tickIn }, role }: Step, tree: string): Promise<string> {
  if (!tickIn || role !== 'builder') return tree;
  const { git } = session.project;
  return editInTree(git, tree, tickIn.file, (text) => ticked(text, tickIn.item));
}

/**
 * What is measured, and may land: the work, and pawl's own tick. The tick is no part of the work's patch, so tasks that
 * run side by side never conflict over it.
 */
export async function targetOf(step: Step, work: string, parent: string): Promise<Start> {
  const tree = await withTick(step, work);
  return { tree, commit: await step.makeCommit(tree, parent) };
}
