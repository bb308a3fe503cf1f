import { Stop } from '../../core/stop.ts';
import { newPlan } from '../../planning/planner.ts';
import { writeUnplannedGoal } from '../../planning/request.ts';
import { knownGoals } from '../../project/authority.ts';
import { configPathFrom } from '../../project/config-file.ts';
import { withProject } from '../../project/open.ts';
import { personAtTerminal, refusedToAttempts } from '../../project/person.ts';
import type { Project } from '../../project/project.ts';
import { goalNameFor } from '../../prose/goal-name.ts';
import { type Proposal, propose } from '../../usecases/approve/approval.ts';
import { readIssue } from '../../usecases/deliver/pull-request.ts';
import { missingRemote } from '../../usecases/deliver/push.ts';
import { setUp } from '../../usecases/setup/init.ts';
import { type CliContext, EXIT, type Reply } from '../context.ts';
import { renderPlan } from '../render/plan.ts';
import { say } from '../say.ts';
import { watching } from '../watch.ts';
import { decide } from './approve.ts';
import { shown } from './plan.ts';
import { runAndDeliver } from './run.ts';
import { renderSetUp } from './setup.ts';

interface DoOptions {
  goal?: string;
  jobs?: number;
  /** False with `--no-plan`. */
  plan: boolean;
  issue?: number;
  pr?: boolean;
}

/** The person has typed the task's story themselves, so they are shown what that allows, and are not asked again. */
async function approveAsTyped(context: CliContext, project: Project, goal: string): Promise<Proposal | Stop> {
  const proposal = await propose(project, goal);
  if (proposal instanceof Stop) return proposal;
  say(context, `${renderPlan(proposal)}\n`);
  return decide(context, project, goal, 'review', proposal.code);
}

export async function doRequest(context: CliContext, words: string | undefined, options: DoOptions): Reply<'do'> {
  if (words === undefined && options.issue === undefined)
    return new Stop(
      'input',
      'Nothing was asked for.',
      'Give a request, as in: pawl do "add a CSV export". Or give --issue <number>.',
    );
  return withProject(context, async (project) => {
    const unready =
      refusedToAttempts(project, 'start a goal') ?? (options.pr ? await missingRemote(project) : undefined);
    if (unready) return unready;
    const { issue: number } = options;
    const issue =
      number === undefined ? undefined : await watching(context, (watcher) => readIssue(project, number, watcher));
    if (issue instanceof Stop) return issue;
    const set = await watching(context, (watcher) => setUp(project, { dir: context.dir }, watcher));
    if (set instanceof Stop) return set;
    if (set.created) say(context, renderSetUp(set, configPathFrom(project, context.dir)));

    const [request, known] = [{ words: words ?? '', issue }, await knownGoals(project)];
    const goal =
      options.goal ?? goalNameFor(issue ? `issue ${issue.number}` : request.words, (name) => known.includes(name));
    const unplanned = options.plan
      ? await watching(context, (watcher) => newPlan(project, goal, request, watcher, { provesSuite: true }))
      : await writeUnplannedGoal(project, goal, request);
    if (unplanned) return unplanned;

    if (personAtTerminal(project, process.stdin.isTTY === true, `pawl approve ${goal}`) instanceof Stop) {
      const plan = await shown(project, goal);
      return plan instanceof Stop
        ? plan
        : { ...plan, exit: EXIT.person, text: `${plan.text}\nThen:  pawl run ${goal}${options.pr ? ' --pr' : ''}` };
    }
    const decided = await (options.plan || issue
      ? decide(context, project, goal, 'review')
      : approveAsTyped(context, project, goal));
    return decided instanceof Stop ? decided : runAndDeliver(context, project, goal, options);
  });
}
