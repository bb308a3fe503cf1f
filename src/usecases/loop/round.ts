import type { Measured } from '../../analysis/facts.ts';
import { blocks, type GateId } from '../../core/finding.ts';
import { type Broken, isBroken, passed, refused, type Verdict } from '../../core/outcome.ts';
import type { SuiteRun } from '../../core/results.ts';
import { withoutSecrets } from '../../core/secrets.ts';
import { Stop } from '../../core/stop.ts';
import { head, inert } from '../../core/text.ts';
import { type CheckParts, checkEdits } from '../../gates/own-check.ts';
import { judgeText } from '../../gates/registry.ts';
import type { MakeScratchCommit } from '../../git/commits.ts';
import { changesBetween } from '../../git/trees.ts';
import { gatherFacts } from '../../proof/facts.ts';
import { type Judgement, judge } from '../../proof/judge.ts';
import { gatherToProve } from '../../proof/to-prove.ts';
import { protectionOf, provenCommit } from '../../session/proven-commit.ts';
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
  const facts = { ...read, unattended: { allow }, toProve: await gatherToProve(git, tree, read, {}) };
  const edits = checkEdits(parts, until, changes);
  const judgement: Judgement | Broken = blocks(edits)
    ? { findings: judgeText(facts) }
    : await judge({
        git,
        workspace,
        config,
        facts,
        before,
        base: { commit: base, tree: before.record.tree },
        checks: [until, ...config.checks],
        target: { commit, tree, changes, log },
      });
  if (isBroken(judgement)) return { ...judgement, commit, tree, sound: false };
  const findings = [...edits, ...judgement.findings];
  const sound =
    judgement.measured !== undefined && !blocks(findings.filter(({ gate }) => gate !== 'checks' && gate !== 'green'));
  return {
    ...(blocks(findings) ? refused(findings) : passed(findings)),
    commit,
    tree,
    sound,
    measured: judgement.measured,
  };
}

/** Makes one commit of a round that passed, on the loop's own branch. */
export async function landRound(
  session: Session,
  objective: string,
  { until, base, before }: LoopTerms,
  { measured }: Round,
): Promise<string | Stop> {
  if (!measured) throw new Error('A round passed without being measured.');
  const { policy } = session.pool.settings;
  const made = await provenCommit(session, {
    task: 'loop',
    base,
    parent: { commit: base, tree: before.record.tree },
    suite: measured.after,
    message: head(inert(objective).replace(/\s+/g, ' ').trim(), 200),
    details: {
      until: withoutSecrets(until, session.pool.settings.secrets),
      grant: { by: 'nobody', text: '' },
      ...protectionOf(session.config, policy?.sandbox.name ?? 'none', policy?.network !== undefined),
      checks: measured.checks.map(({ record }) => record),
    },
  });
  if (isBroken(made)) return new Stop('broken', made.reason, 'Mend that, and run the loop again.');
  return (await session.branch.create(made)) ?? made.commit;
}
