import type { Finding, GateId } from './finding.ts';
import type { Role } from './plan/config.ts';

/** The hash of each file's text by path, and the hash of that table. */
export interface Pin {
  hash: string;
  files: Record<string, string>;
}

export interface Signature {
  signer: string;
  value: string;
}

export type GrantMode = 'review' | 'autonomy';

export interface Usage {
  usd: number;
  inputTokens: number;
  outputTokens: number;
}

/** How an attempt ended. Only `refused` is the agent's failure, and only it counts against the budget. */
export type Verdict =
  | { outcome: 'passed' | 'refused' | 'outdated'; findings: Finding[] }
  | { outcome: 'asked' | 'disputed' | 'interrupted'; reason: string }
  /** `retryAt` is set where the host was limited or down, which passes. */
  | { outcome: 'broken'; reason: string; retryAt?: number };

/** Tests that RED accepted. `patch` and `proof` name stored objects; `brief` is the task text that they answer. */
export interface Frozen {
  brief: string;
  patch: string;
  proof: string;
  /** The stored object with the tests that the builder never sees. */
  heldOut?: string;
}

/** What the ledger records. Stored as JSON for good: add types and optional fields, and never change one. */
export type Event = { goal: string } & (
  | { type: 'grant.made'; mode: GrantMode; pin: Pin; by: string; signature?: Signature }
  | { type: 'grant.revoked'; by: string }
  | { type: 'plan.gated'; attempt: string; secret: string; pin: Pin }
  | { type: 'run.started' }
  | { type: 'branch.set'; commit: string; why: 'start' | 'adopted'; repo?: string }
  | { type: 'baseline.measured'; runners: string[]; failing: string[] }
  | {
      type: 'attempt.started';
      attempt: string;
      task: string | null;
      role: Role;
      number: number;
      host: string;
      model?: string;
      /** The hash of the terms that it works under. Refusals count against those terms. */
      terms: string;
      /** The hash of a secret that only the process which runs the attempt knows. */
      seal: string;
      prompt: string;
      /** The messages in its prompt, by their rows. */
      messages?: number[];
      /** The part of the cost budget that is set aside for it. */
      reserved?: number;
      /** Set where it judges an outside agent's work. */
      lease?: string;
      /** Set where it is one of the competing parts of an attempt whose host is `lanes`. */
      lane?: string;
    }
  | { type: 'agent.exited'; attempt: string; ms: number; usage?: Usage; worker?: string }
  | ({ type: 'attempt.ended'; attempt: string; patch?: string } & Verdict)
  | { type: 'time.spent'; ms: number }
  | ({ type: 'tests.frozen'; task: string } & Frozen)
  | { type: 'tests.thawed'; task: string; findings: Finding[] }
  | { type: 'task.broken'; task: string; reason: string }
  /** `suite` is the stored result of the suite on that commit, for whoever lands next. */
  | { type: 'task.landed'; task: string; commit: string; evidence: string; suite?: string; repo?: string }
  | {
      type: 'task.claimed';
      task: string;
      lease: string;
      agent?: string;
      expires: number;
      ms: number;
      base: string;
      worktree: string;
      messages?: number[];
    }
  | { type: 'lease.renewed'; task: string; expires: number; messages?: number[] }
  | { type: 'lease.ended'; task: string; why: 'landed' | 'expired' | 'released' | 'stopped' }
  | {
      type: 'monitor.ran';
      task: string;
      terms: string;
      outcome: 'healthy' | 'failing' | 'refused' | 'broken';
      findings: Finding[];
      reason?: string;
    }
  /** `through` is the last row that the planner was told of. `failure` is why no plan came of it. */
  | { type: 'replan.ended'; through: number; cause: string; failure?: string }
  | { type: 'message.said'; text: string; task?: string }
  | { type: 'lanes.selected'; task: string; attempt: string; cleared: string[]; unsteady: string[]; winner?: string }
  | { type: 'lesson.promoted' | 'lesson.retired'; lesson: string }
  | { type: 'decider.measured'; identity: string; decider: string; accuracy: number; scored: number }
  /** Advice about a failure whose family is unknown, with the measured accuracy of its giver. Nothing acts on it. */
  | { type: 'failure.relabelled'; failure: string; label: string; decider: string; accuracy: number }
  | { type: 'inbox.filed' }
  | { type: 'goal.paused' }
  | { type: 'goal.unpaused' }
  | { type: 'person.notified'; key: string }
  | {
      type: 'loop.started';
      objective: string;
      until: string;
      ceiling: number;
      base: string;
      protect?: string[];
      allow?: GateId[];
      /** The stored config of a loop that a chat holds, which no one process sees through. */
      config?: string;
    }
  | { type: 'loop.ended'; outcome: string; iterations: number; commit?: string }
  | { type: 'wave.closed'; tasks: string[] }
  | { type: 'close.refused'; findings: Finding[] }
  | { type: 'goal.closed'; commit: string; plan: string; evidence: string }
);

export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;

/** An event in its place in the chain. `at` measures cadences and quotas, and never orders anything. */
export interface Entry {
  seq: number;
  at: string;
  hash: string;
  event: Event;
}
