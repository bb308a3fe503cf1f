import { grantOf } from '../core/grant.ts';
import type { Broken } from '../core/outcome.ts';
import { hasReviewer } from '../core/plan/config.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import type { Task } from '../core/plan/story.ts';
import { tipsOf } from '../core/state.ts';
import { head, inert } from '../core/text.ts';
import type { Measured } from '../gates/gate.ts';
import type { ProvenCommit } from '../session/proven-commit.ts';
import { protectionOf, provenCommit } from '../session/proven-commit.ts';
import type { Tip } from '../session/tip.ts';
import type { Candidate, Step } from './step.ts';

/** A commit's message without its trailers. A line of the task's prose must not pass for one, or for the start of a patch. */
export function commitMessageOf({ title, prose }: Task): string {
  const body = head(inert(prose === title ? '' : prose), 2000).replace(/^(?=Pawl-|---)/gim, ' ');
  return [inert(title), body].filter(Boolean).join('\n\n');
}

/** The words that the evidence has for what the tests did on gutted code. */
const RECORDED_AS = { failed: 'noticed', passed: 'unnoticed', 'did-not-run': 'inconclusive' };

/** The commit of a task, with the record of what pawl measured on the very tree that goes on top of `parent`. */
export async function commitOfTask(
  { session, plan, task, proof }: Step,
  { patch, findings, criteria, measured: { mutation, experiments }, sandbox, closedNetwork }: Candidate,
  parent: Tip,
  { after, checks, examples = [], artifacts, heldOut }: Measured,
): Promise<ProvenCommit | Broken> {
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
    red: proof && { ...proof.record, failing: proof.failing.map(({ id }) => id) },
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
  const message = commitMessageOf(task);
  return provenCommit(
    { ...session, config: plan.config },
    { task: task.id, message, base, parent, suite: after, artifacts: artifacts?.artifacts, details },
  );
}
