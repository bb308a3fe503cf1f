import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { sha256 } from '../core/hash.ts';
import { Stop } from '../core/stop.ts';
import { findRepository, type Repository } from '../git/git.ts';
import { Ledger } from '../ledger/ledger.ts';
import { Objects } from '../ledger/objects.ts';
import type { Env } from '../process/env.ts';

/** A repository, and pawl's state for it. Opening one writes nothing. */
export interface Project extends Repository {
  env: Env;
  stateDir: string;
  /** Where this repository's worktrees go. */
  cacheDir: string;
  ledger: Ledger;
  objects: Objects;
}

export function cacheHome({ XDG_CACHE_HOME, HOME }: Env): string {
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return join(XDG_CACHE_HOME, 'pawl');
  return HOME ? join(HOME, '.cache/pawl') : join(tmpdir(), `pawl-${process.getuid?.()}`);
}

export function openProject(dir: string, env: Env): Project | Stop {
  const repository = findRepository(dir, env);
  if (repository instanceof Stop) return repository;
  const stateDir = join(repository.commonDir, 'pawl');
  return {
    ...repository,
    env,
    stateDir,
    cacheDir: join(cacheHome(env), sha256(repository.commonDir).slice(0, 10)),
    ledger: new Ledger(repository, stateDir),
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
