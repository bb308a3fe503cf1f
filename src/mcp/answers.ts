import * as z from 'zod';
import { GATE_IDS } from '../core/finding.ts';

const [text, texts, object] = [z.string(), z.array(z.string()), z.looseObject];

const findings = z.array(
  object({
    gate: z.enum(GATE_IDS),
    severity: z.enum(['block', 'warn']),
    file: text.optional(),
    line: z.number().optional(),
    message: text,
    fix: text,
  }),
);

/** What each tool's answer has at least. It is the JSON of the command of the same name. */
export const ANSWERS = {
  status: object({
    state: text,
    branch: text,
    tasks: z.array(object({ id: text, state: text, attempts: z.number(), findings })),
  }),
  next: object({
    route: text,
    reason: text,
    task: text.nullable(),
    guards: z.array(object({ kind: text, task: text, holds: z.boolean(), reason: text })),
    due: texts,
    missing: texts,
  }),
  plan_show: object({
    code: text,
    waves: z.array(texts),
    tasks: z.array(object({ id: text, title: text, after: texts })),
    changed: texts,
  }),
  resume: object({ prompt: text, missing: texts }),
  claim: object({ worktree: text, expires: text, prompt: text }),
  submit: object({ verdict: z.enum(['passed', 'refused', 'broken', 'asked']), findings, landed: z.boolean() }),
  check: object({ verdict: z.enum(['passed', 'refused', 'broken']), findings }),
  drift: object({
    declarations: z.array(object({ source: text, line: z.number(), text, status: text })),
    plans: z.array(object({ id: text })),
  }),
};
