import type { Finding } from '../core/finding.ts';
import { applyDiff } from '../git/diffs.ts';
import type { Git } from '../git/git.ts';

export const patchFinding = (message: string, fix: string, file?: string): Finding => ({
  gate: 'patch',
  severity: 'block',
  file,
  message,
  fix,
});

/** The tree that a diff makes of the first of `bases` that it fits, or why it is refused whole. */
export async function treeFrom(git: Git, bases: readonly string[], diff: Buffer): Promise<string | Finding[]> {
  const findings: Finding[] = [];
  for (const base of new Set(bases)) {
    const applied = await applyDiff(git, base, diff);
    if ('tree' in applied) return applied.tree;
    const fix =
      applied.fault === 'stale'
        ? 'Make it again, from the files as they are now.'
        : 'Send one whole unified diff, as `git diff` prints it.';
    findings.push(patchFinding(`The diff is ${applied.fault}: ${applied.detail}.`, fix, applied.file));
  }
  return findings.slice(0, 1);
}
