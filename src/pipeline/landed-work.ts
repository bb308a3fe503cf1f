// Gathers what the final gate needs to know of the branch: whether all that landed still holds on its tip.

import { withTestsOf } from '../analysis/restoration.ts';
import type { FileChange } from '../core/change.ts';
import type { Finding } from '../core/finding.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { type Broken, isBroken } from '../core/outcome.ts';
import { type FrozenTests, fails, failsBesideTests, type SuiteRun } from '../core/results.ts';
import { hasHandCommits } from '../core/state.ts';
import {
  type BranchStep,
  frozenFilesIn,
  lostTestFindings,
  suiteFindings,
  undoneFindings,
} from '../gates/landed-work.ts';
import { changesBetween, filesIn, readFiles } from '../git/trees.ts';
import type { Session } from '../session/session.ts';
import { runSuiteOn, type Tip, tipAt } from '../session/tip.ts';

/** Each step that the branch has taken since its base: a landing, or a person's commits. */
async function historyOf(session: Session, plan: PinnedPlan): Promise<BranchStep[]> {
  const { git, objects } = session.project;
  const state = await session.state();
  const records = new Map([...state.tasks].map(([id, record]) => [record.landed?.commit, { id, ...record }]));
  const steps: BranchStep[] = [];
  for (const [at, commit] of state.tips.slice(1).entries()) {
    const changes: FileChange[] = await changesBetween(git, state.tips[at] ?? commit, commit);
    const { id, landed, frozen } = records.get(commit) ?? {};
    const landing = id !== undefined && {
      task: id,
      // A person who takes a task out of the plan no longer asks for its work.
      planned: plan.tasks.some((task) => task.id === id),
      testFiles: frozen ? (await objects.json<FrozenTests>(frozen.proof)).files : [],
      tests: landed?.suite ? (await objects.json<SuiteRun>(landed.suite)).tests : [],
    };
    steps.push({ changes, landing: landing || undefined });
  }
  return steps;
}

/** What fails on the tip that did not fail when the goal began. A failure gets a second run, in case it was chance. */
async function judgeSuite(session: Session, tip: Tip, history: readonly BranchStep[]): Promise<Finding[] | Broken> {
  if (!tip.suite.tests.some(fails) && !failsBesideTests(tip.suite)) return [];
  const base = await tipAt(session, (await session.state()).tips[0] ?? tip.commit);
  if (isBroken(base)) return base;
  if (suiteFindings(base.suite, tip.suite, history).length === 0) return [];
  const again = await runSuiteOn(session, tip.commit);
  return isBroken(again) ? again : suiteFindings(base.suite, again.suite, history);
}

/** Runs the tasks' tests as they landed, whatever a person has made of them since. */
async function judgeFrozenTests(
  session: Session,
  { commit, tree, suite }: Tip,
  history: readonly BranchStep[],
  log: string,
): Promise<Finding[] | Broken> {
  const files = frozenFilesIn(history);
  const now = await readFiles(
    session.project.git,
    tree,
    files.map(({ path }) => path),
  );
  const edits: [string, string][] = [];
  for (const { path, text } of files)
    if (now.get(path) !== text) edits.push([path, await withTestsOf(path, text, now.get(path))]);
  const run = edits.length > 0 ? await session.perform('suite', { commit, tree, edits }, { log }) : suite;
  return isBroken(run) ? run : lostTestFindings(files, run);
}

export async function judgeLandedWork(
  session: Session,
  plan: PinnedPlan,
  tip: Tip,
  log: string,
): Promise<Finding[] | Broken> {
  // Without a person's commits, each landing's own gates have seen to all that came before it.
  const history = hasHandCommits(await session.state()) ? await historyOf(session, plan) : [];
  const failing = await judgeSuite(session, tip, history);
  if (isBroken(failing) || failing.length > 0 || history.length === 0) return failing;

  const touched = history.flatMap(({ landing, changes }) => (landing ? [] : changes.map(({ path }) => path)));
  const { git } = session.project;
  const paths = new Set(await filesIn(git, tip.tree));
  const undone = undoneFindings(history, { paths, texts: await readFiles(git, tip.tree, touched) });
  return undone.length > 0 ? undone : judgeFrozenTests(session, tip, history, log);
}
