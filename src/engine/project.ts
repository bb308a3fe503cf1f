import { join } from 'node:path';
import { sha256 } from '../core/hash.ts';
import { Stop } from '../core/stop.ts';
import { findRepository, type Repository } from '../git/git.ts';
import { locate } from '../git/locate.ts';
import { Ledger } from '../ledger/ledger.ts';
import { Objects } from '../ledger/objects.ts';
import { type Clock, SYSTEM_CLOCK } from '../process/clock.ts';
import { cacheHome, type Env } from '../process/env.ts';

/** A repository, and pawl's state for it. Opening one writes nothing. */
export interface Project extends Repository {
  env: Env;
  clock: Clock;
  /** The checkout that has the goals. It is `root`, except while a task works in another repository. */
  home: string;
  stateDir: string;
  /** Where this repository's worktrees go. */
  cacheDir: string;
  ledger: Ledger;
  objects: Objects;
}

/** From a claimed worktree, it opens the project that the claim came from. */
export function openProject(dir: string, env: Env, clock = SYSTEM_CLOCK): Project | Stop {
  const repository = findRepository(locate(dir)?.claim?.home ?? dir, env);
  if (repository instanceof Stop) return repository;
  const stateDir = join(repository.commonDir, 'pawl');
  return {
    ...repository,
    env,
    clock,
    home: repository.root,
    stateDir,
    cacheDir: join(cacheHome(env), sha256(repository.commonDir).slice(0, 10)),
    ledger: new Ledger(repository, stateDir, clock.now),
    objects: new Objects(join(stateDir, 'objects')),
  };
}

export const lockFile = ({ stateDir }: Project, name: string): string => join(stateDir, 'locks', name);

/** Where an attempt's output, and that of the commands which judged it, is kept. */
export const logDir = ({ stateDir }: Project, goal: string, attempt: string): string =>
  join(stateDir, 'logs', goal, attempt);

export async function headOf({ git }: Repository): Promise<string | Stop> {
  const fix = 'Make a first commit: `git add -A && git commit -m "Start"`.';
  return (await git.commitOf('HEAD')) ?? new Stop('input', 'This repository has no commit to start from.', fix);
}
