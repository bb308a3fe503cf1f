import { statement, withSignature } from '../core/evidence.ts';
import { grantOf } from '../core/grant.ts';
import { sha256 } from '../core/hash.ts';
import type { Broken } from '../core/outcome.ts';
import { broken } from '../core/outcome.ts';
import { hasReviewer } from '../core/plan/config.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import type { Task } from '../core/plan/story.ts';
import { tipsOf } from '../core/state.ts';
import { Stop } from '../core/stop.ts';
import { head, inert } from '../core/text.ts';
import type { Measured } from '../gates/gate.ts';
import { changeHash, treeOf } from '../git/trees.ts';
import { sign } from '../process/signatures.ts';
import type { Tip } from '../session/tip.ts';
import { fromHome } from '../workspace/credential-stores.ts';
import type { Candidate, Step } from './step.ts';

/** A commit's message without its trailers. A line of the task's prose must not pass for one, or for the start of a patch. */
export function commitMessageOf({ title, prose }: Task): string {
  const body = head(inert(prose), 2000).replace(/^(?=Pawl-|---)/gim, ' ');
  return [inert(title), body].filter(Boolean).join('\n\n');
}

/** The record of what pawl measured of a task, on the very tree that is to go on top of `parent`. */
export async function evidenceOf(
  { session, plan, task, proof }: Step,
  { patch, findings, criteria, measured: { mutation, experiments }, sandbox, closedNetwork }: Candidate,
  parent: Tip,
  { after, checks, examples = [], artifacts, heldOut }: Measured,
): Promise<string> {
  const { goal } = session;
  const tally = (status: string) => after.tests.filter((test) => test.status === status).length;
  const { tree } = after.record;
  const { git } = session.project;
  const state = await session.state();
  const [base = parent.commit] = tipsOf(state, session.repo);
  const [baseTree, change] = await Promise.all([treeOf(git, base), changeHash(git, base, tree)]);
  return statement(
    'task',
    [{ name: `${goal}/${task.id}`, digest: { gitTree: tree } }, ...(artifacts?.artifacts ?? [])],
    {
      goal,
      task: task.id,
      kind: task.kind,
      plan: plan.hash,
      tree,
      parentTree: parent.tree,
      sinceBase: { tree: baseTree, change },
      replaces: state.sync?.before.tasks.get(task.id)?.landed?.evidence,
      messageSha256: sha256(commitMessageOf(task)),
      grant: grantOf(state),
      sandbox,
      network: closedNetwork ? plan.config.network : 'open',
      secrets: sandbox !== 'none' && plan.config.secrets === 'hidden' ? 'hidden' : 'readable',
      worker: after.record.worker,
      heldOut: heldOut?.record,
      mutation: mutation && {
        tried: mutation.tried,
        survived: mutation.survivors.length,
        durationMs: mutation.durationMs,
      },
      proof: after.runners.length > 0 ? 'per-test' : 'exit-code',
      red: proof && { ...proof.record, failing: proof.failing.map(({ id }) => id) },
      green: {
        ...after.record,
        runners: after.runners,
        passed: tally('passed'),
        failed: tally('failed'),
        skipped: tally('skipped'),
      },
      checks: checks.map(({ record }) => record),
      examples: examples.map(({ record }) => record),
      criteria,
      experiments: experiments?.map(({ subject, change, outcome }) => ({ subject, change, outcome })),
      repeats: repeatsOf(task) || undefined,
      reviewed: hasReviewer(plan.config) && patch.length > 0,
      warnings: findings.map(({ gate, file, line }) => ({ gate, file, line })),
    },
  );
}

/** Adds the signature that the config asks for. pawl's own process makes it, so no command ever needs the key. */
export function signedEvidence({ session, plan }: Step, text: string): string | Broken {
  const { env } = session.project;
  if (!plan.config.sign) return text;
  const { key, signer } = plan.config.sign;
  const signature = sign(text, 'pawl-evidence', fromHome(env, key), signer, env);
  if (signature instanceof Stop)
    return broken(`The config asks for signed landings, so nothing landed. ${signature.message}`);
  return withSignature(text, signature);
}
