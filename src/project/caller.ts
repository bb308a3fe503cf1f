import { resolve } from 'node:path';
import type { Caller } from '../core/guards.ts';
import { locate } from '../git/locate.ts';

/** Who is asking, and from where. A caller that names the goal's checkout with `-C` may itself stand somewhere else. */
export interface Asker {
  agent?: string;
  dirs: readonly string[];
}

/** A repository is known by its git directory, whatever its folders are called. */
export function callerOf({ agent, dirs }: Asker, home: string): Caller {
  const places = dirs.flatMap((dir) => locate(dir) ?? []);
  return {
    agent,
    lease: places.find(({ claim }) => claim)?.claim?.lease,
    inWorktreeOf: (repo = '.') =>
      places.some(({ linked, commonDir }) => linked && commonDir === locate(resolve(home, repo))?.commonDir),
  };
}
