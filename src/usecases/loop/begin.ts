// How a loop begins, whether pawl runs its agent or a chat is the agent.

import { basename } from 'node:path';
import { branchTrouble } from '../../core/branch.ts';
import type { GateId } from '../../core/finding.ts';
import { type Broken, isBroken } from '../../core/outcome.ts';
import type { Config } from '../../core/plan/config.ts';
import { initialState } from '../../core/state.ts';
import { Stop } from '../../core/stop.ts';
import { partsOf } from '../../gates/own-check.ts';
import { refsUnder } from '../../git/branches.ts';
import type { MakeScratchCommit } from '../../git/commits.ts';
import { readFiles, treeOf } from '../../git/trees.ts';
import { knownGoals } from '../../project/authority.ts';
import { branchPosition } from '../../project/branch-position.ts';
import { configOrDefault } from '../../project/config-file.ts';
import { headOf, type Project } from '../../project/project.ts';
import { runSuite } from '../../proof/run-commands.ts';
import { goalNameFor } from '../../prose/goal-name.ts';
import type { Session } from '../../session/session.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { judgeRound, type LoopTerms, type Round } from './round.ts';

export interface LoopOptions {
  until: string;
  maxIterations: number;
  maxMinutes: number;
  maxUsd?: number;
  protect?: string[];
  allow?: GateId[];
}

/** A loop's unused name, its config and the commit that it starts from. */
export async function openLoop(
  project: Project,
  objective: string,
  { until }: LoopOptions,
): Promise<{ goal: string; config: Config; base: string } | Stop> {
  if (objective.trim() === '' || until.trim() === '')
    return new Stop('input', 'A loop needs an objective and a command.', 'pawl loop "<objective>" --until "<command>"');
  const [config, base] = [await configOrDefault(project), await headOf(project)];
  if (config instanceof Stop) return config;
  if (base instanceof Stop) return base;
  const branches = [...(await refsUnder(project.git, ['refs/heads/pawl'])).keys()].map((ref) => basename(ref));
  const taken = new Set([
    ...branches,
    ...(await knownGoals(project)),
    ...(await project.ledger.states()).map((state) => state.goal),
  ]);
  const goal = goalNameFor(`loop ${objective}`, (name) => taken.has(name));
  return branchTrouble(goal, await branchPosition(project, initialState(goal))) ?? { goal, config, base };
}

/** What the loop is judged by, and the files that its suite and check leave behind. */
export async function termsFor(
  session: Session,
  workspace: Workspace,
  base: string,
  makeCommit: MakeScratchCommit,
  { until, protect = [], allow = [] }: Pick<LoopOptions, 'until' | 'protect' | 'allow'>,
): Promise<{ terms: LoopTerms; first: Round; leftovers: string[] } | Broken> {
  const { git } = session.project;
  const tree = await treeOf(git, base);
  const before = await runSuite(workspace, session.config, { commit: base, tree, changes: [] });
  if (isBroken(before)) return before;
  const parts = await partsOf(until, async (path) => (await readFiles(git, tree, [path])).get(path));
  const terms = { until, allow, base, makeCommit, before, parts: { ...parts, files: [...parts.files, ...protect] } };
  const first = await judgeRound(session, workspace, terms, tree);
  const left = await workspace.changes();
  return { terms, first, leftovers: left.filter(({ status }) => status === 'added').map(({ path }) => path) };
}
