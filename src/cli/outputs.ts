// What each command prints with `--json`. The published schemas are made from this, and fields are only ever added.

import type { Entry, Event, GrantMode } from '../core/events.ts';
import type { CommandPredicate } from '../core/evidence.ts';
import type { Failure } from '../core/families.ts';
import type { Route } from '../core/route.ts';
import type { Problem, StopKind } from '../core/stop.ts';
import type { Drift } from '../drift/drift.ts';
import type { Mishap } from '../eval/instrument.ts';
import type { Garbage } from '../session/cleanup.ts';
import type { Checked } from '../usecases/check/check.ts';
import type { Relabelled } from '../usecases/lessons/decide.ts';
import type { Known, Memory } from '../usecases/lessons/memory.ts';
import type { Looped } from '../usecases/loop/loop.ts';
import type { Claim } from '../usecases/outside/claim.ts';
import type { Submitted } from '../usecases/outside/submit.ts';
import type { Imported } from '../usecases/setup/backup.ts';
import type { Diagnosis } from '../usecases/setup/doctor.ts';
import type { Import } from '../usecases/setup/import.ts';
import type { Packet } from '../usecases/status/next.ts';
import type { AgentStats } from '../usecases/status/stats.ts';
import type { Status } from '../usecases/status/status.ts';
import type { Reconciled } from '../usecases/verify/evidence.ts';
import type { Verification } from '../usecases/verify/verify.ts';
import type { CommitProof } from '../usecases/verify/verify-range.ts';
import type { planJson } from './render/plan.ts';

type PlanJson = ReturnType<typeof planJson>;

interface Measurement {
  scored: number;
  instrumentFailures: number;
  failures: Mishap[];
  /** The floors of `--require` that were not reached. */
  unmet: string[];
}

/** Each score is null where too little could be scored. */
export type Scores<Metric extends string> = Measurement & Record<Metric, number | null>;

export interface Outputs {
  approve: { goal: string; approved: boolean; mode: GrantMode };
  check: Omit<Checked, 'facts'> & { files: number };
  claim: Claim | { goal: string; task: string; released: boolean };
  completion: { shell: string; script: string };
  demo: Status & { repository: string; scripted: boolean };
  do: Status | PlanJson;
  doctor: { ok: boolean; checks: Diagnosis[] };
  drift: Drift & { goal?: string; added?: string[] };
  /** What any command prints that can't do its work. */
  error: { error: { kind: StopKind; message: string; fix: string; problems: readonly Problem[] } };
  'eval-decider': Scores<'accuracy'>;
  'eval-repeat': Scores<'passAtK' | 'passHatK'>;
  'eval-retriever': Scores<'recall' | 'hit' | 'precision' | 'mrr' | 'ndcg'>;
  'evidence-run': CommandPredicate & { ok: boolean; file: string };
  'evidence-verify': Reconciled & { ok: boolean; note: string };
  gc: { freed: Garbage[]; bytes: number; dryRun: boolean };
  init: { created: boolean; file: string; test: string };
  install: { host: string; installed: boolean; changed: string[] };
  'ledger-export': { store: string; file: string; events: number };
  'ledger-import': Imported;
  lessons: Memory;
  'lessons-classify': Failure;
  'lessons-find': { results: string[] };
  'lessons-promote': Known;
  'lessons-relabel': Relabelled;
  'lessons-retire': Known;
  log: { events: (Omit<Entry, 'event'> & Event)[] };
  loop: Looped | { name: string; worktree: string; prompt: string };
  next: Packet;
  pause: { goal: string; paused: boolean; changed: boolean };
  'plan-import': Import;
  'plan-new': PlanJson;
  'plan-revise': PlanJson;
  'plan-show': PlanJson;
  report: { goal: string; format: 'html' | 'markdown'; file?: string; content?: string };
  resume: { goal: string; route: Route['route']; prompt: string; missing: string[] };
  revoke: { goal: string; revoked: boolean };
  run: Status;
  say: { goal: string; task: string | null };
  schema: { names?: string[] };
  status: Status & { stats?: AgentStats[] };
  submit: Submitted;
  ui: { url: string; readOnly: boolean };
  uninstall: Outputs['install'];
  unpause: Outputs['pause'];
  verify: Verification | { ok: boolean; commits: CommitProof[] };
  worker: { worker: string; hosts: string[]; served: number };
}
