// What each command prints with `--json`. The published schemas and the types are both made from this, and fields are
// only ever added. Commands import only the types, so that none loads these schemas.
import * as z from 'zod';
import { eventSchema, grantModeSchema } from '../core/events.ts';
import { commandPredicate } from '../core/evidence.ts';
import { drift } from './drift.ts';
import { deciderScores, failure, lesson, memory, relabelled, repeatScores, retrieverScores } from './lessons.ts';
import { flag, number, problem, text, texts } from './parts.ts';
import { plan, planImport } from './plans.ts';
import { commitProof, reconciled, verification } from './proof.ts';
import { agentStats, goals, next, resume, status, widening } from './status.ts';
import { diagnosis, garbage, ledgerImport } from './upkeep.ts';
import { chatLoop, check, claim, loop, release, submit } from './work.ts';

const install = z.object({ host: text, installed: flag, changed: texts });
const pause = z.object({ goal: text, paused: flag, changed: flag });
const entry = z.union(
  eventSchema.options.map((event) => z.object({ seq: number, at: text, hash: text, ...event.shape })),
);
const run = status.extend({
  pullRequest: text.nullable().optional().describe('With `--pr`: its address, or null if the branch was only pushed.'),
});
const stopKind = z.enum(['refused', 'input', 'person', 'broken']);

export const OUTPUTS = {
  allow: z.object({ goal: text, task: text, allowed: widening, changed: texts }),
  confirm: z.object({ goal: text, task: text }),
  approve: z.object({ goal: text, approved: flag, mode: grantModeSchema }),
  check,
  claim: z.union([claim, release]),
  completion: z.object({ shell: text, script: text }),
  demo: status.extend({ repository: text, scripted: flag }),
  diff: z.object({
    goal: text,
    task: text.nullable(),
    attempt: text.optional(),
    outcome: text.optional(),
    patch: text,
  }),
  do: z.union([run, plan]),
  doctor: z.object({ ok: flag, checks: z.array(diagnosis) }),
  drift: drift.extend({ goal: text.optional(), added: texts.optional() }),
  error: z
    .object({ error: z.object({ kind: stopKind, message: text, fix: text, problems: z.array(problem).readonly() }) })
    .describe("What any command prints that can't do its work."),
  'eval-decider': deciderScores,
  'eval-repeat': repeatScores,
  'eval-retriever': retrieverScores,
  'evidence-run': commandPredicate.extend({ ok: flag, file: text }),
  'evidence-verify': reconciled.extend({ ok: flag, note: text }),
  gc: z.object({ freed: z.array(garbage), bytes: number, dryRun: flag }),
  init: z.object({
    created: flag,
    file: text,
    test: text,
    checks: z.array(text),
    setup: text.optional(),
    notes: z.array(text),
    problem: text.optional().describe('Why a run would stop before its first agent, and what mends that.'),
  }),
  install,
  'ledger-export': z.object({ store: text, file: text, events: number }),
  'ledger-import': ledgerImport,
  lessons: memory,
  'lessons-classify': failure,
  'lessons-find': z.object({ results: texts }),
  'lessons-promote': lesson,
  'lessons-relabel': relabelled,
  'lessons-retire': lesson,
  log: z.object({ events: z.array(entry) }),
  loop: z.union([loop, chatLoop]),
  next,
  pause,
  'plan-import': planImport,
  'plan-new': plan,
  'plan-revise': plan,
  'plan-show': plan,
  pr: z.object({
    goal: text,
    branch: text,
    pushed: flag,
    commit: text.optional(),
    url: text.nullable(),
    opened: flag.optional(),
    evidencePushed: flag.optional(),
    remarks: z.array(z.object({ kind: z.enum(['comment', 'check']), about: text, text })).optional(),
    proposal: flag.optional(),
  }),
  report: z.object({
    goal: text,
    format: z.enum(['html', 'markdown']),
    file: text.optional(),
    content: text.optional(),
  }),
  resume,
  revoke: z.object({ goal: text, revoked: flag }),
  run,
  say: z.object({ goal: text, task: text.nullable() }),
  schema: z.looseObject({ names: texts.optional() }),
  status: z.union([status.extend({ stats: z.array(agentStats).optional() }), goals]),
  submit,
  sync: status,
  ui: z.object({ url: text, readOnly: flag }),
  uninstall: install,
  unpause: pause,
  verify: z.union([verification, z.object({ ok: flag, commits: z.array(commitProof) })]),
  worker: z.object({ worker: text, hosts: texts, served: number }),
};

export type Outputs = { [Name in keyof typeof OUTPUTS]: z.infer<(typeof OUTPUTS)[Name]> };
