import { blocks } from '../core/finding.ts';
import { charterIn } from '../core/grant.ts';
import { isBroken, refused, type Verdict } from '../core/outcome.ts';
import { repeatsOf } from '../core/plan/lanes.ts';
import { patchBetween } from '../git/trees.ts';
import type { GatesOrder, GatesResult } from '../jobs/gates.ts';
import { changedSince } from '../project/plan-files.ts';
import type { OpenAttempt } from '../session/attempt.ts';
import type { Session } from '../session/session.ts';
import { withOwnPaths } from './halves.ts';
import type { AttemptWork, Candidate, Step } from './step.ts';
import { targetOf } from './target.ts';

export async function storeArtifacts({ project }: Session, { artifacts }: GatesResult): Promise<void> {
  for (const content of artifacts) await project.objects.put(Buffer.from(content, 'base64'));
}

/** Says that some measuring has begun, and returns the means to say how far it has got. */
export function startMeasuring({ session, task }: Step, what: string): (note: string) => void {
  session.emit({ type: 'doing', subject: task.id, what });
  return (note) => session.emit({ type: 'doing', subject: task.id, what: `${what}: ${note}` });
}

/** Puts what the agent left through the gates. */
export async function runGates(step: Step, attempt: OpenAttempt, work: AttemptWork): Promise<Candidate | Verdict> {
  const { session, plan, role, tip, start, frozen, frozenTests } = step;
  const { git, objects, home } = session.project;
  const { tree } = work;
  const progress = startMeasuring(step, role === 'tester' ? 'measuring RED' : 'measuring GREEN');
  const [patch, target] = await Promise.all([patchBetween(git, tip.tree, tree), targetOf(step, tree, tip.commit)]);
  const kept = await attempt.keepPatch(work.withCode ? await patchBetween(git, tip.tree, work.withCode) : patch);
  const withCode = work.withCode && work.withCode !== tree ? kept : undefined;

  const order: GatesOrder = {
    // A tester answers for all of its tests, and a builder only for what it added to them.
    from: role === 'tester' ? tip.tree : start.tree,
    origin: tip.tree,
    tree,
    target,
    base: { commit: tip.commit, tree: tip.tree },
    assignment: {
      plan: charterIn(plan),
      ...(await withOwnPaths(step, work.withCode ?? tree)),
      role,
      frozenTests,
      counterexamples: step.counterexamples,
      proofFile: role === 'tester' ? work.proofFile : undefined,
      unpinned: changedSince(home, session.goal, plan.files),
    },
    before: tip.suite,
    heldOut: work.heldOut ?? (frozen?.heldOut === undefined ? undefined : await objects.json(frozen.heldOut)),
  };
  const log = attempt.log('gates.log');
  const judgement = await session.perform('gates', order, { log, progress });
  if (isBroken(judgement)) return judgement;
  const { findings, measured, criteria } = judgement;
  attempt.keepCriteria(criteria);
  if (!measured || blocks(findings)) return refused(findings);
  await storeArtifacts(session, judgement);
  const sandbox = work.sandbox === 'none' ? 'none' : judgement.sandbox;
  const closedNetwork = work.closedNetwork && judgement.closedNetwork;
  return {
    patch,
    order,
    findings,
    measured,
    log,
    sandbox,
    closedNetwork,
    criteria,
    frozenTests: judgement.frozenTests,
    withCode,
  };
}

/** Runs the repeats that the task asks for. Returns a verdict only if they object. */
export async function runRepeats(step: Step, candidate: Candidate): Promise<Verdict | undefined> {
  const { session, task } = step;
  if (repeatsOf(task) === 0) return undefined;
  const { order, measured, log, findings } = candidate;
  const unsteady = await session.perform(
    'repeats',
    { ...order, after: measured.after },
    { log, progress: startMeasuring(step, 'repeating') },
  );
  if (isBroken(unsteady)) return unsteady;
  return unsteady.length > 0 ? refused([...unsteady, ...findings]) : undefined;
}
