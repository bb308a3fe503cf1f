// The pieces that several commands' JSON is made of.
import * as z from 'zod';
import { criterionProofSchema } from '../core/criterion-proof.ts';
import { findingSchema } from '../core/events.ts';

export const text = z.string();
export const texts = z.array(text);
export const number = z.number();
export const flag = z.boolean();
export const findings = z.array(findingSchema);
export const criteria = z.array(criterionProofSchema);

/** Something wrong in a file that a person or planner wrote. */
export const problem = z.object({ file: text, line: number.optional(), message: text, fix: text });

export const grant = z.enum(['review', 'autonomy', 'never approved', 'revoked', 'does not hold', 'not yet gated']);
export const budget = z.object({ attempts: number, minutes: number, usd: number.optional() });
export const route = z.enum(['inbox', 'ask', 'wait', 'replan', 'task', 'monitor', 'close', 'done']);
