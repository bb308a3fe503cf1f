import { join } from 'node:path';
import { NO_CHANGE } from '../analysis/facts.ts';
import { statement } from '../core/evidence.ts';
import { blocks } from '../core/finding.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { isBroken, isOutcome, passed, refused, type Verdict } from '../core/outcome.ts';
import { hasReviewer } from '../core/plan/config.ts';
import { examplesOf } from '../core/plan/criteria.ts';
import type { CommandRun } from '../core/results.ts';
import type { Route } from '../core/route/choice.ts';
import { hasHandCommits, recordOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { checks } from '../gates/checks.ts';
import { example } from '../gates/example.ts';
import { logDir } from '../project/project.ts';
import { count } from '../prose/phrases.ts';
import type { Session } from '../session/session.ts';
import { type Tip, tipAt } from '../session/tip.ts';
import { judgeLandedWork } from './landed-work.ts';
import { reviewTogether } from './review.ts';

type Closing = Extract<Route, { route: 'close' }>;

/** The goal's `done` commands. After a person's commits, the checks that each task landed under are run again too. */
async function finalCommands(session: Session, { config, intake, tasks }: PinnedPlan): Promise<string[]> {
  const state = await session.state();
  if (!hasHandCommits(state)) return intake.done;
  const landed = tasks.filter(({ id, repo }) => repo === undefined && recordOf(state, id).landed);
  return [...new Set([...config.checks, ...landed.flatMap((task) => task.checks), ...intake.done])];
}

/** The final gate's own part: the suite, the landed work and the commands all hold on the tip. */
async function proveTip(session: Session, plan: PinnedPlan, tip: Tip): Promise<CommandRun[] | Verdict> {
  const { project, goal, emit } = session;
  const log = join(logDir(project, goal, 'close'), `${tip.commit.slice(0, 12)}.log`);
  const lost = await judgeLandedWork(session, plan, tip, log);
  if (isBroken(lost)) return lost;
  if (blocks(lost)) return refused(lost);

  const commands = await finalCommands(session, plan);
  if (commands.length === 0) return [];
  emit({ type: 'doing', subject: 'close', what: commands.join(', ') });
  const done = await session.perform('commands', { commit: tip.commit, tree: tip.tree, commands }, { log });
  if (isBroken(done)) return done;
  const measured = { before: tip.suite, after: tip.suite, checks: done.ran, rewritten: [], unsteady: [] };
  const findings = checks.judgeRuns(NO_CHANGE, measured);
  return blocks(findings) ? refused(findings) : done.ran;
}

/** The examples of every task that has landed still hold on the tip. */
async function proveExamples(
  session: Session,
  { tasks }: PinnedPlan,
  { commit, tree, suite }: Tip,
): Promise<Verdict | undefined> {
  const state = await session.state();
  const examples = tasks
    .filter(({ id, repo }) => repo === undefined && recordOf(state, id).landed)
    .flatMap((task) => examplesOf(task).map((one) => ({ ...one, id: `${one.id} of ${task.id}` })));
  if (examples.length === 0) return undefined;
  session.emit({ type: 'doing', subject: 'close', what: count(examples.length, 'example') });
  const log = join(logDir(session.project, session.goal, 'close'), `${commit.slice(0, 12)}.log`);
  const done = await session.perform('commands', { commit, tree, commands: [], examples }, { log });
  if (isBroken(done)) return done;
  const measured = { before: suite, after: suite, checks: [], examples: done.examples, rewritten: [], unsteady: [] };
  const findings = example.judgeRuns(NO_CHANGE, measured);
  return findings.length > 0 ? refused(findings) : undefined;
}

/** The reviewer looks at how the tasks fit together. One task alone has been reviewed already. */
async function reviewWave(session: Session, plan: PinnedPlan, ids: readonly string[], tip: Tip): Promise<Verdict> {
  if (!hasReviewer(plan.config) || ids.length < 2) return passed();
  const state = await session.state();
  const commits = new Set(ids.map((id) => recordOf(state, id).landed?.commit));
  const base = state.tips[state.tips.findIndex((commit) => commits.has(commit)) - 1] ?? tip.commit;
  const tasks = plan.tasks.filter(({ id }) => ids.includes(id));
  return reviewTogether(session, plan, tasks, base, tip.commit);
}

async function closeOn(commit: string, session: Session, plan: PinnedPlan, closing: Closing): Promise<Verdict> {
  const { project, goal } = session;
  const { tasks, final } = closing;
  const tip = await tipAt(session, commit);
  if (isBroken(tip)) return tip;
  const ran = (await proveExamples(session, plan, tip)) ?? (final ? await proveTip(session, plan, tip) : []);
  const verdict = isOutcome(ran) ? ran : await reviewWave(session, plan, tasks, tip);
  if (verdict.outcome === 'refused') await session.record({ type: 'close.refused', goal, findings: verdict.findings });
  if (isOutcome(ran) || verdict.outcome !== 'passed') return verdict;

  await session.record({ type: 'wave.closed', goal, tasks });
  if (!final) return verdict;
  const predicate = { goal, plan: plan.hash, suite: tip.suite.record, done: ran.map(({ record }) => record) };
  const subject = [{ name: goal, digest: { gitTree: tip.tree } }];
  const evidence = await project.objects.put(statement('goal', subject, predicate));
  await session.record({ type: 'goal.closed', goal, commit, plan: plan.hash, evidence });
  return verdict;
}

/** The gate of a wave, or of the goal. Returns only what the goal's status would not tell. */
export async function close(session: Session, plan: PinnedPlan, closing: Closing): Promise<Stop | undefined> {
  const { goal, emit } = session;
  const result = await session.branch.close((commit) => closeOn(commit, session, plan, closing));
  if (result.outcome === 'stopped') return result;
  if (result.outcome === 'asked')
    return new Stop('person', `The reviewer asks: ${result.reason}`, `Answer in the plan, then: pawl approve ${goal}`);
  if ('reason' in result)
    return new Stop('broken', `The closing gate has no verdict. ${result.reason}`, `Mend that, then: pawl run ${goal}`);
  const what = closing.final ? "the goal's final gate passed" : "the wave's gate passed";
  const { findings } = result;
  if (result.outcome === 'passed') emit({ type: 'passed', subject: 'close', what, findings });
  else emit({ type: 'refused', subject: 'close', findings });
  return undefined;
}
