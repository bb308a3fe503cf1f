import { join } from 'node:path';
import type { PinnedPlan } from '../core/grant.ts';
import { Broken, fails, type SuiteRun } from '../core/results.ts';
import { tipsOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { count, some } from '../core/text.ts';
import { excerpt } from '../gates/analysis/excerpt.ts';
import { causeOf } from '../gates/analysis/failure-cause.ts';
import { NO_CHANGE } from '../gates/gate.ts';
import { treeOf } from '../git/trees.ts';
import { logDir } from '../project/project.ts';
import { obtain } from './remote.ts';
import type { Session } from './session.ts';

/** The head of the goal's branch, and what the suite says there. */
export interface Tip {
  commit: string;
  tree: string;
  suite: SuiteRun;
}

/** A session that builds on the goal's branch. */
export interface Run extends Session {
  tip: Tip;
  /** Untracked files that the suite leaves behind. An agent that runs it has not thereby written them. */
  litter: string[];
  /** Landings take turns: each is tested on what the last one left. */
  landing: Promise<unknown>;
}

/** Why a suite that ran can't judge anything, if it can't. */
function useless(suite: SuiteRun, plan: PinnedPlan): string | undefined {
  if (suite.runners.length === 0 && suite.record.exitCode !== 0) {
    return `exits ${suite.record.exitCode} before any change, and gives no result per test.\n${excerpt(suite.output, 'end')}`;
  }
  if (suite.tests.some(({ status }) => status === 'passed' || status === 'failed')) return undefined;
  const unloaded = suite.tests.filter(fails);
  const empty =
    suite.record.exitCode === 0 || /no tests? (files )?(found|ran)|Could not find|not found: /i.test(suite.output);
  if (unloaded.length === 0 && empty) return undefined;
  // Tests that a person wrote ahead of the code are no fault of the worktree.
  const message = unloaded[0]?.message ?? suite.output;
  const facts = {
    ...NO_CHANGE,
    changes: unloaded.map(({ file = '' }) => ({ path: file, status: 'added', kind: 'file' }) as const),
  };
  const awaited = plan.tasks.some(
    (task) => causeOf(message, false, facts, { plan, task, role: 'tester', unpinned: [] }).is === 'missing',
  );
  return awaited ? undefined : `runs no test.\n${excerpt(message, 'end')}`;
}

/** Proves that the suite runs in a worktree before anything is spent on an agent. */
export async function startRun(session: Session, plan: PinnedPlan, at?: string): Promise<Run | Stop> {
  const { project, goal, config, emit } = session;
  const commit = at ?? tipsOf(project.ledger.state(goal), session.repo).at(-1) ?? 'HEAD';
  const tree = await treeOf(project.git, commit);
  const log = join(logDir(project, goal, 'baseline'), `${commit.slice(0, 12)}.log`);
  emit({ type: 'doing', subject: 'baseline', what: config.test });

  const ran = await session.perform('suite', { commit, tree }, { log });
  emit({ type: 'idle', subject: 'baseline' });
  const why = ran instanceof Broken ? ran.reason : useless(ran.suite, plan)?.replace(/^/, `\`${config.test}\` `);
  if (ran instanceof Broken || why !== undefined) {
    const fix =
      'A worktree has only what is committed, and installed packages. Commit or install what is missing, list ignored files ' +
      `that it needs in .worktreeinclude, or correct "test" or "setup" in the config and approve that.\nThe whole output: ${log}`;
    return new Stop('broken', `The suite doesn't work in a fresh worktree, so no agent was started. ${why}`, fix);
  }

  const { suite, litter } = ran;
  const failing = suite.tests.filter(fails).map(({ id }) => id);
  if (!session.lease && !session.repo)
    session.record({ type: 'baseline.measured', goal, runners: suite.runners, failing: failing.slice(0, 200) });
  if (suite.runners.length === 0) {
    emit({
      type: 'note',
      text: 'No test runner was recognised, so the suite is judged by its exit code alone. That proof is weaker.',
    });
  }
  if (failing.length > 0) {
    emit({
      type: 'note',
      text: `${count(failing.length, 'test')} failed before the goal began, and no task answers for that: ${some(failing)}`,
    });
  }
  return { ...session, tip: { commit, tree, suite }, litter, landing: Promise.resolve() };
}

/** Brings `run.tip` to where the ledger has the branch, which another process may have landed on. */
export async function catchUp(run: Run): Promise<Broken | undefined> {
  const { project, goal, config, repo } = run;
  const latest = () => tipsOf(project.ledger.state(goal), repo).at(-1) ?? run.tip.commit;
  for (let commit = latest(); commit !== run.tip.commit; commit = latest()) {
    await obtain(project, goal, commit);
    const tree = await treeOf(project.git, commit);
    const stored = [...project.ledger.state(goal).tasks.values()].find(({ landed }) => landed?.commit === commit)
      ?.landed?.suite;
    const known: SuiteRun | undefined = stored && JSON.parse(project.objects.get(stored).toString());
    const ran = known?.record.command === config.test ? { suite: known } : await run.perform('suite', { commit, tree });
    if (ran instanceof Broken) return ran;
    if (commit === latest()) run.tip = { commit, tree, suite: ran.suite };
  }
  return undefined;
}
