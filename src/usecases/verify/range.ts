// Reads a range of commits. One that is empty by accident, or cut short, must never pass as proven.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Stop } from '../../core/stop.ts';
import type { Repository } from '../../git/git.ts';
import { listCommits } from '../../git/history.ts';

const EXAMPLE = 'Write it as git does, such as main..pawl/csv-export.';
const UNSHALLOW = 'Fetch the history: git fetch --unshallow. With actions/checkout, set fetch-depth to 0.';

/** The commits whose parents a shallow clone lacks. */
export function shallowEdgeOf({ commonDir }: Repository): string[] {
  const file = join(commonDir, 'shallow');
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}

/** The commits of a range, the oldest first, or the one commit that is named. */
export async function commitsOfRange(repository: Repository, range: string): Promise<string[] | Stop> {
  const { git } = repository;
  const [, base] = /^(.*?)\.\./.exec(range) ?? [];
  // git would read an empty base as HEAD. A forge gives zeros for a branch that is new.
  if (base === '' || /^0{40,}$/.test(base ?? ''))
    return new Stop('input', `The range "${range}" has no base, so there is nothing to compare with.`, EXAMPLE);

  const limit = base === undefined ? ['--max-count=1'] : [];
  const listed = await listCommits(git, ['--reverse', ...limit], range);
  const commits = listed ?? [];
  const edge = shallowEdgeOf(repository);
  if (edge.length > 0 && (listed === undefined || commits.some((commit) => edge.includes(commit))))
    return new Stop('input', `This clone is shallow, and lacks the commits that "${range}" stands on.`, UNSHALLOW);
  if (listed === undefined && base !== undefined && !(await git.commitOf(base)))
    return new Stop(
      'input',
      `"${range}" is not a range of commits here: its base, ${base}, is missing.`,
      'Fetch it, or name another.',
    );
  if (listed === undefined) return new Stop('input', `"${range}" is not a range of commits here.`, EXAMPLE);
  if (commits.length === 0)
    return new Stop(
      'input',
      `The range "${range}" has no commit: its base has them all already.`,
      'Name a base from before the commits that are to be verified.',
    );
  return commits;
}
