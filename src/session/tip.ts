import { join } from 'node:path';
import { type Broken, isBroken } from '../core/outcome.ts';
import type { SuiteRun } from '../core/results.ts';
import { tipsOf } from '../core/state.ts';
import { treeOf } from '../git/trees.ts';
import { logDir, type Project } from '../project/project.ts';
import { obtain } from './remote.ts';
import type { Session } from './session.ts';

/** A commit of the goal's branch, and what the suite says there. An attempt works on one, whatever lands meanwhile. */
export interface Tip {
  readonly commit: string;
  readonly tree: string;
  readonly suite: SuiteRun;
}

export const suiteLog = ({ project, goal }: Session, commit: string): string =>
  join(logDir(project, goal, 'baseline'), `${commit.slice(0, 12)}.log`);

/** The output is in the logs, and would make every stored result large. */
export const storeSuite = ({ objects }: Project, suite: SuiteRun): Promise<string> =>
  objects.put(JSON.stringify({ ...suite, output: '' }));

/** Runs the suite on a commit. */
export async function runSuiteOn(session: Session, commit: string): Promise<Tip | Broken> {
  const { project, goal } = session;
  await obtain(project, goal, commit);
  const tree = await treeOf(project.git, commit);
  const [base = commit] = tipsOf(await session.state(), session.repo);
  const suite = await session.perform(
    'suite',
    { commit, tree, baseline: commit === base ? 'first' : 'later' },
    { log: suiteLog(session, commit) },
  );
  return isBroken(suite) ? suite : { commit, tree, suite };
}

export async function rememberTip(session: Session, { commit, suite }: Tip): Promise<void> {
  const { project, goal } = session;
  await session.record({ type: 'suite.measured', goal, commit, suite: await storeSuite(project, suite) });
}

/** A commit with the suite's result that the ledger has for it. The suite is run only if there is none. */
export async function tipAt(session: Session, commit: string): Promise<Tip | Broken> {
  const stored = (await session.state()).suites.get(commit);
  const suite = stored === undefined ? undefined : await session.project.objects.json<SuiteRun>(stored);
  if (suite?.record.command === session.config.test) return { commit, tree: suite.record.tree, suite };
  const tip = await runSuiteOn(session, commit);
  if (!isBroken(tip)) await rememberTip(session, tip);
  return tip;
}
