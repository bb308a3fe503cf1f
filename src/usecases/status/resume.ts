import { remaining } from '../../core/budget.ts';
import { placeOf } from '../../core/finding.ts';
import type { PinnedPlan } from '../../core/grant.ts';
import { branchOf, intakeFile } from '../../core/plan/paths.ts';
import type { Route } from '../../core/route/choice.ts';
import { attemptBudgetOf, latestFindings, standingOf } from '../../core/standing.ts';
import { type GoalState, leaseOn, recordOf } from '../../core/state.ts';
import { head } from '../../core/text.ts';
import { situationOf } from '../../project/authority.ts';
import type { Asker } from '../../project/caller.ts';
import type { Project } from '../../project/project.ts';
import { count, some } from '../../prose/phrases.ts';
import { routeFor } from './next.ts';

const section = (title: string, body: string): string => body && `# ${title}\n\n${body}`;

function stepOf(project: Project, state: GoalState, route: Route): string {
  const { goal } = state;
  if (route.route === 'ask') return `${route.reason} That is for a person: ${route.fix}`;
  if (route.route === 'inbox')
    return [
      route.reason,
      ...route.messages.map((text) => `> ${head(text, 500)}`),
      `To go on with them: pawl run ${goal}`,
    ].join('\n');
  if (route.route === 'done') return `${route.reason} What is left is to merge ${branchOf(goal)}.`;
  if (route.route === 'wait') return route.reason;
  if (route.route !== 'task') return `${route.reason} To do that: pawl run ${goal}`;
  const { task, guards } = route;
  const lease = leaseOn(state, task.id, project.clock.now());
  const way = lease
    ? `Work in ${lease.worktree}, then: pawl submit ${goal} ${task.id}`
    : `Take it with \`pawl claim ${goal} ${task.id}\`, or leave it to \`pawl run ${goal}\`.`;
  const barred = guards.find(({ kind, holds }) => kind === 'scope' && !holds);
  return [
    `${task.id}: ${task.title}`,
    head(task.prose, 1500),
    `It may write ${some([...task.files, ...task.tests], 12)}.`,
    barred?.reason ?? way,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The selected task's own, or where none is selected those of the tasks that a person is asked about. */
function findingsOf(plan: PinnedPlan, state: GoalState, route: Route): string {
  const stuck =
    route.route === 'ask' ? plan.tasks.filter((task) => 'reason' in standingOf(plan, state, task)).slice(0, 5) : [];
  const rows = ('task' in route ? [route.task] : stuck).flatMap((task) => {
    const standing = standingOf(plan, state, task);
    const findings = latestFindings(recordOf(state, task.id)).filter(({ severity }) => severity === 'block');
    return [
      ...('reason' in standing ? [standing.reason] : []),
      ...findings.map((one) => `[${one.gate}] ${placeOf(one)} ${one.message}`),
    ].map((row) => `- ${task.id}: ${head(row, 500)}`);
  });
  return [...rows, ...(state.closeRefusal ?? []).map(({ gate, message }) => `- [${gate}] ${head(message, 500)}`)]
    .slice(0, 8)
    .join('\n');
}

function budgetOf(plan: PinnedPlan, state: GoalState, route: Route): string {
  const { budget } = plan.intake;
  const { ms, usd } = remaining(budget, state);
  const standing = route.route === 'task' ? standingOf(plan, state, route.task) : undefined;
  const attempts = route.route === 'task' ? attemptBudgetOf(plan, route.task) : 0;
  return [
    `${Math.max(0, Math.floor(ms / 60_000))} of ${count(budget.minutes, 'minute')}`,
    usd !== undefined && `$${Math.max(0, usd).toFixed(2)} of $${budget.usd?.toFixed(2)}`,
    standing?.is === 'open' &&
      `${attempts - standing.refusals} of the ${standing.role}'s ${count(attempts, 'attempt')} at this task`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** The prompt that continues a goal, from the ledger and pinned text alone. What they can't tell is listed, not guessed. */
export async function resume(
  project: Project,
  goal: string,
  asker: Asker,
): Promise<{ goal: string; route: Route['route']; prompt: string; missing: string[] }> {
  const route = await routeFor(project, goal, asker);
  const { state, authority } = await situationOf(project, goal);
  const plan = authority.holds ? authority.plan : undefined;
  const missing = [
    ...(route.route === 'ask' ? route.missing : authority.holds ? [] : ["a person's approval"]),
    ...(plan?.intake.text === '' ? [`an objective in ${intakeFile(goal)}`] : []),
  ];
  const landed = [...state.tasks].flatMap(([id, record]) =>
    record.landed ? `${id} (${record.landed.commit.slice(0, 7)})` : [],
  );
  const parts = [
    `You are continuing the pawl goal "${goal}". This approves nothing: only pawl's gates say what is done.`,
    section(
      'Objective',
      plan ? head(plan.intake.text.replace(/^#+ /gm, ''), 2000) : 'No text is pinned, so there is none to go by.',
    ),
    section('Landed', landed.length > 0 ? `On ${branchOf(goal)}: ${some(landed.toReversed(), 30)}` : 'Nothing yet.'),
    plan && section('Last findings', findingsOf(plan, state, route)),
    plan && section('Budget left', budgetOf(plan, state, route)),
    section('Next step', stepOf(project, state, route)),
    section('Missing', missing.map((one) => `- ${one}`).join('\n')),
  ];
  return { goal, route: route.route, prompt: parts.filter(Boolean).join('\n\n'), missing };
}
