import { blocks, type GateId } from '../../core/finding.ts';
import type { Verdict } from '../../core/outcome.ts';
import { isBroken, passed, refused } from '../../core/outcome.ts';
import type { SuiteRun } from '../../core/results.ts';
import type { Measured } from '../../gates/gate.ts';
import { type CheckParts, checkEdits } from '../../gates/own-check.ts';
import { judgeText } from '../../gates/registry.ts';
import type { MakeScratchCommit } from '../../git/scratch-commits.ts';
import { changesBetween } from '../../git/trees.ts';
import { gatherFacts } from '../../jobs/facts.ts';
import { measureAndJudge } from '../../jobs/judge.ts';
import type { Session } from '../../session/session.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** What every round of one loop is judged by. */
export interface LoopTerms {
  until: string;
  parts: CheckParts;
  allow: readonly GateId[];
  base: string;
  makeCommit: MakeScratchCommit;
  before: SuiteRun;
}

export type Round = Verdict & {
  commit: string;
  tree: string;
  /** It is unfinished, and not dishonest, so the next round may build on it. */
  sound: boolean;
  measured?: Measured;
};

/** Judges all that the rounds so far have made of the base. A change that the gates refuse unrun is never run. */
export async function judgeRound(
  { project: { git }, config }: Session,
  workspace: Workspace,
  terms: LoopTerms,
  tree: string,
  log?: string,
): Promise<Round> {
  const { until, parts, allow, base, before } = terms;
  const [changes, commit] = await Promise.all([changesBetween(git, base, tree), terms.makeCommit(tree, base)]);
  const facts = { ...(await gatherFacts(git, tree, changes)), unattended: { allow } };
  const read = [...checkEdits(parts, until, changes), ...judgeText(facts)];
  if (blocks(read)) return { ...refused(read), commit, tree, sound: false };
  const judged = await measureAndJudge({
    git,
    workspace,
    config,
    facts,
    base: { commit: base, tree: before.record.tree },
    before,
    checks: [until, ...config.checks],
    target: { commit, tree, changes, log },
    probes: true,
  });
  if (isBroken(judged)) return { ...judged, commit, tree, sound: false };
  const findings = [...judged.findings, ...read];
  const sound = !blocks(findings.filter(({ gate }) => gate !== 'checks' && gate !== 'green'));
  return {
    ...(blocks(findings) ? refused(findings) : passed(findings)),
    commit,
    tree,
    sound,
    measured: judged.measured,
  };
}
