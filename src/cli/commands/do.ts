import { nameFor } from '../../core/plan/naming.ts';
import { Stop } from '../../core/stop.ts';
import { newPlan } from '../../planning/planner.ts';
import { knownGoals } from '../../project/authority.ts';
import { configPathFrom, init } from '../../project/config-file.ts';
import { withProject } from '../../project/open.ts';
import { personAtTerminal } from '../../project/person.ts';
import type { Reply } from '../context.ts';
import { type CliContext, EXIT } from '../context.ts';
import { say } from '../say.ts';
import { watching } from '../watch.ts';
import { decide } from './approve.ts';
import { shown } from './plan.ts';
import { runToEnd } from './run.ts';

export const doRequest = (
  context: CliContext,
  request: string,
  options: { goal?: string; jobs?: number },
): Reply<'do'> =>
  withProject(context, async (project) => {
    const set = await init(project, undefined, context.dir);
    if (set instanceof Stop) return set;
    if (set.created) say(context, `Wrote ${configPathFrom(project, context.dir)}, with "test: ${set.config.test}".`);
    const known = await knownGoals(project);
    const goal = options.goal ?? nameFor(request, (name) => known.includes(name));
    const unplanned = await watching(context, (watcher) =>
      newPlan(project, goal, request, watcher, { provesSuite: true }),
    );
    if (unplanned) return unplanned;

    if (personAtTerminal(project, process.stdin.isTTY === true, `pawl approve ${goal}`) instanceof Stop) {
      const plan = await shown(project, goal);
      return plan instanceof Stop
        ? plan
        : { ...plan, exit: EXIT.person, text: `${plan.text}\nThen:  pawl run ${goal}` };
    }
    const decided = await decide(context, project, goal, 'review');
    return decided instanceof Stop ? decided : runToEnd(context, project, goal, options);
  });
