import type { WholeChange } from '../analysis/code.ts';
import type { Assignment, Facts, Measured } from '../analysis/facts.ts';
import type { FileChange } from '../core/change.ts';
import type { CriterionProof } from '../core/criterion-proof.ts';
import type { Finding } from '../core/finding.ts';
import { type Broken, isBroken } from '../core/outcome.ts';
import { hasReviewer } from '../core/plan/config.ts';
import { criteriaOf } from '../core/plan/criteria.ts';
import { checksOf } from '../core/plan/plan.ts';
import type { FrozenTests, SuiteRun } from '../core/results.ts';
import { frozenTestsOf } from '../gates/red.ts';
import { changesBetween } from '../git/trees.ts';
import type { ExamAnswer } from '../proof/exam-answer.ts';
import { gatherFacts, parseChanges } from '../proof/facts.ts';
import { type Judgement, judge, judgeAgain, judgeWithExam } from '../proof/judge.ts';
import { repeatAll } from '../proof/repeats.ts';
import type { Start } from '../proof/run-commands.ts';
import type { RunnableChange } from '../proof/runnable-change.ts';
import { gatherToProve } from '../proof/to-prove.ts';
import type { Selection } from '../runners/runner.ts';
import type { Job, JobContext } from './job.ts';

/** A task's change, from the tree `from` to `tree`, and the commit that holds it for measuring. */
export interface GatesOrder {
  from: string;
  /** The tree that the task began on. It is `from` too, unless frozen tests lie between them. */
  origin: string;
  tree: string;
  target: Start;
  /** The tip that the task began on, or that it has been laid on since. `before` is of that. */
  base: Start;
  assignment: Assignment;
  before: SuiteRun;
  heldOut?: Record<string, string>;
}

export interface GatesResult extends Judgement {
  /** What a tester's change has shown. */
  frozenTests?: FrozenTests;
  /** The files that its checks left, in base64. */
  artifacts: string[];
  sandbox: string;
  closedNetwork?: boolean;
}

/** A builder is judged on what it added to the frozen tests, and the story on both. */
async function withFrozenTests(facts: Facts, changes: readonly FileChange[]): Promise<WholeChange> {
  const isBuilt = (path: string) => facts.changes.some((change) => change.path === path);
  const frozen = facts.assignment?.frozenTests?.files ?? [];
  const parsed = facts.code.filter(({ change }) => !frozen.includes(change.path));
  return {
    changes,
    code: [...parsed, ...(await parseChanges(changes.filter(({ path }) => !isBuilt(path) || frozen.includes(path))))],
  };
}

async function runnableChangeOf(
  { workspace, config, log, progress }: JobContext,
  order: GatesOrder,
  artifacts: string[] = [],
): Promise<RunnableChange> {
  const { origin, from, tree, assignment, base, before, heldOut } = order;
  const { plan, task, role, frozenTests } = assignment;
  const { git } = workspace.settings.repository;
  const [changes, whole] = await Promise.all([
    changesBetween(git, from, tree),
    origin !== from && changesBetween(git, origin, tree),
  ]);
  const suspects = [...changes, ...[...(frozenTests?.files ?? []), ...task.files].map((path) => ({ path }))];
  const [facts, criteria] = [await gatherFacts(git, tree, changes, assignment), criteriaOf(task)];
  const told = {
    criteria,
    proofFile: assignment.proofFile ?? frozenTests?.claims,
    awaitsExam: hasReviewer(plan.config) && (changes.length > 0 || origin !== from),
  };
  const toProve = await gatherToProve(git, tree, whole ? await withFrozenTests(facts, whole) : facts, told);
  return {
    git,
    workspace,
    config,
    base,
    before,
    heldOut,
    facts: { ...facts, toProve },
    examples: role === 'builder' ? criteria.list.filter(({ steps }) => steps) : [],
    target: { ...order.target, changes: suspects, log, progress },
    checks: role === 'builder' ? checksOf(plan, task) : [],
    keep: (content) => artifacts.push(content.toString('base64')),
  };
}

const needs = ({ origin, from, tree, target, base }: GatesOrder): string[] => [
  origin,
  from,
  tree,
  target.commit,
  base.commit,
];

const judging = <Order extends GatesOrder>(
  by: (change: RunnableChange, order: Order) => Promise<Judgement | Broken>,
): Job<Order, GatesResult> => ({
  needs,
  async run(context, order) {
    const artifacts: string[] = [];
    const [change] = await Promise.all([
      runnableChangeOf(context, order, artifacts),
      context.workspace.checkOut(order.target.commit),
    ]);
    const judgement = await by(change, order);
    if (isBroken(judgement)) return judgement;
    const frozenTests =
      order.assignment.role === 'tester' && judgement.measured
        ? frozenTestsOf(change.facts, judgement.measured)
        : undefined;
    return {
      ...judgement,
      frozenTests,
      artifacts,
      sandbox: context.workspace.sandbox,
      closedNetwork: context.workspace.closesNetwork,
    };
  },
});

/** Every gate. */
export const gates = judging((change) => judge(change));

/** The gates that run code, for a change that has cleared them all and now lies on another commit. */
export const remeasure = judging<GatesOrder & { criteria: CriterionProof[]; selection?: Selection }>((change, order) =>
  judgeAgain(change, order.criteria, order.selection),
);

/** The reviewer's exam, for a change that has cleared the gates. */
export const exam = judging<GatesOrder & { measured: Measured; answers: ExamAnswer[] }>(
  (change, { measured, answers }) => judgeWithExam(change, measured, answers),
);

/** The repeats that a task asks for. */
export const repeats: Job<GatesOrder & { after: SuiteRun }, Finding[]> = {
  needs,
  run: async (context, order) => repeatAll(order.assignment.task, await runnableChangeOf(context, order), order.after),
};
