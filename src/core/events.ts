// What the ledger records. It is stored as JSON for good: add types and optional fields, and never change one.
// The schemas are published, and give the types. Import only the types, so that no command loads zod for them.
import * as z from 'zod';
import { criterionProofSchema } from './criterion-proof.ts';
import { type Finding, GATE_IDS } from './finding.ts';

const text = z.string();
const texts = z.array(text);
const number = z.number();

export const findingSchema = z.object({
  gate: z.enum(GATE_IDS),
  severity: z.enum(['block', 'warn']),
  file: text.optional(),
  line: number.optional(),
  message: text,
  fix: text,
  role: z.literal('tester').optional(),
  needs: text.optional(),
}) satisfies z.ZodType<Finding>;

const findings = z.array(findingSchema);
const criteria = z.array(criterionProofSchema);

/** The hash of each file's text by path, and the hash of that table. */
const pin = z.object({ hash: text, files: z.record(text, text) });
const signature = z.object({ signer: text, value: text });
const usage = z.object({ usd: number, inputTokens: number, outputTokens: number });
/** A conversation that a host has kept. It can go on only with the same agent in the same worktree, of which `place` is the hash. */
const conversation = z.object({
  id: text,
  place: text,
  /** What it has used so far, where the host reports a running total. */
  total: usage.optional(),
});
export const grantModeSchema = z.enum(['review', 'autonomy']);

/** Tests that RED accepted. `patch` and `proof` name stored objects; `brief` is the task text that they answer. */
const frozen = z.object({
  brief: text,
  patch: text,
  proof: text,
  /** The stored object with the tests that the builder never sees. */
  heldOut: text.optional(),
  /** The tree that they were written on, and the one that they made of it. While git has that, the patch need not be applied. */
  trees: z.object({ from: text, to: text }).optional(),
});

/** One commit of the branch that a sync is to put on its new base. */
const syncStep = z.union([
  /** `patch` names a stored object. Without a `task`, the commit is a person's. */
  z.object({ commit: text, patch: text, task: text.optional() }),
  /** What a person changed in a merge or in a task's commit, from `fork` to `commit`. `except` is no longer read. */
  z.object({ commit: text, fork: text, except: texts }),
]);

/** What makes a grant one of `pawl allow`, which is about a single task. */
const allowed = z.object({
  task: text,
  /** It was given more than further attempts, so its earlier refusals and questions no longer count. */
  startsAfresh: z.boolean(),
  /** The other tasks whose terms have another hash now, and whose attempts count as they did. */
  termsKept: z.array(z.object({ task: text, from: text, to: text })),
});

const event = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ goal: text, type: z.literal(type), ...shape });

const attemptEnded = <Shape extends z.ZodRawShape>(verdict: Shape) =>
  event('attempt.ended', { attempt: text, patch: text.optional(), criteria: criteria.optional(), ...verdict });

export const eventSchema = z.union([
  event('grant.made', {
    mode: grantModeSchema,
    pin,
    by: text,
    signature: signature.optional(),
    /** Under autonomy, the stories with a task that the person has widened. */
    stories: pin.optional(),
    allowed: allowed.optional(),
  }),
  event('grant.revoked', { by: text }),
  event('plan.gated', { attempt: text, secret: text, pin }),
  /** The plan on disk has tasks for a change that a person asked for, and waits for their approval. */
  event('followup.proposed', {}),
  event('run.started', {}),
  /** `from` is where git had the branch, which stays there until the sync ends. Its own commits are those that `fork` lacks. */
  event('sync.started', { onto: text, from: text.optional(), fork: text.optional(), steps: z.array(syncStep) }),
  /** Its next step was no task's, and is done. */
  event('sync.advanced', {}),
  event('sync.ended', {}),
  event('sync.abandoned', {}),
  /** With `rewound`, the commit is an earlier tip, and what came after it is no longer on the branch. */
  event('branch.set', { commit: text, why: z.enum(['start', 'adopted', 'rewound']), repo: text.optional() }),
  event('baseline.measured', { runners: texts, failing: texts }),
  /** `suite` names the stored result of the suite on that commit. */
  event('suite.measured', { commit: text, suite: text }),
  event('attempt.started', {
    attempt: text,
    task: text.nullable(),
    role: z.enum(['planner', 'tester', 'builder', 'reviewer']),
    number,
    host: text,
    model: text.optional(),
    /** The hash of the terms that it works under. Refusals count against those terms. */
    terms: text,
    /** The hash of a secret that only the process which runs the attempt knows. */
    seal: text,
    prompt: text,
    /** The messages in its prompt, by their rows. */
    messages: z.array(number).optional(),
    /** The part of the cost budget that is set aside for it. */
    reserved: number.optional(),
    /** Set where it judges an outside agent's work. */
    lease: text.optional(),
    /** Set where it is one of the competing parts of an attempt whose host is `lanes`. */
    lane: text.optional(),
  }),
  event('agent.exited', {
    attempt: text,
    ms: number,
    usage: usage.optional(),
    worker: text.optional(),
    conversation: conversation.optional(),
  }),
  attemptEnded({ outcome: z.enum(['passed', 'refused', 'outdated']), findings }),
  attemptEnded({ outcome: z.enum(['asked', 'disputed', 'interrupted']), reason: text }),
  attemptEnded({
    outcome: z.literal('broken'),
    reason: text,
    retryAt: number.optional(),
    limited: z.boolean().optional(),
  }),
  event('time.spent', { ms: number }),
  /** `withCode` names the whole patch, where one agent wrote the tests and the code. */
  event('tests.frozen', { task: text, ...frozen.shape, withCode: text.optional() }),
  /** A counterexample of the reviewer's has failed, and joins the frozen tests. With no `frozen`, a builder has disputed them all away. */
  event('counterexamples.set', { task: text, paths: texts, frozen: frozen.optional() }),
  /** A mutant of the reviewer's has survived, and the tester gets one free turn. `patch` is the builder's work, which waits. */
  event('mutants.survived', { task: text, attempt: text, brief: text, patch: text, criteria, review: text.optional() }),
  /** A task of `kind: auto` needs no new test, and is a chore while its text is `brief`. `patch` is its work, and `why` its agent's reason. */
  event('task.untested', { task: text, brief: text, patch: text.optional(), why: text.optional() }),
  event('tests.thawed', { task: text, findings }),
  /** A person has done a manual task. `brief` is the task text that they did. */
  event('task.confirmed', { task: text, brief: text, by: text }),
  event('task.broken', { task: text, reason: text }),
  event('task.landed', {
    task: text,
    commit: text,
    evidence: text,
    /** The stored result of the suite on that commit, for whoever lands next. */
    suite: text.optional(),
    repo: text.optional(),
    /** The stored patch, and the findings that it landed with. */
    patch: text.optional(),
    warnings: findings.optional(),
    criteria: criteria.optional(),
    /** What the reviewer said of the whole change. */
    review: text.optional(),
    /** The lines of its changed files that its own tests ran, where that was measured. */
    linesRun: z.record(text, z.array(number)).optional(),
    /** The first of the paths that it changed. */
    files: texts.optional(),
  }),
  /** Its commit is lost, or a sync is replaying it, so the task is to land again. */
  event('task.reopened', { task: text }),
  event('task.claimed', {
    task: text,
    lease: text,
    agent: text.optional(),
    expires: number,
    ms: number,
    base: text,
    worktree: text,
    messages: z.array(number).optional(),
  }),
  event('lease.renewed', { task: text, expires: number, messages: z.array(number).optional() }),
  event('lease.ended', { task: text, why: z.enum(['landed', 'expired', 'released', 'stopped']) }),
  event('monitor.ran', {
    task: text,
    terms: text,
    outcome: z.enum(['healthy', 'failing', 'refused', 'broken']),
    findings,
    reason: text.optional(),
  }),
  /** `through` is the last row that the planner was told of. `failure` is why no plan came of it. */
  event('replan.ended', { through: number, cause: text, failure: text.optional() }),
  event('message.said', { text, task: text.optional() }),
  event('lanes.selected', {
    task: text,
    attempt: text,
    cleared: texts,
    unsteady: texts,
    winner: text.optional(),
    /** Why each lane that could not start did not. */
    unstarted: z.record(text, text).optional(),
  }),
  event('lesson.promoted', { lesson: text }),
  event('lesson.retired', { lesson: text }),
  event('decider.measured', { identity: text, decider: text, accuracy: number, scored: number }),
  /** Advice about a failure whose family is unknown, with the measured accuracy of its giver. Nothing acts on it. */
  event('failure.relabelled', { failure: text, label: text, decider: text, accuracy: number }),
  event('inbox.filed', {}),
  event('goal.paused', {}),
  event('goal.unpaused', {}),
  event('person.notified', { key: text }),
  event('loop.started', {
    objective: text,
    until: text,
    ceiling: number,
    base: text,
    protect: texts.optional(),
    allow: z.array(z.enum(GATE_IDS)).optional(),
    /** The stored config of a loop in a chat, which no one process sees through. */
    config: text.optional(),
  }),
  event('loop.ended', { outcome: text, iterations: number, commit: text.optional() }),
  event('wave.closed', { tasks: texts }),
  event('close.refused', { findings }),
  event('goal.closed', { commit: text, plan: text, evidence: text }),
]);

export type Pin = z.infer<typeof pin>;
export type Signature = z.infer<typeof signature>;
export type Usage = z.infer<typeof usage>;
export type Conversation = z.infer<typeof conversation>;
export type GrantMode = z.infer<typeof grantModeSchema>;
export type Allowed = z.infer<typeof allowed>;
export type Frozen = z.infer<typeof frozen>;
export type SyncStep = z.infer<typeof syncStep>;
export type Event = z.infer<typeof eventSchema>;
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;

/** An event in its place in the chain. `at` measures cadences and quotas, and never orders anything. */
export interface Entry {
  seq: number;
  at: string;
  hash: string;
  event: Event;
}
