import type { Frozen, Verdict } from '../core/events.ts';
import type { Finding } from '../core/finding.ts';
import { blocks } from '../core/finding.ts';
import { matches } from '../core/globs.ts';
import type { PinnedPlan } from '../core/grant.ts';
import { charterIn } from '../core/grant.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import type { Task } from '../core/plan/story.ts';
import { Broken, type Proof } from '../core/results.ts';
import { latestFindings, termsOf } from '../core/standing.ts';
import { recordOf } from '../core/state.ts';
import type { Measured } from '../gates/gate.ts';
import { commitTree } from '../git/commits.ts';
import { applyPatch, patchBetween } from '../git/trees.ts';
import { staleFindings } from '../jobs/diff.ts';
import type { GatesOrder, GatesResult } from '../jobs/gates.ts';
import type { Start } from '../jobs/job.ts';
import { checksOf, type Feedback } from '../jobs/prompts.ts';
import { changedSince } from '../project/plan-files.ts';
import { Held, type Request } from '../session/admission.ts';
import { didNothing, type OpenAttempt, runAgent, unjudged } from '../session/attempt.ts';
import { failureIn, idOf } from '../session/lessons/failures.ts';
import { fitting } from '../session/lessons/fit.ts';
import type { Session } from '../session/session.ts';
import type { Run, Tip } from '../session/tip.ts';

/** One attempt at a task, by its tester or its builder. */
export interface Step {
  run: Run;
  plan: PinnedPlan;
  task: Task;
  role: 'tester' | 'builder';
  /** The branch as it stood when the attempt began. */
  tip: Tip;
  frozen?: Frozen;
  /** The tree of an outside agent's work. */
  submittedTree?: string;
  lane?: Request['lane'];
}

/** The tip with the task's frozen tests on it, or undefined if they no longer apply there. */
export async function withFrozenTests({
  run,
  tip,
  frozen,
}: {
  run: Session;
  tip: Start;
  frozen?: Frozen;
}): Promise<Start | undefined> {
  if (!frozen) return tip;
  const { git, objects } = run.project;
  const tree = await applyPatch(git, tip.tree, objects.get(frozen.patch), run.pool.scratchFile());
  return tree === undefined ? undefined : { tree, commit: await commitTree(git, tree, tip.commit, 'Frozen tests') };
}

export function feedbackFor({
  run,
  plan,
  task,
  role,
}: Pick<Step, 'plan' | 'task' | 'role'> & { run: Pick<Session, 'project' | 'goal'> }): Feedback {
  const record = recordOf(run.project.ledger.state(run.goal), task.id);
  const last = record.attempts.findLast(({ start }) => start.role === role)?.end;
  const sentBack = role === 'tester' ? (record.thawed ?? []) : [];
  const findings = [...sentBack, ...latestFindings(record, role)];
  const met = plan.lessons.length > 0 ? findings.map(failureIn).map(idOf) : [];
  return {
    findings,
    lessons: fitting(plan.lessons, task, plan.tasks, met),
    mishap: last?.outcome === 'broken' && last.retryAt === undefined ? last.reason : undefined,
    question: last?.outcome === 'asked' ? last.reason : undefined,
  };
}

export async function startAgent(
  { run, plan, task, role, tip, submittedTree, lane }: Step,
  { commit }: Start,
  prompt: string,
): Promise<OpenAttempt | Held> {
  const attempt = await runAgent(run, {
    ...{ role, prompt, commit, submittedTree, lane, task: task.id, terms: termsOf(plan, task), limits: plan.intake },
    // Set-up may well fail on frozen tests that don't compile yet.
    proven: commit === tip.commit,
    commands: [plan.config.test, ...checksOf(plan, task)],
    files: [...task.files, ...task.tests],
    litter: run.litter.filter((path) => !matches(role === 'tester' ? task.tests : task.files, path)),
    heldOutFrom: plan.config.held_out && role === 'tester' ? tip.tree : undefined,
  });
  if (attempt instanceof Held || attempt.unjudged || attempt.run.diff === undefined) return attempt;
  const findings = await staleFindings(run, task);
  return findings.length > 0 ? { ...attempt, unjudged: { outcome: 'refused', findings } } : attempt;
}

/** A change that has cleared the gates. */
export interface Candidate extends Pick<GatesResult, 'findings' | 'proof' | 'sandbox'> {
  verdict?: undefined;
  patch: string;
  order: GatesOrder;
  measured: Measured;
  log: string;
}

export type Examined = { verdict: Verdict & { patch?: string } } | Candidate;

/** Puts what the agent left through the gates. `from` is what it is held to have changed. */
export async function examine(step: Step, attempt: OpenAttempt, from: Start, proof?: Proof): Promise<Examined> {
  if (attempt.unjudged) return { verdict: attempt.unjudged };
  const { run, plan, task, role, tip, frozen } = step;
  const { git, objects, home } = run.project;
  const { tree } = attempt;
  const idle = tree === from.tree && didNothing(attempt, role);
  if (idle) return { verdict: idle };

  run.emit({ type: 'doing', subject: task.id, what: role === 'tester' ? 'measuring RED' : 'measuring GREEN' });
  const [diff, commit] = await Promise.all([
    patchBetween(git, tip.tree, tree),
    commitTree(git, tree, tip.commit, 'Candidate'),
  ]);
  const patch = objects.put(diff);
  const order: GatesOrder = {
    from: from.tree,
    tree,
    target: { commit, tree },
    assignment: { plan: charterIn(plan), task, role, proof, unpinned: changedSince(home, run.goal, plan.files) },
    before: tip.suite,
    heldOut: attempt.heldOut ?? (frozen?.heldOut && JSON.parse(objects.get(frozen.heldOut).toString())),
  };
  const log = attempt.log('gates.log');
  const judged = await run.perform('gates', order, { log });
  if (judged instanceof Broken) return { verdict: { ...unjudged(run, judged), patch } };
  const { findings, measured, artifacts } = judged;
  if (!measured || blocks(findings)) return { verdict: { outcome: 'refused', findings, patch } };
  for (const content of artifacts) objects.put(Buffer.from(content, 'base64'));
  const sandbox = attempt.sandbox === 'none' ? 'none' : judged.sandbox;
  return { patch, order, findings, measured, log, sandbox, proof: judged.proof };
}

/** What the task's repeats find against a candidate. */
export async function repeated({ run, task }: Step, { order, measured, log }: Candidate): Promise<Finding[] | Broken> {
  return repeatsOf(task) > 0 ? run.perform('repeats', { ...order, after: measured.after }, { log }) : [];
}
