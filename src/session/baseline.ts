import { excerpt } from '../analysis/excerpt.ts';
import { causeOf } from '../analysis/failure-cause.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { isBroken, RUN_STOPPED } from '../core/outcome.ts';
import { packagesOf } from '../core/plan/task.ts';
import { fails, type SuiteRun } from '../core/results.ts';
import { hasHandCommits } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { headOf } from '../project/project.ts';
import { count, some } from '../prose/phrases.ts';
import { environmentStamp } from '../workspace/workspace.ts';
import type { Session } from './session.ts';
import { rememberTip, runSuiteOn, suiteLog, type Tip } from './tip.ts';

const MOST_RECORDED_FAILURES = 200;
const LACKS_PACKAGE = /Cannot find (package|module '[^./])|no required module provides/;

/** Why a suite that ran can't judge anything, if it can't. */
export function uselessBecause(suite: SuiteRun, plan: PinnedPlan | undefined): string | undefined {
  const { command, exitCode } = suite.record;
  if (suite.runners.length === 0 && exitCode !== 0)
    return `\`${command}\` exits ${exitCode} before any change, and gives no result per test.\n${excerpt(suite.output, 'end')}`;
  if (suite.tests.some(({ status }) => status === 'passed' || status === 'failed')) return undefined;
  const unloaded = suite.tests.filter(fails);
  const empty = exitCode === 0 || /no tests? (files )?(found|ran)|Could not find|not found: /i.test(suite.output);
  if (unloaded.length === 0 && empty) return undefined;
  // Tests that a person wrote ahead of the code are no fault of the worktree.
  const message = unloaded[0]?.message ?? suite.output;
  const changes = unloaded.map(({ file = '' }) => ({ path: file, status: 'added', kind: 'file' }) as const);
  // With no plan yet, any module of the project's own may be one that a task is to write.
  const awaited = plan
    ? plan.tasks.some(
        (task) => causeOf(message, false, { changes }, { task, packages: packagesOf(plan, task) }).is === 'missing',
      )
    : unloaded.length > 0 && !LACKS_PACKAGE.test(message);
  return awaited ? undefined : `\`${command}\` runs no test.\n${excerpt(message, 'end')}`;
}

/** Only what fails on the commit that the goal began from, or on pawl's own work over it, failed before the goal began. */
async function reportFailures(session: Session, { commit, suite }: Tip): Promise<void> {
  const { goal, repo, emit } = session;
  const state = await session.state();
  const failing = suite.tests.filter(fails).map(({ id }) => id);
  const isBaseline = repo !== undefined || commit === state.tips[0] || (!state.baseline && !hasHandCommits(state));
  if (isBaseline && repo === undefined) {
    const recorded = failing.slice(0, MOST_RECORDED_FAILURES);
    await session.record({ type: 'baseline.measured', goal, runners: suite.runners, failing: recorded });
  }
  const old = isBaseline ? failing : failing.filter((id) => state.baseline?.failing.includes(id));
  const later = failing.filter((id) => !old.includes(id));
  const notes = [
    suite.runners.length === 0 &&
      'No test runner was recognised, so the suite is judged by its exit code alone. That proof is weaker.',
    !suite.selectable &&
      `pawl can't choose which tests \`${suite.record.command}\` runs, so each measurement runs them all.`,
    suite.unsteady &&
      `${some(suite.unsteady)} failed, and passed when run again. It is flaky, and tasks must keep it passing.`,
    old.length > 0 &&
      `${count(old.length, 'test')} failed before the goal began, and no task answers for that: ${some(old)}`,
    later.length > 0 &&
      `${count(later.length, 'test')} failed on the branch as it is now, and the goal can't close until that is mended: ${some(later)}`,
  ];
  for (const text of notes) if (text) emit({ type: 'note', text });
}

/** A green result that any goal has stored for this commit, if nothing that it depended on has changed since. */
async function rememberedGreen(session: Session, commit: string): Promise<Tip | undefined> {
  const { ledger, objects } = session.project;
  // After a broken instrument, the world is in doubt.
  const hasBroken = [...(await session.state()).tasks.values()].some(
    ({ attempts }) => attempts.at(-1)?.end?.outcome === 'broken',
  );
  if (session.onFleet || hasBroken) return undefined;
  for (const { suites } of await ledger.states()) {
    const stored = suites.get(commit);
    const suite = stored === undefined ? undefined : await objects.json<SuiteRun>(stored);
    if (suite?.record.exitCode === 0 && suite.environment === environmentStamp(session.pool.settings))
      return { commit, tree: suite.record.tree, suite };
  }
  return undefined;
}

async function workingSuite(session: Session, plan: PinnedPlan | undefined, commit: string): Promise<Tip | Stop> {
  const { config, goal, emit } = session;
  emit({ type: 'doing', subject: 'baseline', what: config.test });
  const tip = (await rememberedGreen(session, commit)) ?? (await runSuiteOn(session, commit));
  emit({ type: 'idle', subject: 'baseline' });
  if (session.signal.aborted) return new Stop('broken', RUN_STOPPED, `pawl run ${goal}`);

  // Where a person's commits may have broken the suite, it is for the gates to say so.
  const edited = hasHandCommits(await session.state());
  const why = isBroken(tip) ? tip.reason : edited ? undefined : uselessBecause(tip.suite, plan);
  if (isBroken(tip) || why !== undefined) {
    const fix =
      'A worktree has only what is committed, and installed packages. Commit or install what is missing, list ignored files ' +
      `that it needs in .worktreeinclude, or correct "test" or "setup" in the config${plan ? ' and approve that' : ''}.\nThe whole output: ${suiteLog(session, commit)}`;
    return new Stop('broken', `The suite doesn't work in a fresh worktree, so no agent was started. ${why}`, fix);
  }
  await rememberTip(session, tip);
  return tip;
}

/** Proves that the suite runs in a worktree before anything is spent on an agent. */
export async function proveSuiteRuns(session: Session, plan: PinnedPlan, commit: string): Promise<Tip | Stop> {
  const tip = await workingSuite(session, plan, commit);
  if (!(tip instanceof Stop)) await reportFailures(session, tip);
  return tip;
}

/** The same for a request, before a planner is paid or a person reads a plan. The run that follows reuses the result. */
export async function checkSuiteBeforePlanning(session: Session): Promise<Stop | undefined> {
  const head = await headOf(session.project);
  const tip = head instanceof Stop ? head : await workingSuite(session, undefined, head);
  return tip instanceof Stop ? tip : undefined;
}
