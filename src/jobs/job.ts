import type { Broken } from '../core/outcome.ts';
import type { Config } from '../core/plan/config.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Where a job is done. It has no ledger, so that the same job can be done on another machine. */
export interface JobContext {
  workspace: Workspace;
  config: Config;
  /** The file that takes its commands' output. */
  log?: string;
  progress(note: string): void;
}

/** A piece of work that runs an agent or the project's code. Its order and its result are plain data. */
export interface Job<Order, Result> {
  /** The commits and trees that the order names. */
  needs(order: Order): string[];
  /** Whether a workspace is better for the order than any other. */
  suits?(order: Order, workspace: Workspace): boolean;
  run(context: JobContext, order: Order): Promise<Result | Broken>;
}
