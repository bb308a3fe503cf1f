// What a goal needs of a person, and what they may do next.

import type { Route } from '../../core/route/choice.ts';
import { type WaitsFor, waitsOn } from '../../core/standing.ts';
import { recordOf } from '../../core/state.ts';
import { describeWidening } from '../../core/widening.ts';
import type { Need, Status } from '../../outputs/status.ts';
import type { GoalFacts } from './task-status.ts';

export type StatusSoFar = Omit<Status, 'needs' | 'next'>;

const KINDS: Record<WaitsFor, Need['kind']> = {
  answer: 'answer',
  advice: 'answer',
  confirmation: 'confirm',
  decision: 'look',
};

const AWAITS_PLANNER =
  'You have approved it with autonomy. No task can start until the planner has gone over the plan.';

/** What the route asks of a person, unless that is only what the tasks ask for themselves. */
const obstacleIn = (route: Route) =>
  route.route === 'ask' && route.cause !== 'tasks' && route.cause !== 'broken' ? route : undefined;

const goOn = ({ goal, sync }: StatusSoFar): string => `pawl ${sync ? 'sync' : 'run'} ${goal}`;

function needsOfGoal(status: StatusSoFar, route: Route): Need[] {
  const { goal, state, reason, changed, proposal, grant, cutOff, problems, fix = goOn(status) } = status;
  const approval = (text: string): Need => ({ goal, kind: 'approval', text, fix: `pawl approve ${goal}` });
  if (grant === 'not yet gated') return [{ goal, kind: 'look', text: AWAITS_PLANNER, fix }];
  if (problems) return [approval('Its plan has an error, and cannot be approved as it is.')];
  if (state === 'unapproved') return [approval(reason)];
  const needs: Need[] = [];
  if (changed.length > 0 && (state !== 'done' || proposal))
    needs.push(approval(`The plan has changed since its approval: ${changed.join(', ')}`));
  const obstacle = obstacleIn(route);
  if (obstacle) needs.push({ goal, kind: 'look', text: reason, fix, offersRun: obstacle.cause === 'refused' });
  if (state === 'ready')
    needs.push({ goal, kind: 'run', text: cutOff ? reason : `No run is going. ${reason}`, fix, offersRun: true });
  return needs;
}

export function needsOf(status: StatusSoFar, route: Route, { pinned, state }: GoalFacts): Need[] {
  const { goal, tasks, monitors } = status;
  const stuck = tasks.flatMap(({ id, state: is, reason: text = '', fix, widening }, at): Need | [] => {
    const task = pinned?.tasks[at];
    if (!task || !fix) return [];
    const kind = KINDS[waitsOn(pinned, state, task) ?? 'decision'];
    const offer = widening && { widening, words: describeWidening(widening) };
    const attempt = recordOf(state, id).attempts.at(-1)?.start.attempt;
    return {
      goal,
      task: id,
      kind,
      text,
      fix,
      offer,
      attempt,
      offersRun: is === 'broken' && status.state !== 'running',
    };
  });
  const failing = monitors
    .filter((monitor) => monitor.state === 'failing')
    .map(
      ({ id, reason: text = '' }): Need => ({
        goal,
        task: id,
        kind: 'look',
        text,
        fix: 'Mend what it watches, or plan a task that does.',
      }),
    );
  return [...needsOfGoal(status, route), ...stuck, ...failing];
}

export function nextStepsOf(status: StatusSoFar, route: Route): Status['next'] {
  const { state, goal, branch, onBranch, merged, fix, proposal, sync, landed } = status;
  const step = (to: string, command: string) => [{ to, command }];
  if (proposal && (route.route === 'done' || state === 'unapproved'))
    return step('The planner proposes a change to the plan. To read and approve it', `pawl approve ${goal}`);
  if (state === 'done' && merged) return [];
  if (state === 'done' && !onBranch) return step(`To bring ${branch} up to date here`, `pawl run ${goal}`);
  if (state === 'done')
    return [...step('To open a pull request', `pawl pr ${goal}`), ...step('To merge it', `git merge ${branch}`)];
  if (state === 'watching') return step('To keep watch', `pawl run ${goal} --watch`);
  if (state === 'ready') return step('To go on', goOn(status));
  const isMergeable = onBranch && !sync && !merged && state !== 'refused' && state !== 'running' && landed > 0;
  return [
    ...(fix && (state === 'unapproved' || obstacleIn(route)) ? step('Next', fix) : []),
    ...(state === 'waiting' && route.route === 'wait'
      ? step('To wait for that, and go on', `pawl run ${goal} --watch`)
      : []),
    ...(isMergeable ? step('To merge what has landed', `git merge ${branch}`) : []),
  ];
}
