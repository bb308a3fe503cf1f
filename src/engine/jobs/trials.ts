import type { Finding } from '../../core/finding.ts';
import type { Proof, SuiteRun } from '../../core/results.ts';
import { Broken } from '../../core/results.ts';
import type { Mandate } from '../../gates/gate.ts';
import { proofOf } from '../../gates/red.ts';
import { changesBetween } from '../../git/trees.ts';
import { blot } from '../../syntax/secrets.ts';
import { gatherFacts } from '../facts.ts';
import type { Judgement } from '../judge.ts';
import { judge, weigh } from '../judge.ts';
import { checksOf } from '../prompts.ts';
import { repeatAll } from '../steadiness.ts';
import type { Trial } from '../trial.ts';
import type { Job, Post, Start } from './job.ts';

/** A task's change, from the tree `from` to `tree`, and the commit that holds it for measuring. */
export interface TrialOrder {
  from: string;
  tree: string;
  target: Start;
  mandate: Mandate;
  before: SuiteRun;
  heldOut?: Record<string, string>;
}

export interface TrialResult extends Judgement {
  /** What a tester's change has shown. */
  proof?: Proof;
  /** The files that its checks left, in base64. */
  artifacts: string[];
  sandbox: string;
}

async function trialOf({ workspace, config, log }: Post, order: TrialOrder, artifacts: string[] = []): Promise<Trial> {
  const { from, tree, mandate, before, heldOut } = order;
  const { plan, task, role, proof } = mandate;
  const { git } = workspace.site.repository;
  const changes = await changesBetween(git, from, tree);
  const suspects = [...changes, ...[...(proof?.files ?? []), ...task.files].map((path) => ({ path }))];
  return {
    ...{ git, workspace, config, before, heldOut },
    facts: await gatherFacts(git, tree, changes, mandate),
    target: { ...order.target, changes: suspects, log },
    checks: role === 'builder' ? checksOf(plan, task) : [],
    keep: (content) => artifacts.push(content.toString('base64')),
  };
}

const needs = ({ from, tree, target }: TrialOrder): string[] => [from, tree, target.commit];

const judging = (by: (trial: Trial) => Promise<Judgement | Broken>): Job<TrialOrder, TrialResult> => ({
  needs,
  async run(post, order) {
    const artifacts: string[] = [];
    const trial = await trialOf(post, order, artifacts);
    const judged = await by(trial);
    if (judged instanceof Broken) return new Broken(blot(judged.reason, trial.facts.secrets));
    const proof =
      order.mandate.role === 'tester' && judged.measured ? proofOf(trial.facts, judged.measured) : undefined;
    return { ...judged, proof, artifacts, sandbox: post.workspace.sandbox };
  },
});

/** Every gate. */
export const gates = judging(judge);

/** The gates that run code, for a change that has cleared them all and now lies on another commit. */
export const remeasure = judging(weigh);

/** The repeats that a task asks for. */
export const repeats: Job<TrialOrder & { after: SuiteRun }, Finding[]> = {
  needs,
  run: async (post, order) => repeatAll(order.mandate.task, await trialOf(post, order), order.after),
};
