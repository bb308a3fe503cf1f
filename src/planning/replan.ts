import type { PinnedPlan } from '../core/grant.ts';
import { intakeFile } from '../core/plan/paths.ts';
import type { Replan } from '../core/route/replan.ts';
import { Stop } from '../core/stop.ts';
import { changedSince, readPlanFiles } from '../project/plan-files.ts';
import { missingHost } from '../session/agent.ts';
import { notify } from '../session/notify.ts';
import type { Session } from '../session/session.ts';
import { runPlanner } from './planner.ts';

/**
 * The replan that a run owes. Under autonomy it starts from the pinned stories, so that no edit on disk is pinned unread.
 * Under review it builds on the proposal that lies there. One that fails is recorded, and approved work goes on.
 */
export async function replan(session: Session, plan: PinnedPlan, { cause, reason }: Replan): Promise<Stop | undefined> {
  const { project, goal, config, emit } = session;
  const through = (await project.ledger.head()).seq;
  const files = plan.mode === 'autonomy' ? plan.files : readPlanFiles(project.home, goal);
  emit({ type: 'note', text: `Replanning. ${reason}` });
  const draft = {
    charterFixed: plan.mode === 'autonomy',
    limits: plan.intake,
    // A follow-up opens the prompt, in the person's own words.
    request: cause === 'follow-up' ? undefined : `Revise the plan where that is needed. ${reason}`,
  };
  const stop =
    files instanceof Stop
      ? files
      : ((session.onFleet ? undefined : missingHost(project, config, ['planner'])) ??
        (await runPlanner(session, { ...draft, files: files.has(intakeFile(goal)) ? files : plan.files })));
  if (session.signal.aborted || stop?.outcome === 'not-admitted') return undefined;
  if (stop && (await project.ledger.state(goal)).outage) return stop;

  await session.record({ type: 'replan.ended', goal, through, cause: reason, failure: stop?.message });
  const changed = plan.mode === 'review' && !stop ? changedSince(project.home, goal, plan.files) : [];
  if (changed.length > 0 && cause === 'follow-up') await session.record({ type: 'followup.proposed', goal });
  const proposal = changed.length > 0 && {
    reason: `The planner proposes a change to ${changed.join(', ')}.`,
    fix: `pawl approve ${goal}`,
  };
  const news = stop ? { reason: `The replan came to nothing. ${stop.message}`, fix: stop.fix } : proposal;
  if (!news) return undefined;
  emit({ type: 'note', text: `${news.reason} Approved work goes on. Next: ${news.fix}` });
  await notify(session, [
    { event: 'person', ...news, occasion: stop ? through : (await project.ledger.state(goal)).gated?.hash },
  ]);
  return undefined;
}
