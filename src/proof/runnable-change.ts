import type { Facts, ToProve } from '../analysis/facts.ts';
import type { Config } from '../core/plan/config.ts';
import type { Criterion } from '../core/plan/criteria.ts';
import type { SuiteRun } from '../core/results.ts';
import type { Git } from '../git/git.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Start, Target } from './run-commands.ts';

/** A change, and all that is needed to run it. */
export interface RunnableChange {
  git: Git;
  workspace: Workspace;
  config: Config;
  facts: Facts & { toProve: ToProve };
  target: Target;
  /** The commit that the change is on, which `before` is of. */
  base?: Start;
  before: SuiteRun;
  checks: readonly string[];
  examples?: readonly Criterion[];
  /** The text of tests that the builder never sees, by path. */
  heldOut?: Record<string, string>;
  /** Stores an artifact that a check left. */
  keep?(content: Buffer): void;
}
