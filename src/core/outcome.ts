// Everything that a step of a task can come to, as one union that is tagged by `outcome`. A step returns its product or
// one of these, and `isOutcome` tells which. Only a failure of git, the disk or the ledger is thrown, as a `Fault`.
import type { Finding } from './finding.ts';
import type { Stop } from './stop.ts';

/** The gates have judged the work. Only `refused` is the agent's failure, and only it counts against the budget. */
export interface Judged {
  /** `outdated` work was sound, and no longer fits the branch. */
  outcome: 'passed' | 'refused' | 'outdated';
  findings: Finding[];
}

/** There was nothing to judge, through no fault of the agent. */
export interface Unjudged {
  outcome: 'asked' | 'disputed' | 'interrupted';
  reason: string;
}

/** An agent, a test runner or a check gave no answer. */
export interface Broken {
  outcome: 'broken';
  reason: string;
  /** Set where the agent's host was limited or down, which passes. */
  retryAt?: number;
  /** That was a subscription's usage limit, which is worth waiting hours for. */
  limited?: boolean;
  /** Set where a command never started, or was cut off before it could answer. */
  command?: 'unstarted' | 'cut off';
}

/** How an attempt ended, as the ledger records it. */
export type Verdict = Judged | Unjudged | Broken;

/** The limits let no attempt start. Nothing was recorded. */
export interface NotAdmitted {
  outcome: 'not-admitted';
  reason: string;
}

export type Outcome = Verdict | NotAdmitted | Stop;

export const isOutcome = (value: unknown): value is Outcome =>
  typeof value === 'object' && value !== null && 'outcome' in value;

export const isBroken = (value: unknown): value is Broken => isOutcome(value) && value.outcome === 'broken';

export const broken = (reason: string): Broken => ({ outcome: 'broken', reason });
export const interrupted = (reason: string): Unjudged => ({ outcome: 'interrupted', reason });
export const refused = (findings: Finding[]): Judged => ({ outcome: 'refused', findings });
export const passed = (findings: Finding[] = []): Judged => ({ outcome: 'passed', findings });

export const RUN_STOPPED = 'The run was stopped.';

/** Whether the agent's host was limited or down. */
export const isOutage = (outcome: Outcome): boolean => outcome.outcome === 'broken' && outcome.retryAt !== undefined;
