import * as z from 'zod';
import { criterionProofSchema } from './criterion-proof.ts';
import type { Signature } from './events.ts';
import { canonical, hashOf } from './hash.ts';
import { parseJson } from './text.ts';

const STATEMENT = 'https://in-toto.io/Statement/v1';

type Kind = 'task' | 'goal' | 'command';

const predicateType = (kind: Kind): string => `urn:pawl:evidence:${kind}:v1`;

export interface StatementSubject {
  name: string;
  digest: Record<string, string>;
}

/** An in-toto statement that carries its own hash, as the text that is stored and signed. */
export function statement(kind: Kind, subject: StatementSubject[], predicate: object): string {
  const body = { _type: STATEMENT, subject, predicateType: predicateType(kind), predicate };
  return `${canonical({ ...body, selfHash: hashOf(body) })}\n`;
}

/** The same statement, with a signature of its text. */
export const withSignature = (text: string, signature: Signature): string =>
  `${canonical({ ...JSON.parse(text), signature })}\n`;

const signature = z.object({ signer: z.string(), value: z.string() });

const envelope = z.looseObject({
  _type: z.literal(STATEMENT),
  predicateType: z.string(),
  subject: z.array(z.object({ name: z.string(), digest: z.record(z.string(), z.string()) })),
  selfHash: z.string(),
  signature: signature.optional(),
});

export interface Opened<Predicate> {
  subject: StatementSubject[];
  predicate: Predicate;
  signature?: Signature;
  /** The text that a signature must cover. */
  signed: string;
}

function open<Predicate>(kind: Kind, schema: z.ZodType<Predicate>, text: string): Opened<Predicate> | string {
  const json = parseJson(text);
  const { data } = envelope.safeParse(json);
  const whole = z.record(z.string(), z.unknown()).safeParse(json).data;
  if (!data || !whole) return 'it is not an in-toto statement of pawl';
  if (data.predicateType !== predicateType(kind))
    return `it is of the type ${data.predicateType}, and this pawl reads ${predicateType(kind)}`;
  const { selfHash, signature: _, ...body } = whole;
  if (hashOf(body) !== selfHash) return "it was edited: it doesn't match its self-hash";
  const predicate = schema.safeParse(body.predicate).data;
  if (predicate === undefined) return 'its predicate lacks a field';
  return {
    subject: data.subject,
    predicate,
    signature: data.signature,
    signed: `${canonical({ ...body, selfHash })}\n`,
  };
}

const taskPredicate = z.object({
  goal: z.string(),
  task: z.string(),
  tree: z.string(),
  parentTree: z.string(),
  /** The tree that the branch began from, and the hash of all that has changed from there to `tree`. */
  sinceBase: z.object({ tree: z.string(), change: z.string() }).optional(),
  messageSha256: z.string(),
  /** The message's first line, which a person may reword. */
  messageSubject: z.string().optional(),
  reviewed: z.boolean().optional(),
  /** The command that a loop ran until. A loop has no plan, and so nobody approved one. */
  until: z.string().optional(),
  criteria: z.array(criterionProofSchema).optional(),
  green: z.object({ command: z.string(), failed: z.number() }).optional(),
  sandbox: z.string(),
  grant: z.object({ by: z.string(), text: z.string(), signature: signature.optional() }),
});

export const commandPredicate = z.object({
  command: z.array(z.string()).min(1),
  /** From the repository's root. */
  directory: z.string(),
  /** Null outside a repository. */
  tree: z.string().nullable(),
  treeAfter: z.string().nullable(),
  leftOut: z.array(z.string()),
  exitCode: z.number(),
  durationMs: z.number(),
  outputSha256: z.string(),
  artifactGlobs: z.array(z.string()),
  faults: z.array(z.string()),
  sandbox: z.string(),
});

export type TaskPredicate = z.infer<typeof taskPredicate>;
export type CommandPredicate = z.infer<typeof commandPredicate>;

/** Each returns the record, or what is wrong with it. */
export const openTaskEvidence = (text: string) => open('task', taskPredicate, text);
export const openCommandEvidence = (text: string) => open('command', commandPredicate, text);
