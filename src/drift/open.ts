import { existsSync, realpathSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { Stop } from '../core/stop.ts';
import { asRepository } from '../git/git.ts';
import type { Drift } from '../outputs/drift.ts';
import { cacheHome, type Env } from '../process/env.ts';
import { openProject } from '../project/project.ts';
import type { Given } from './declarations/sources.ts';
import { type DriftOptions, drift } from './drift.ts';
import { FactCache } from './facts/cache.ts';
import { landingsIn } from './landings.ts';
import type { Proving } from './prove/prove.ts';

/** Scans a folder, which need not be in a repository. */
export async function driftIn(
  dir: string,
  env: Env,
  given: readonly Given[],
  options: Pick<DriftOptions, 'since' | 'reranker'>,
  proving?: Proving,
): Promise<Drift | Stop> {
  if (!existsSync(dir) || !statSync(dir).isDirectory())
    return new Stop('input', `There is no folder ${dir}.`, 'Name a folder, and give a file with --from.');
  const cache = new FactCache(cacheHome(env));
  const project = openProject(dir, env);
  const root = project instanceof Stop ? realpathSync(dir) : project.root;
  const named = given.map(({ source, text }) => {
    const inside = existsSync(source) ? relative(root, realpathSync(source)) : source;
    return { source: inside.startsWith('..') ? source : inside, text };
  });
  if (!(project instanceof Stop)) {
    const under = relative(root, realpathSync(dir)).replace(/.$/, '$&/');
    const prove: DriftOptions['prove'] =
      proving && (async (corpus, judged) => (await import('./prove/prove.ts')).prove(project, proving, corpus, judged));
    return drift(
      { git: project.git, cache, given: named, landings: await landingsIn(project) },
      { ...options, under, prove },
    );
  }
  if (project.kind !== 'input' || proving) return project;
  return asRepository(root, env, (git) => drift({ git, cache, given: named, landings: [] }, { ...options, under: '' }));
}
