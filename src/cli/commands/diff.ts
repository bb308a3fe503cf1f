import { Stop } from '../../core/stop.ts';
import type { Outputs } from '../../outputs/registry.ts';
import { knownGoals, resolveGoal } from '../../project/authority.ts';
import { withProject } from '../../project/open.ts';
import type { AttemptChoice } from '../../usecases/deliver/diff.ts';
import { attemptDiff, goalDiff } from '../../usecases/deliver/diff.ts';
import type { Answer, CliContext } from '../context.ts';

export const diff = (
  context: CliContext,
  first: string | undefined,
  second: string | undefined,
  choice: AttemptChoice,
): Promise<Answer<Outputs['diff']> | Stop | undefined> =>
  withProject(context, async (project) => {
    const known = await knownGoals(project);
    const isTaskAlone = first !== undefined && second === undefined && known.length === 1 && !known.includes(first);
    const [goal, task] = [await resolveGoal(project, isTaskAlone ? undefined : first), isTaskAlone ? first : second];
    if (goal instanceof Stop) return goal;
    if (task === undefined && (choice.attempt || choice.role))
      return new Stop('input', '--attempt and --role need a task.', `Name one: pawl diff ${goal} <task> --attempt 1`);
    const shown = await (task === undefined ? goalDiff(project, goal) : attemptDiff(project, goal, task, choice));
    if (shown instanceof Stop) return shown;
    const patch = shown.patch.toString();
    if (context.json || process.stdout.isTTY)
      return {
        json: { goal, task: task ?? null, ...shown, patch },
        text: patch.trimEnd() || 'There is no change.',
        verbatim: true,
      };
    // A patch that goes to a file or a program must keep every byte.
    process.stdout.write(shown.patch);
    return undefined;
  });
