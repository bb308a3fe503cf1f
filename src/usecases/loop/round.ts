import type { Measured } from '../../analysis/facts.ts';
import { blocks, type GateId } from '../../core/finding.ts';
import { type Broken, isBroken, passed, refused, type Verdict } from '../../core/outcome.ts';
import type { SuiteRun } from '../../core/results.ts';
import { type CheckParts, checkEdits } from '../../gates/own-check.ts';
import { judgeText } from '../../gates/registry.ts';
import type { MakeScratchCommit } from '../../git/commits.ts';
import { changesBetween } from '../../git/trees.ts';
import { gatherFacts } from '../../proof/facts.ts';
import { type Judgement, judge } from '../../proof/judge.ts';
import { gatherStory } from '../../proof/story.ts';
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
  const read = await gatherFacts(git, tree, changes);
  const facts = { ...read, unattended: { allow }, story: await gatherStory(git, tree, read, {}) };
  const edits = checkEdits(parts, until, changes);
  const judged: Judgement | Broken = blocks(edits)
    ? { findings: judgeText(facts) }
    : await judge({
        ...{ git, workspace, config, facts, before },
        base: { commit: base, tree: before.record.tree },
        checks: [until, ...config.checks],
        target: { commit, tree, changes, log },
      });
  if (isBroken(judged)) return { ...judged, commit, tree, sound: false };
  const findings = [...edits, ...judged.findings];
  const sound =
    judged.measured !== undefined && !blocks(findings.filter(({ gate }) => gate !== 'checks' && gate !== 'green'));
  return {
    ...(blocks(findings) ? refused(findings) : passed(findings)),
    commit,
    tree,
    sound,
    measured: judged.measured,
  };
}
