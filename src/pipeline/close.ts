import { statement } from '../core/evidence.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { isBroken, isOutcome, passed, type Verdict } from '../core/outcome.ts';
import { hasReviewer } from '../core/plan/config.ts';
import type { Route } from '../core/route/choice.ts';
import { recordOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import type { Session } from '../session/session.ts';
import { type Tip, tipAt } from '../session/tip.ts';
import { reviewTogether } from './review.ts';
import { proveExamples, proveTip } from './tip-gates.ts';

type Closing = Extract<Route, { route: 'close' }>;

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
  const result = await session.branch.withLockedTip((commit) => closeOn(commit, session, plan, closing));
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
