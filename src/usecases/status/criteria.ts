import type { CriterionProof } from '../../core/criterion-proof.ts';
import { criteriaOf } from '../../core/plan/criteria.ts';
import type { Task } from '../../core/plan/story.ts';
import type { TaskRecord } from '../../core/state.ts';

/** A task's criteria as they landed, or else as its latest attempt left them. */
export function criteriaStatusOf(task: Task, { landed, attempts, lanes = [] }: TaskRecord): CriterionProof[] {
  if (task.kind === 'monitor') return [];
  if (landed?.criteria) return landed.criteria;
  const latest = [...attempts, ...lanes].sort((a, b) => a.seq - b.seq).findLast(({ end }) => end?.criteria)
    ?.end?.criteria;
  return criteriaOf(task).list.map(({ id, text }): CriterionProof => {
    if (landed)
      return {
        id,
        text,
        status: 'unproven',
        tests: [],
        reason: 'It landed under a pawl that did not measure criteria.',
      };
    // The task may have been edited since that attempt.
    return latest?.find((one) => one.id === id && one.text === text) ?? { id, text, status: 'pending', tests: [] };
  });
}
