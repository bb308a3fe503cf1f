import type { Finding } from '../core/finding.ts';
import type { Task } from '../core/plan/story.ts';
import { tipsOf } from '../core/state.ts';
import { applyDiff, differingBlobs } from '../git/diffs.ts';
import type { Git } from '../git/git.ts';
import type { Session } from '../session/session.ts';

const refusal = (message: string, fix: string, file?: string): Finding => ({
  gate: 'patch',
  severity: 'block',
  file,
  message,
  fix,
});

/** A task that was made from files is bound to them as they were when the goal's branch began. */
export async function staleFindings({ project, goal }: Session, task: Task): Promise<Finding[]> {
  const [start] = tipsOf(project.ledger.state(goal), task.repo);
  const changed =
    start && Object.keys(task.hashes).length > 0 ? await differingBlobs(project.git, start, task.hashes) : [];
  const fix = `Commit what the task should start from, renew its hashes (pawl drift --goal ${goal}), then: pawl approve ${goal}`;
  return changed.map((file) =>
    refusal(`The diff is stale: ${file} is not as it was when the task was made from it.`, fix, file),
  );
}

/** The tree that a diff makes of the first of `bases` that it fits, or why it is refused whole. */
export async function treeFrom(
  git: Git,
  bases: readonly string[],
  diff: Buffer,
  scratchIndex: string,
): Promise<string | Finding[]> {
  const findings: Finding[] = [];
  for (const base of new Set(bases)) {
    const applied = await applyDiff(git, base, diff, scratchIndex);
    if ('tree' in applied) return applied.tree;
    const fix =
      applied.fault === 'stale'
        ? 'Make it again, from the files as they are now.'
        : 'Send one whole unified diff, as `git diff` prints it.';
    findings.push(refusal(`The diff is ${applied.fault}: ${applied.detail}.`, fix, applied.file));
  }
  return findings.slice(0, 1);
}
