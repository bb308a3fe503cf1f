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
import { addNote, commitTree } from '../git/commits.ts';
import { applyPatch } from '../git/trees.ts';
import { withLock } from '../ledger/lock.ts';
import type { Admitted } from './admission.ts';
import { situationOf } from './authority.ts';
import { inUse, movedByHand, refOf, writingRefs } from './branch.ts';
import { weigh } from './judge.ts';
import { lockFile } from './project.ts';
import { type Candidate, type Step, unjudged } from './step.ts';
import { catchUp } from './tip.ts';

const MOVED = 'The branch moved while this was being built';

/** The candidate as it stands on the branch's tip now, measured again if that has moved. */
async function onTip(
  { run, workspace, tip }: Step,
  { patch, trial, measured }: Candidate,
): Promise<Measured | Verdict> {
  const behind = await catchUp(run, workspace);
  if (behind) return unjudged(run, behind);
  if (run.tip.commit === tip.commit) return measured;
  const { git, objects } = run.project;
  const tree = await applyPatch(git, run.tip.tree, objects.get(patch), workspace.scratchIndex);
  if (tree === undefined) {
    const message = `${MOVED}, and the change no longer applies.`;
    return {
      outcome: 'outdated',
      findings: [{ gate: 'green', severity: 'block', message, fix: 'Make it again, on the code as it is now.' }],
    };
  }
  const target = { ...trial.target, tree, commit: await commitTree(git, tree, run.tip.commit, 'Candidate') };
  const weighed = await weigh({ ...trial, target, before: run.tip.suite });
  if (weighed instanceof Broken) return unjudged(run, weighed);
  const explain = (finding: Finding): Finding => ({ ...finding, message: `${MOVED}. There: ${finding.message}` });
  return blocks(weighed.findings) ? { outcome: 'outdated', findings: weighed.findings.map(explain) } : weighed.measured;
}

/** A commit's message without its trailers. A line of the task's prose must not pass for one, or for the start of a patch. */
function messageOf({ task }: Step): string {
  const body = head(inert(task.prose), 2000).replace(/^(?=Pawl-|---)/gim, ' ');
  return [inert(task.title), body].filter(Boolean).join('\n\n');
}

function evidenceOf(
  step: Step,
  { trial, findings, measured }: Candidate,
  { after, checks, artifacts, heldOut }: Measured,
): string {
  const { run, plan, task, workspace } = step;
  const { mutation } = measured;
  const { proof } = trial.facts.mandate ?? {};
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
      sandbox: workspace.sandbox,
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
  const commit = await commitTree(git, tree, run.tip.commit, `${messageOf(step)}\n\n${trailers}\n`);
  return writingRefs(project, goal, async () => {
    const [blocked, actual] = await Promise.all([
      inUse(project, goal),
      git.commitOf(refOf(goal)),
      addNote(git, commit, text),
    ]);
    if (blocked) return blocked;
    const tips = tipsOf(project.ledger.state(goal), repo);
    if (tips.at(-1) !== parent.commit)
      return { outcome: 'interrupted', reason: 'The branch was started afresh before this could land.' };
    // One step behind is what a kill between the ledger and the branch leaves.
    if (actual === undefined || !tips.slice(-2).includes(actual)) return movedByHand(goal, parent.commit);
    if (!stillGranted(step)) return { outcome: 'interrupted', reason: 'The approval changed before this could land.' };

    const { findings, patch } = candidate;
    const suite = project.objects.put(JSON.stringify({ ...measured.after, output: '' }));
    attempt.end(
      { outcome: 'passed', findings, patch },
      { type: 'task.landed', goal, task: task.id, commit, evidence, suite, repo },
      ...(lease ? [{ type: 'lease.ended', goal, task: task.id, why: 'landed' } as const] : []),
    );
    run.tip = { commit, tree, suite: measured.after };
    await git.run(['update-ref', '-m', `pawl: ${task.id}`, refOf(goal), commit, actual]);
    run.emit({ type: 'passed', subject: task.id, what: `landed as ${commit.slice(0, 7)}`, findings });
    return { outcome: 'passed', findings };
  });
}

/** Puts a proven change on the branch as one commit, and ends its attempt if it does. */
export function land(step: Step, attempt: Admitted, candidate: Candidate): Promise<Verdict | Stop> {
  const { project, goal, repo = '' } = step.run;
  const lock = lockFile(project, `${goal}/${sha256(repo).slice(0, 8)}.landing`);
  const landed = step.run.landing.then(() => withLock(lock, () => landInTurn(step, attempt, candidate)));
  step.run.landing = landed.catch(() => {});
  return landed;
}
