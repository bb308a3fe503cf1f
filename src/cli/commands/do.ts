import { nameFor } from '../../core/plan/naming.ts';
import { Stop } from '../../core/stop.ts';
import { personAtTerminal } from '../../engine/approval.ts';
import { knownGoals } from '../../engine/authority.ts';
import { init } from '../../engine/init.ts';
import { newPlan } from '../../engine/planner.ts';
import type { Reply } from '../door.ts';
import { type Door, EXIT } from '../door.ts';
import { withProject } from '../open.ts';
import { say } from '../say.ts';
import { watching } from '../watch.ts';
import { decide } from './approve.ts';
import { shown } from './plan.ts';
import { runToEnd } from './run.ts';

export const doRequest = (door: Door, request: string, options: { goal?: string; jobs?: number }): Reply<'do'> =>
  withProject(door, async (project) => {
    const set = await init(project, undefined);
    if (set instanceof Stop) return set;
    if (set.created) say(door, `Wrote .pawl/config.yaml, with "test: ${set.config.test}".`);
    const known = knownGoals(project);
    const goal = options.goal ?? nameFor(request, (name) => known.includes(name));
    const unplanned = await watching(door, (watcher) => newPlan(project, goal, request, watcher));
    if (unplanned) return unplanned;

    if (personAtTerminal(project, process.stdin.isTTY === true, `pawl approve ${goal}`) instanceof Stop) {
      const plan = shown(project, goal);
      return plan instanceof Stop
        ? plan
        : { ...plan, exit: EXIT.person, text: `${plan.text}\nThen:  pawl run ${goal}` };
    }
    const decided = await decide(door, project, goal, 'review');
    return decided instanceof Stop ? decided : runToEnd(door, project, goal, options);
  });
