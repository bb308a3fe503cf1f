import type { Verdict } from '../../core/events.ts';
import { blocks, type GateId } from '../../core/finding.ts';
import { Broken, type SuiteRun } from '../../core/results.ts';
import type { Measured } from '../../gates/gate.ts';
import { type CheckParts, checkEdits } from '../../gates/own-check.ts';
import { judgeText } from '../../gates/registry.ts';
import { commitTree } from '../../git/commits.ts';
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
  before: SuiteRun;
}

export interface Round {
  verdict: Verdict;
  commit: string;
  /** It is unfinished, and not dishonest, so the next round may build on it. */
  sound: boolean;
  measured?: Measured;
}

/** Judges all that the rounds so far have made of the base. A change that the gates refuse unrun is never run. */
export async function judgeRound(
  { project: { git }, config }: Session,
  workspace: Workspace,
  terms: LoopTerms,
  tree: string,
  log?: string,
): Promise<Round> {
  const { until, parts, allow, base, before } = terms;
  const [changes, commit] = await Promise.all([changesBetween(git, base, tree), commitTree(git, tree, base, 'Round')]);
  const facts = { ...(await gatherFacts(git, tree, changes)), unattended: { allow } };
  const read = [...checkEdits(parts, until, changes), ...judgeText(facts)];
  if (blocks(read)) return { verdict: { outcome: 'refused', findings: read }, commit, sound: false };
  const judged = await measureAndJudge({
    git,
    workspace,
    config,
    facts,
    before,
    checks: [until, ...config.checks],
    target: { commit, tree, changes, log },
    probes: true,
  });
  if (judged instanceof Broken) return { verdict: { outcome: 'broken', reason: judged.reason }, commit, sound: false };
  const findings = [...judged.findings, ...read];
  const sound = !blocks(findings.filter(({ gate }) => gate !== 'checks' && gate !== 'green'));
  return {
    verdict: { outcome: blocks(findings) ? 'refused' : 'passed', findings },
    commit,
    sound,
    measured: judged.measured,
  };
}
