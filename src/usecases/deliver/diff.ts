import { branchOf } from '../../core/plan/paths.ts';
import { REPLAY, standingBranch } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { suggest } from '../../core/text.ts';
import { patchBetween } from '../../git/trees.ts';
import { situationOf } from '../../project/authority.ts';
import type { Project } from '../../project/project.ts';
import { some } from '../../prose/phrases.ts';

export interface AttemptChoice {
  attempt?: number;
  role?: 'tester' | 'builder';
}

export interface Shown {
  patch: Buffer;
  attempt?: string;
  outcome?: string;
}

/** All that has landed on the goal's branch, as one patch. */
export async function goalDiff(project: Project, goal: string): Promise<Shown | Stop> {
  const [base, ...later] = standingBranch(await project.ledger.state(goal)).tips;
  const tip = later.at(-1);
  if (base === undefined || tip === undefined) return { patch: Buffer.alloc(0) };
  if (await project.git.commitOf(tip)) return { patch: await patchBetween(project.git, base, tip) };
  return new Stop(
    'refused',
    `This repository no longer has the commits of ${branchOf(goal)}.`,
    `Each task's patch is kept: pawl diff ${goal} <task>`,
  );
}

/** One attempt's change, whatever became of it. A number is the builder's, or the tester's if the builder has made none such. */
export async function attemptDiff(
  project: Project,
  goal: string,
  task: string,
  { attempt, role }: AttemptChoice,
): Promise<Shown | Stop> {
  const { state, authority } = await situationOf(project, goal);
  const known = [
    ...new Set([...(authority.holds ? authority.plan.tasks.map(({ id }) => id) : []), ...state.tasks.keys()]),
  ];
  const id = known.find((one) => one.toLowerCase() === task.toLowerCase());
  if (id === undefined)
    return new Stop(
      'input',
      `${goal} has no task "${task}".`,
      known.length > 0 ? suggest(task, known) : `See: pawl status ${goal}`,
    );
  const all = [...state.attempts.values()].filter(({ start, end }) => start.task === id && end?.patch);
  const fitting = all.filter(
    ({ start }) =>
      (role ?? start.role) === start.role &&
      (attempt === undefined || (start.number === attempt && start.host !== REPLAY)),
  );
  const chosen = (attempt && fitting.findLast(({ start }) => start.role === 'builder')) || fitting.at(-1);
  if (chosen?.end?.patch)
    return {
      patch: await project.objects.get(chosen.end.patch),
      attempt: chosen.start.attempt,
      outcome: chosen.end.outcome,
    };
  const made = all.map(({ start }) => `${start.role} ${start.number}`);
  return made.length > 0
    ? new Stop('input', `${id} has no such attempt with a change.`, `It has: ${some(made, 12)}.`)
    : new Stop('input', `No attempt at ${id} has left a change yet.`, `See: pawl status ${goal}`);
}
