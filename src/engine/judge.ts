import type { FileChange } from '../core/change.ts';
import { blocks, type Finding } from '../core/finding.ts';
import type { Config } from '../core/plan/config.ts';
import { Broken, type SuiteRun } from '../core/results.ts';
import type { Facts, Mandate, Measured } from '../gates/gate.ts';
import { readGates, weighGates } from '../gates/registry.ts';
import type { Git } from '../git/git.ts';
import { changesBetween, readBlobs } from '../git/trees.ts';
import { isLock, isManifest } from '../manifests/changes.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { runChecks, runSuite, type Target } from './measure.ts';

export async function gatherFacts(
  git: Git,
  tree: string,
  changes: readonly FileChange[],
  mandate?: Mandate,
): Promise<Facts> {
  // A lockfile answers to every manifest, changed or not.
  const paths = changes.some(({ path }) => isLock(path))
    ? await git.list(['ls-tree', '-r', '-z', '--name-only', tree])
    : [];
  const wanted = paths.filter((path) => isManifest(path) && !changes.some((change) => change.path === path));
  const texts = await readBlobs(
    git,
    wanted.map((path) => `${tree}:${path}`),
  );
  return { changes, mandate, context: new Map(wanted.map((path) => [path, texts.get(`${tree}:${path}`) ?? ''])) };
}

export interface Trial {
  git: Git;
  workspace: Workspace;
  config: Config;
  facts: Facts;
  target: Target;
  before: SuiteRun;
  checks: readonly string[];
}

export interface Judgement {
  findings: Finding[];
  /** Absent where the change was refused before any of it ran. */
  measured?: Measured;
}

/** Runs the suite and the checks on a change, and has the gates weigh what they show. */
export async function weigh({
  git,
  workspace,
  config,
  facts,
  target,
  before,
  checks,
}: Trial): Promise<Required<Judgement> | Broken> {
  const after = await runSuite(workspace, config, target, before);
  if (after instanceof Broken) return after;
  const left = await workspace.snapshot();
  const dirtied = left === target.tree ? [] : await changesBetween(git, target.tree, left);
  const rewritten = dirtied.filter(({ status }) => status !== 'added').map(({ path }) => path);
  if (dirtied.length > 0 && checks.length > 0) await workspace.prepare(target.commit, target.log);
  const ran = await runChecks(workspace, checks, target);
  if (ran instanceof Broken) return ran;
  const measured = { before, after, checks: ran, rewritten };
  return { findings: weighGates(facts, measured), measured };
}

/** Every gate. Nothing is installed or run for a change that its text alone refuses. */
export async function judge(trial: Trial): Promise<Judgement | Broken> {
  const read = readGates(trial.facts);
  if (blocks(read)) return { findings: read };
  const weighed = await weigh(trial);
  return weighed instanceof Broken ? weighed : { ...weighed, findings: [...read, ...weighed.findings] };
}
