import type { Measured } from '../analysis/facts.ts';
import { type CommitStyle, commitStyleOf, inStyle } from '../core/commit-style.ts';
import { grantOf } from '../core/grant.ts';
import type { Broken } from '../core/outcome.ts';
import { hasReviewer } from '../core/plan/config.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import { tipsOf } from '../core/state.ts';
import { head, inert } from '../core/text.ts';
import type { Git } from '../git/git.ts';
import { latestCommits, readCommit } from '../git/history.ts';
import { filesIn } from '../git/trees.ts';
import { type ProvenCommit, protectionOf, provenCommit } from '../session/proven-commit.ts';
import type { Tip } from '../session/tip.ts';
import type { Candidate, Step } from './step.ts';

const SUBJECTS_READ = 30;
const styles = new Map<string, CommitStyle>();

async function styleAt(git: Git, base: string): Promise<CommitStyle> {
  let style = styles.get(base);
  if (style) return style;
  const byPeople = (await latestCommits(git, base, SUBJECTS_READ)).filter(({ author }) => !author.endsWith('[bot]'));
  style = commitStyleOf(
    byPeople.map(({ subject }) => subject),
    (await filesIn(git, base)).filter((path) => !path.includes('/')),
  );
  styles.set(base, style);
  return style;
}

/** A commit's message without its trailers. A line of the task's prose must not pass for one, or for the start of a patch. */
async function commitMessageOf({ session, task }: Step, base: string, paths: readonly string[]): Promise<string> {
  const { git } = session.project;
  const { subject, body } = inStyle(await styleAt(git, base), task, paths);
  // A person may have reworded the commit that a sync replays.
  const replayed = (await session.state()).sync?.steps.find((step) => 'task' in step && step.task === task.id);
  const earlier =
    replayed && (await git.commitOf(replayed.commit)) && (await readCommit(git, replayed.commit))?.subject;
  return [inert(earlier || subject), head(inert(body), 2000).replace(/^(?=Pawl-|---)/gim, ' ')]
    .filter(Boolean)
    .join('\n\n');
}

/** The words that the evidence has for what the tests did on gutted code. */
const RECORDED_AS = { failed: 'noticed', passed: 'unnoticed', 'did-not-run': 'inconclusive' };

/** The commit of a task, with the record of what pawl measured on the very tree that goes on top of `parent`. */
export async function commitOfTask(
  step: Step,
  { patch, findings, criteria, measured, sandbox, closedNetwork }: Candidate,
  parent: Tip,
  { after, checks, examples = [], artifacts, heldOut }: Measured,
  paths: readonly string[],
): Promise<ProvenCommit | Broken> {
  const { session, plan, task, frozenTests } = step;
  const { mutation, experiments } = measured.probed ?? {};
  const state = await session.state();
  const [base = parent.commit] = tipsOf(state, session.repo);
  const details = {
    kind: task.kind,
    plan: plan.hash,
    replaces: state.sync?.before.tasks.get(task.id)?.landed?.evidence,
    grant: grantOf(state),
    ...protectionOf(plan.config, sandbox, closedNetwork),
    heldOut: heldOut?.record,
    mutation: mutation && {
      tried: mutation.tried,
      survived: mutation.survivors.length,
      durationMs: mutation.durationMs,
    },
    red: frozenTests && { ...frozenTests.record, failing: frozenTests.failing.map(({ id }) => id) },
    checks: checks.map(({ record }) => record),
    examples: examples.map(({ record }) => record),
    criteria,
    experiments: experiments?.map(({ subject, change, outcome }) => ({
      subject,
      change,
      outcome: RECORDED_AS[outcome],
    })),
    repeats: repeatsOf(task) || undefined,
    reviewed: hasReviewer(plan.config) && patch.length > 0,
    warnings: findings.map(({ gate, file, line }) => ({ gate, file, line })),
  };
  const message = await commitMessageOf(step, base, paths);
  return provenCommit(
    { ...session, config: plan.config },
    { task: task.id, message, base, parent, suite: after, artifacts: artifacts?.artifacts, details },
  );
}
