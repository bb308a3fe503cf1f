import type { Measured } from '../analysis/facts.ts';
import type { Frozen } from '../core/events.ts';
import type { PinnedPlan } from '../core/grant.ts';
import type { Task } from '../core/plan/task.ts';
import type { FrozenTests } from '../core/results.ts';
import type { MakeScratchCommit } from '../git/commits.ts';
import type { AgentCall } from '../jobs/agent.ts';
import type { GatesOrder, GatesResult } from '../jobs/gates.ts';
import type { TaskContext } from '../jobs/prompts/task.ts';
import type { Start } from '../proof/run-commands.ts';
import type { AgentWork } from '../session/agent.ts';
import type { Session } from '../session/session.ts';
import type { Tip } from '../session/tip.ts';

/** The attempt that is due at a task, by its tester or its builder. */
export interface TaskOrder {
  readonly session: Session;
  readonly plan: PinnedPlan;
  readonly task: Task;
  readonly role: 'tester' | 'builder';
  /** The branch as it stood when the attempt began. */
  readonly tip: Tip;
  readonly frozen?: Frozen;
  /** An outside agent's work, which is judged in place of running an agent. */
  readonly submittedTree?: string;
  /** The stored patch of work that exists already, which is judged in place of running an agent. */
  readonly replay?: string;
}

/** An order with all that its steps read. No step changes it. */
export interface Step extends TaskOrder {
  /** What the agent's worktree holds at first: the tip, with any frozen tests on it. */
  readonly start: Start;
  /** What RED showed, for a builder. */
  readonly frozenTests?: FrozenTests;
  /** The reviewer's test files, which are the task's whatever its `tests` lists. */
  readonly counterexamples: readonly string[];
  /** The builder's work, which lies in a tester's worktree so that it can try a test against a mutant. */
  readonly withBuildersWork?: boolean;
  readonly makeCommit: MakeScratchCommit;
  /** What its agent is told. */
  readonly context: TaskContext;
  /** The last attempt's work, where this one goes on from it. */
  readonly resumedTree?: string;
  readonly conversation?: AgentCall['conversation'];
}

/** What is to be judged. */
export interface AttemptWork extends Pick<AgentWork, 'tree' | 'heldOut' | 'proofFile'> {
  /** Absent where no agent ran. */
  sandbox?: string;
  /** Whether the agent and the gates both ran under the config's `network`. */
  closedNetwork?: boolean;
  /** Where one agent wrote tests and code, `tree` has only the tests, and this has both. */
  withCode?: string;
}

/** A change that has cleared the gates. */
export interface Candidate
  extends Pick<GatesResult, 'findings' | 'frozenTests' | 'criteria' | 'sandbox' | 'closedNetwork'> {
  /** The change from the tip, frozen tests included. */
  patch: Buffer;
  order: GatesOrder;
  measured: Measured;
  log: string;
  /** What the reviewer said of the whole change. */
  review?: string;
  /** The stored patch that has the code too, where one agent wrote both. */
  withCode?: string;
}
