import type { Verdict } from '../core/events.ts';
import { statement } from '../core/evidence.ts';
import { blocks, type Finding } from '../core/finding.ts';
import { grantOf } from '../core/grant.ts';
import { sha256 } from '../core/hash.ts';
import { hasReviewer } from '../core/plan/config.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import { Broken } from '../core/results.ts';
import { termsOf } from '../core/standing.ts';
import { tipsOf } from '../core/state.ts';
import type { Stop } from '../core/stop.ts';
import { head, inert } from '../core/text.ts';
import type { Measured } from '../gates/gate.ts';
import { addNote, commitTree, lastingCommit } from '../git/commits.ts';
import { applyPatch } from '../git/trees.ts';
import { withLock } from '../ledger/lock.ts';
import { situationOf } from '../project/authority.ts';
import type { Admitted } from '../session/admission.ts';
import { unjudged } from '../session/attempt.ts';
import { inUse, isInStep, movedByHand, refOf, writingRefs } from '../session/goal-branch.ts';
import { publish } from '../session/remote.ts';
import { catchUp } from '../session/tip.ts';
import type { Candidate, Step } from './step.ts';

const MOVED = 'The branch moved while this was being built';

/** The candidate as it stands on the branch's tip now, measured again if that has moved. */
async function onTip({ run, tip }: Step, { patch, order, measured, log }: Candidate): Promise<Measured | Verdict> {
  const behind = await catchUp(run);
  if (behind) return unjudged(run, behind);
  if (run.tip.commit === tip.commit) return measured;
  const { git, objects } = run.project;
  const tree = await applyPatch(git, run.tip.tree, objects.get(patch), run.pool.scratchFile());
  if (tree === undefined) {
    const message = `${MOVED}, and the change no longer applies.`;
    return {
      outcome: 'outdated',
      findings: [{ gate: 'green', severity: 'block', message, fix: 'Make it again, on the code as it is now.' }],
    };
  }
  const target = { tree, commit: await commitTree(git, tree, run.tip.commit, 'Candidate') };
  const judged = await run.perform('remeasure', { ...order, target, before: run.tip.suite }, { log });
  if (judged instanceof Broken) return unjudged(run, judged);
  const explain = (finding: Finding): Finding => ({ ...finding, message: `${MOVED}. There: ${finding.message}` });
  if (!judged.measured || blocks(judged.findings))
    return { outcome: 'outdated', findings: judged.findings.map(explain) };
  for (const content of judged.artifacts) objects.put(Buffer.from(content, 'base64'));
  return judged.measured;
}

/** A commit's message without its trailers. A line of the task's prose must not pass for one, or for the start of a patch. */
function messageOf({ task }: Step): string {
  const body = head(inert(task.prose), 2000).replace(/^(?=Pawl-|---)/gim, ' ');
  return [inert(task.title), body].filter(Boolean).join('\n\n');
}

function evidenceOf(
  step: Step,
  { order, findings, measured, sandbox }: Candidate,
  { after, checks, artifacts, heldOut }: Measured,
): string {
  const { run, plan, task } = step;
  const { mutation } = measured;
  const { proof } = order.assignment;
  const tally = (status: string) => after.tests.filter((test) => test.status === status).length;
  const { tree } = after.record;
  return statement(
    'task',
    [{ name: `${run.goal}/${task.id}`, digest: { gitTree: tree } }, ...(artifacts?.artifacts ?? [])],
    {
      goal: run.goal,
      task: task.id,
      kind: task.kind,
      plan: plan.hash,
      tree,
      parentTree: run.tip.tree,
      messageSha256: sha256(messageOf(step)),
      grant: grantOf(run.project.ledger.state(run.goal)),
      sandbox,
      worker: after.record.worker,
      heldOut: heldOut?.record,
      mutation: mutation && { tried: mutation.tried, survived: mutation.survivors.length },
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
      repeats: repeatsOf(task) || undefined,
      reviewed: hasReviewer(plan.config),
      warnings: findings.map(({ gate, file, line }) => ({ gate, file, line })),
    },
  );
}

/** Whether the grant that an attempt began under still covers it. */
function stillGranted({ run, plan, task }: Step): boolean {
  const { authority } = situationOf(run.project, run.goal);
  const now = authority.holds ? authority.plan.tasks.find(({ id }) => id === task.id) : undefined;
  return authority.holds && now !== undefined && termsOf(authority.plan, now) === termsOf(plan, task);
}

async function landInTurn(step: Step, attempt: Admitted, candidate: Candidate): Promise<Verdict | Stop> {
  const { run, task } = step;
  const { project, goal, repo, lease } = run;
  const { git } = project;
  run.emit({ type: 'doing', subject: task.id, what: 'landing' });
  const measured = await onTip(step, candidate);
  if ('outcome' in measured) return measured;
  const parent = run.tip;

  const { tree } = measured.after.record;
  const text = evidenceOf(step, candidate, measured);
  const evidence = project.objects.put(text);
  const trailers = `Pawl-Goal: ${goal}\nPawl-Task: ${task.id}\nPawl-Evidence: sha256:${evidence}`;
  const { commit, unsigned } = await lastingCommit(git, tree, parent.commit, `${messageOf(step)}\n\n${trailers}\n`);
  if (unsigned) run.emit({ type: 'note', text: unsigned });
  await publish(project, goal, commit, parent.commit);
  return writingRefs(project, goal, async () => {
    const [blocked, actual] = await Promise.all([
      inUse(project, goal),
      git.commitOf(refOf(goal)),
      addNote(git, commit, text),
    ]);
    if (blocked) return blocked;
    const { findings, patch } = candidate;
    const suite = project.objects.put(JSON.stringify({ ...measured.after, output: '' }));
    const granted = stillGranted(step);
    let unlanded: Verdict | Stop | undefined;
    // A compare-and-swap: it lands only if the ledger still has the branch at the commit that it was measured on.
    run.transact((state) => {
      const tips = tipsOf(state, repo);
      if (tips.at(-1) !== parent.commit)
        unlanded = { outcome: 'interrupted', reason: 'The branch moved before this could land.' };
      else if (actual === undefined || !isInStep(project, tips, actual)) unlanded = movedByHand(goal, parent.commit);
      else if (!granted || state.phases.grant !== 'granted')
        unlanded = { outcome: 'interrupted', reason: 'The approval changed before this could land.' };
      if (unlanded) return [];
      return [
        { type: 'task.landed', goal, task: task.id, commit, evidence, suite, repo },
        ...(lease ? [{ type: 'lease.ended', goal, task: task.id, why: 'landed' } as const] : []),
        { type: 'attempt.ended', goal, attempt: attempt.id, outcome: 'passed', findings, patch },
      ];
    });
    if (unlanded) return unlanded;
    run.tip = { commit, tree, suite: measured.after };
    run.emit({ type: 'passed', subject: task.id, what: `landed as ${commit.slice(0, 7)}`, findings });
    await git.run(['update-ref', '-m', `pawl: ${task.id}`, refOf(goal), commit, actual ?? '']);
    return { outcome: 'passed', findings };
  });
}

/** Puts a proven change on the branch as one commit, and ends its attempt if it does. */
export function land(step: Step, attempt: Admitted, candidate: Candidate): Promise<Verdict | Stop> {
  const { project, goal, repo = '' } = step.run;
  const lock = () => project.store.lock(`${goal}/${sha256(repo).slice(0, 8)}.landing`, 0);
  const landed = step.run.landing.then(() => withLock(lock, () => landInTurn(step, attempt, candidate)));
  step.run.landing = landed.catch(() => {});
  return landed;
}
