import type { Plan } from './plan.ts';
import type { Task } from './story.ts';

/** The packages that a task may add. */
export const packagesOf = ({ intake }: Pick<Plan, 'intake'>, task: Task): string[] => [
  ...task.packages,
  ...intake.packages,
];
