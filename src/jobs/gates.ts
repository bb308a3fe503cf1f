import type { Finding } from '../core/finding.ts';
import type { Broken } from '../core/outcome.ts';
import { broken, isBroken } from '../core/outcome.ts';
import type { Proof, SuiteRun } from '../core/results.ts';
import type { Assignment } from '../gates/gate.ts';
import { proofOf } from '../gates/red.ts';
import { changesBetween } from '../git/trees.ts';
import { blot } from '../syntax/secrets.ts';
import { gatherFacts } from './facts.ts';
import type { Job, JobContext, Start } from './job.ts';
import type { Judgement } from './judge.ts';
import { judge, measureAndJudge } from './judge.ts';
import { checksOf } from './prompts.ts';
import { repeatAll } from './repeats.ts';
import type { Subject } from './subject.ts';

/** A task's change, from the tree `from` to `tree`, and the commit that holds it for measuring. */
export interface GatesOrder {
  from: string;
  tree: string;
  target: Start;
  assignment: Assignment;
  before: SuiteRun;
  heldOut?: Record<string, string>;
}

export interface GatesResult extends Judgement {
  /** What a tester's change has shown. */
  proof?: Proof;
  /** The files that its checks left, in base64. */
  artifacts: string[];
  sandbox: string;
}

async function subjectOf(
  { workspace, config, log }: JobContext,
  order: GatesOrder,
  artifacts: string[] = [],
): Promise<Subject> {
  const { from, tree, assignment, before, heldOut } = order;
  const { plan, task, role, proof } = assignment;
  const { git } = workspace.site.repository;
  const changes = await changesBetween(git, from, tree);
  const suspects = [...changes, ...[...(proof?.files ?? []), ...task.files].map((path) => ({ path }))];
  return {
    ...{ git, workspace, config, before, heldOut },
    facts: await gatherFacts(git, tree, changes, assignment),
    target: { ...order.target, changes: suspects, log },
    checks: role === 'builder' ? checksOf(plan, task) : [],
    keep: (content) => artifacts.push(content.toString('base64')),
  };
}

const needs = ({ from, tree, target }: GatesOrder): string[] => [from, tree, target.commit];

const judging = (by: (subject: Subject) => Promise<Judgement | Broken>): Job<GatesOrder, GatesResult> => ({
  needs,
  async run(context, order) {
    const artifacts: string[] = [];
    const subject = await subjectOf(context, order, artifacts);
    const judged = await by(subject);
    if (isBroken(judged)) return broken(blot(judged.reason, subject.facts.secrets));
    const proof =
      order.assignment.role === 'tester' && judged.measured ? proofOf(subject.facts, judged.measured) : undefined;
    return { ...judged, proof, artifacts, sandbox: context.workspace.sandbox };
  },
});

/** Every gate. */
export const gates = judging(judge);

/** The gates that run code, for a change that has cleared them all and now lies on another commit. */
export const remeasure = judging(measureAndJudge);

/** The repeats that a task asks for. */
export const repeats: Job<GatesOrder & { after: SuiteRun }, Finding[]> = {
  needs,
  run: async (context, order) => repeatAll(order.assignment.task, await subjectOf(context, order), order.after),
};
