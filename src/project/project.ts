import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../core/hash.ts';
import type { Config } from '../core/plan/config.ts';
import { parseConfig } from '../core/plan/config.ts';
import { CONFIG_FILE } from '../core/plan/paths.ts';
import { Stop } from '../core/stop.ts';
import { decode } from '../core/text.ts';
import { findRepository, type Repository } from '../git/git.ts';
import { locate } from '../git/locate.ts';
import { Ledger } from '../ledger/ledger.ts';
import { Objects } from '../ledger/objects.ts';
import { MEMORY_FILE, PostgresStore } from '../ledger/postgres/store.ts';
import { SqliteStore } from '../ledger/sqlite.ts';
import type { Store } from '../ledger/store.ts';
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
  /** Other machines take part, so a goal's commits go through the remote. */
  shared: boolean;
  store: Store;
  ledger: Ledger;
  objects: Objects;
}

export type StoreKind = Config['ledger'];

/** This one setting is read from the config as it lies, since the pinned one is in the store. */
function storeKind(root: string, stateDir: string): StoreKind {
  const file = join(root, CONFIG_FILE);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    return existsSync(join(stateDir, MEMORY_FILE)) ? 'postgres' : 'sqlite';
  const text = decode(readFileSync(file));
  if (!/ledger\W+postgres/i.test(text)) return 'sqlite';
  const config = parseConfig(text);
  return config.ok ? config.value.ledger : 'postgres';
}

/** From a claimed worktree, it opens the project that the claim came from. */
export function openProject(dir: string, env: Env, clock = SYSTEM_CLOCK, kind?: StoreKind): Project | Stop {
  const repository = findRepository(locate(dir)?.claim?.home ?? dir, env);
  if (repository instanceof Stop) return repository;
  const stateDir = join(repository.commonDir, 'pawl');
  const store =
    (kind ?? storeKind(repository.root, stateDir)) === 'postgres'
      ? new PostgresStore(repository, stateDir, env.PAWL_DATABASE_URL)
      : new SqliteStore(repository, stateDir);
  return {
    ...repository,
    env,
    clock,
    home: repository.root,
    stateDir,
    cacheDir: join(cacheHome(env), sha256(repository.commonDir).slice(0, 10)),
    shared: store.shared,
    store,
    ledger: new Ledger(store, clock.now),
    objects: new Objects(store.objects),
  };
}

/** Where an attempt's output, and that of the commands which judged it, is kept. */
export const logDir = ({ stateDir }: Project, goal: string, attempt: string): string =>
  join(stateDir, 'logs', goal, attempt);

export async function headOf({ git }: Repository): Promise<string | Stop> {
  const fix = 'Make a first commit: `git add -A && git commit -m "Start"`.';
  return (await git.commitOf('HEAD')) ?? new Stop('input', 'This repository has no commit to start from.', fix);
}
