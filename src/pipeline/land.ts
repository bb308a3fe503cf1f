import { unprovenAmong } from '../core/criterion-proof.ts';
import { blocks, type Finding } from '../core/finding.ts';
import { interrupted, isBroken, isOutcome, passed, type Verdict } from '../core/outcome.ts';
import { termsOf } from '../core/standing.ts';
import { type GoalState, recordOf } from '../core/state.ts';
import type { Stop } from '../core/stop.ts';
import { head } from '../core/text.ts';
import { applyPatch } from '../git/edit-trees.ts';
import { pathsBetween } from '../git/trees.ts';
import { authorityIn } from '../project/authority.ts';
import type { OpenAttempt } from '../session/attempt.ts';
import type { Landing } from '../session/goal-branch.ts';
import { storeSuite, type Tip, tipAt } from '../session/tip.ts';
import { commitOfTask } from './evidence.ts';
import { startMeasuring, storeArtifacts } from './gates.ts';
import type { Candidate, Step } from './step.ts';
import { targetOf } from './target.ts';

const MOVED = 'The branch moved while this was being built';

const MOST_FILES = 20;

const outdated = (findings: Finding[]): Verdict => ({ outcome: 'outdated', findings });

/** Lays the candidate on a tip that it was not built on, and measures it there. */
async function measureOn(
  parent: Tip,
  step: Step,
  candidate: Candidate,
): Promise<Pick<Candidate, 'measured' | 'criteria'> | Verdict> {
  const { session } = step;
  const { patch, order, log, criteria = [] } = candidate;
  const selection = candidate.measured.probed?.selection;
  const tree = await applyPatch(session.project.git, parent.tree, patch);
  if (tree === undefined) {
    const message = `${MOVED}, and the change no longer applies.`;
    return outdated([{ gate: 'green', severity: 'block', message, fix: 'Make it again, on the code as it is now.' }]);
  }
  const target = await targetOf(step, tree, parent.commit);
  const judgement = await session.perform(
    'remeasure',
    { ...order, target, base: { commit: parent.commit, tree: parent.tree }, before: parent.suite, criteria, selection },
    { log, progress: startMeasuring(step, 'measuring again, on the branch as it is now') },
  );
  if (isBroken(judgement)) return judgement;
  if (!judgement.measured || blocks(judgement.findings))
    return outdated(
      judgement.findings.map((finding) => ({ ...finding, message: `${MOVED}. There: ${finding.message}` })),
    );
  await storeArtifacts(session, judgement);
  return { measured: judgement.measured, criteria: judgement.criteria };
}

/** Whether the grant that an attempt began under still covers it. */
async function stillGranted({ session, task }: Step, attempt: string, state: GoalState): Promise<boolean> {
  const authority = await authorityIn(session.project, state);
  if (!authority.holds) return false;
  const now = authority.plan.tasks.find(({ id }) => id === task.id);
  return now !== undefined && termsOf(authority.plan, now) === state.attempts.get(attempt)?.terms;
}

/** The commit of a candidate on one tip. Its tree, its parent and its evidence all come from that tip and no other. */
async function landingOn(
  tipCommit: string,
  step: Step,
  attempt: string,
  candidate: Candidate,
  patch: string,
): Promise<Landing | Verdict> {
  const { session, task, tip } = step;
  const { project, goal, repo, lease } = session;
  const parent = tipCommit === tip.commit ? tip : await tipAt(session, tipCommit);
  if (isBroken(parent)) return parent;
  const there = parent === tip ? candidate : await measureOn(parent, step, candidate);
  if (isOutcome(there)) return there;
  const { measured, criteria } = there;

  const paths = await pathsBetween(project.git, parent.tree, measured.after.record.tree);
  const made = await commitOfTask(step, { ...candidate, criteria }, parent, measured, paths);
  if (isBroken(made)) return made;
  const { commit, note, evidence } = made;
  const suite = await storeSuite(project, measured.after);
  return {
    commit,
    note,
    async record(state, append) {
      if (!(await stillGranted(step, attempt, state)))
        return interrupted('The approval changed before this could land.');
      const { findings: warnings, review } = candidate;
      append({
        type: 'task.landed',
        goal,
        task: task.id,
        commit,
        evidence,
        suite,
        repo,
        patch,
        warnings,
        criteria,
        review,
        // On another tip, the same code may stand on other lines.
        linesRun: parent === tip ? measured.probed?.linesRun : undefined,
        files: paths.slice(0, MOST_FILES),
      });
      if (lease) append({ type: 'lease.ended', goal, task: task.id, why: 'landed' });
      return undefined;
    },
  };
}

/** Puts a proven change on the goal's branch as one commit. */
export async function land(step: Step, attempt: OpenAttempt, candidate: Candidate): Promise<Verdict | Stop> {
  const { session, task } = step;
  const { findings } = candidate;
  session.emit({ type: 'doing', subject: task.id, what: 'landing' });
  const patch = await attempt.keepPatch(candidate.patch);
  const commit = await session.branch.land(
    (tip) => landingOn(tip, step, attempt.start.attempt, candidate, patch),
    session.transact,
  );
  if (isOutcome(commit)) return commit;
  const unproven = unprovenAmong(recordOf(await session.state(), task.id).landed?.criteria);
  const doubt = unproven > 0 ? `, with ${unproven} of its criteria unproven` : '';
  session.emit({ type: 'passed', subject: task.id, what: `landed as ${commit.slice(0, 7)}${doubt}`, findings });
  if (candidate.review)
    session.emit({ type: 'note', text: `${task.id}: the reviewer says: ${head(candidate.review, 600)}` });
  return passed(findings);
}
