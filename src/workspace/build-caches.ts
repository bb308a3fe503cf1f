// What compilers and package managers keep between runs. Agents have their own, so that none can plant a test binary.
import { mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { takeLock } from '../ledger/lock.ts';

export const buildCachesDir = (cacheDir: string): string => join(cacheDir, '.build');

export interface BuildCache {
  dir: string;
  release(): void;
}

/** Cargo trusts files by their times, so two worktrees can't share a cache. The lock is beside it, out of a sandbox's reach. */
export function lockBuildCache(dir: string): BuildCache | undefined {
  const release = takeLock(`${dir}.lock`, 0);
  return release && { dir, release };
}

/** The first cache under `parent` that no other worktree is using. Its time says when it was last used. */
export function takeBuildCache(parent: string): BuildCache {
  for (let number = 1; ; number++) {
    const cache = lockBuildCache(join(parent, `${number}`));
    if (!cache) continue;
    mkdirSync(cache.dir, { recursive: true });
    utimesSync(cache.dir, new Date(), new Date());
    return cache;
  }
}
