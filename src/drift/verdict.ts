import type { ReportedPromise } from '../outputs/drift.ts';
import type { ScannedPromise } from './scan.ts';

const CANNOT_TELL = "Nothing that it names is missing, and the code's words do not show that it is done.";

export function verdictOf({
  declaration: { ticked, goal },
  link: { lacks, reason },
  absence,
}: ScannedPromise): Pick<ReportedPromise, 'status' | 'reason'> {
  if (lacks === 'nothing') return { status: 'IMPLEMENTED', reason };
  // A task says what it means in its files and its body, however short its title.
  if (goal)
    return {
      status: 'PLANNED_NOT_IMPLEMENTED',
      reason: lacks === 'clarity' ? 'Its task has not landed here.' : reason,
    };
  if (lacks === 'clarity') return { status: 'AMBIGUOUS', reason };
  // Its writer says that it is open, and nothing shows otherwise.
  if (!ticked) return { status: 'PLANNED_NOT_IMPLEMENTED', reason };
  return absence
    ? { status: 'CLAIMED_NOT_IMPLEMENTED', reason: absence }
    : { status: 'AMBIGUOUS', reason: CANNOT_TELL };
}

export const verdictOfUnmerged = ({
  branch,
  commit,
}: NonNullable<ReportedPromise['landed']>): Pick<ReportedPromise, 'status' | 'reason'> => ({
  status: 'PLANNED_NOT_IMPLEMENTED',
  reason: `pawl has landed it on ${branch} as ${commit.slice(0, 7)}, and that is not merged here yet.`,
});
