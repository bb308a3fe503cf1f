import type { PinnedPlan } from '../core/grant.ts';
import { hashOf } from '../core/hash.ts';
import type { Route } from '../core/route/choice.ts';
import { standingOf } from '../core/standing.ts';
import { type GoalState, recordOf } from '../core/state.ts';
import { tail } from '../core/text.ts';
import { throughShell } from '../process/env.ts';
import { execute, mishap } from '../process/execute.ts';
import type { Session } from './session.ts';

const TIMEOUT_MS = 30_000;

export interface Notice {
  event: 'person' | 'done';
  task?: string;
  reason: string;
  fix?: string;
  /** The row or hash that it comes from, so that it is sent once however often it is noticed. */
  occasion: unknown;
}

/** What a person should hear of now. A task that waits is told at once, while others go on. */
export function noticesOf(plan: PinnedPlan, state: GoalState, route: Route): Notice[] {
  const notices = plan.tasks.flatMap((task): Notice | [] => {
    const { attempts, watched } = recordOf(state, task.id);
    const standing = standingOf(plan, state, task);
    const occasion = attempts.at(-1)?.seq ?? watched?.seq;
    return 'reason' in standing
      ? { event: 'person', task: task.id, reason: standing.reason, fix: standing.fix, occasion }
      : [];
  });
  const { reason } = route;
  if (route.route === 'done') notices.push({ event: 'done', reason, occasion: state.closed?.evidence });
  if (route.route === 'ask' && route.cause !== 'tasks' && route.cause !== 'broken')
    notices.push({ event: 'person', reason, fix: route.fix, occasion: [route.cause, state.decided] });
  if (route.route === 'task' && route.guards.some(({ holds }) => !holds))
    notices.push({ event: 'person', task: route.task.id, reason, occasion: state.decided });
  return notices;
}

/** Runs the config's `notify` for each notice that is new. Its failure changes nothing but a line of output. */
export async function notify({ project, goal, config, emit }: Session, notices: readonly Notice[]): Promise<void> {
  for (const { occasion, ...notice } of notices) {
    const key = hashOf([notice.event, notice.task, occasion]).slice(0, 16);
    if (!config.notify || (await project.ledger.state(goal)).notified.has(key)) continue;
    const env = {
      ...project.env,
      PAWL_GOAL: goal,
      PAWL_EVENT: notice.event,
      PAWL_TASK: notice.task ?? '',
      PAWL_REASON: notice.reason,
    };
    const input = `${JSON.stringify({ goal, ...notice })}\n`;
    const exit = await execute({
      argv: throughShell(config.notify),
      cwd: project.home,
      env,
      input,
      timeoutMs: TIMEOUT_MS,
    });
    if (exit.code !== 0)
      emit({
        type: 'note',
        text: `The notify command ${mishap(exit) ?? `exited ${exit.code}`}. ${tail(exit.output.trim(), 200)}`,
      });
    await project.ledger.append(goal, { type: 'person.notified', goal, key });
  }
}
