import type { Frozen, Verdict } from '../core/events.ts';
import type { Finding } from '../core/finding.ts';
import { blocks } from '../core/finding.ts';
import { matches } from '../core/globs.ts';
import type { PinnedPlan } from '../core/grant.ts';
import type { Task } from '../core/plan/story.ts';
import { Broken, type Proof } from '../core/results.ts';
import { latestFindings, termsOf } from '../core/standing.ts';
import { recordOf } from '../core/state.ts';
import { Fault } from '../core/stop.ts';
import { excerpt } from '../gates/excerpt.ts';
import type { Measured } from '../gates/gate.ts';
import { commitTree } from '../git/commits.ts';
import { applyPatch, changesBetween, patchBetween } from '../git/trees.ts';
import { blot } from '../syntax/secrets.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Held, type Request } from './admission.ts';
import { didNothing, type OpenAttempt, runAgent } from './attempt.ts';
import { staleFindings } from './diff.ts';
import { gatherFacts } from './facts.ts';
import { takeHeldOut } from './held-out.ts';
import { judge } from './judge.ts';
import { failureIn, idOf } from './lessons/failures.ts';
import { fitting } from './lessons/fit.ts';
import { changedSince } from './plan-files.ts';
import { checksOf, type Feedback } from './prompts.ts';
import type { Session } from './session.ts';
import type { Run, Tip } from './tip.ts';
import type { Trial } from './trial.ts';

/** One attempt at a task, by its tester or its builder. */
export interface Step {
  run: Run;
  workspace: Workspace;
  plan: PinnedPlan;
  task: Task;
  role: 'tester' | 'builder';
  /** The branch as it stood when the attempt began. */
  tip: Tip;
  frozen?: Frozen;
  /** The tree of an outside agent's work. */
  handed?: string;
  lane?: Request['lane'];
}

export interface Start {
  commit: string;
  tree: string;
}

/** The tip with the task's frozen tests on it, or undefined if they no longer apply there. */
export async function withFrozenTests({
  run,
  workspace,
  tip,
  frozen,
}: Pick<Step, 'workspace' | 'frozen'> & { run: Session; tip: Start }): Promise<Start | undefined> {
  if (!frozen) return tip;
  const { git, objects } = run.project;
  const tree = await applyPatch(git, tip.tree, objects.get(frozen.patch), workspace.scratchIndex);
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
  { run, workspace, plan, task, role, handed, lane }: Step,
  start: Start,
  prompt: string,
): Promise<OpenAttempt | Held> {
  const unprepared = await workspace.prepare(start.commit);
  // Set-up may well fail on frozen tests that don't compile yet. That it works on the tip has been shown.
  if (unprepared && start.commit === run.tip.commit && !run.signal.aborted) {
    throw new Fault(
      `The set-up failed in a worktree.\n${excerpt(unprepared.output, 'end')}`,
      `Try again: pawl run ${run.goal}`,
    );
  }
  const commands = [plan.config.test, ...checksOf(plan, task)];
  const files = [...task.files, ...task.tests];
  const attempt = await runAgent(run, workspace, {
    role,
    task: task.id,
    terms: termsOf(plan, task),
    prompt,
    limits: plan.intake,
    commands,
    files,
    handed,
    lane,
  });
  if (attempt instanceof Held || attempt.run.diff === undefined) return attempt;
  const findings = await staleFindings(run, task);
  return findings.length > 0 ? { ...attempt, unjudged: { outcome: 'refused', findings } } : attempt;
}

/** A change that has cleared the gates. */
export interface Candidate {
  verdict?: undefined;
  patch: string;
  trial: Trial;
  findings: Finding[];
  measured: Measured;
}

export type Examined = { verdict: Verdict & { patch?: string } } | Candidate;

/** Takes what the agent left, and puts it through the gates. `from` is what it is held to have changed. */
export async function examine(step: Step, attempt: OpenAttempt, from: Start, proof?: Proof): Promise<Examined> {
  const { run, workspace, plan, task, role, tip } = step;
  const { git, objects, home } = run.project;
  const own = role === 'tester' ? task.tests : task.files;
  const stored: Trial['heldOut'] = step.frozen?.heldOut && JSON.parse(objects.get(step.frozen.heldOut).toString());
  const heldOut =
    (plan.config.held_out && role === 'tester' && (await takeHeldOut(git, workspace, tip.tree))) || stored;
  let tree: string;
  try {
    tree = await workspace.snapshot(run.litter.filter((path) => !matches(own, path)));
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { verdict: { outcome: 'broken', reason: `What the ${role} left can't be read. ${error.message}` } };
  }
  const idle = tree === from.tree && didNothing(attempt, role);
  if (idle) return { verdict: idle };

  run.emit({ type: 'doing', subject: task.id, what: role === 'tester' ? 'measuring RED' : 'measuring GREEN' });
  const [changes, diff, commit] = await Promise.all([
    changesBetween(git, from.tree, tree),
    patchBetween(git, tip.tree, tree),
    commitTree(git, tree, tip.commit, 'Candidate'),
  ]);
  const patch = objects.put(diff);
  const unpinned = changedSince(home, run.goal, plan.files);
  const facts = await gatherFacts(git, tree, changes, { plan, task, role, proof, unpinned });
  const suspects = [...changes, ...[...(proof?.files ?? []), ...task.files].map((path) => ({ path }))];
  const target = { commit, tree, changes: suspects, log: attempt.log('gates.log') };
  const checks = role === 'builder' ? checksOf(plan, task) : [];
  const trial = {
    git,
    workspace,
    config: plan.config,
    facts,
    target,
    before: tip.suite,
    checks,
    heldOut,
    keep: (content: Buffer) => objects.put(content),
  };

  const judged = await judge(trial);
  if (judged instanceof Broken)
    return { verdict: { ...unjudged(run, new Broken(blot(judged.reason, facts.secrets))), patch } };
  const { findings, measured } = judged;
  if (!measured || blocks(findings)) return { verdict: { outcome: 'refused', findings, patch } };
  return { patch, trial, findings, measured };
}

export const unjudged = ({ signal }: Run, { reason }: Broken): Verdict =>
  signal.aborted ? { outcome: 'interrupted', reason: 'The run was stopped.' } : { outcome: 'broken', reason };
