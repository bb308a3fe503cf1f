import { expect, test } from 'vitest';
import { approvalCode, authorityOf, codeFault, grantOf, pinOf } from '../../src/core/grant.ts';
import { sha256 } from '../../src/core/hash.ts';
import { objection } from '../../src/core/state.ts';
import { granted, planFiles, readerOf, stateAfter } from '../support/facts.js';
import { STORY, task } from '../support/world.js';

const files = planFiles({ story: task('a') });
const other = planFiles({ story: task('b'), intake: 'budget: { attempts: 99 }' });
const broken = planFiles({ story: task('a', '- after: a') });
const read = readerOf(files, other, broken);
const revoked = { type: 'grant.revoked' };
const gated = (pin) => ({ type: 'plan.gated', pin });
const swapped = { ...pinOf(files), files: pinOf(other).files };

test.each([
  ['never approved', [], read, 'never approved'],
  ['revoked', [granted(files), revoked], read, 'revoked'],
  ['not yet gated', [granted(files, 'autonomy')], read, 'no story is pinned'],
  ['does not hold', [{ ...granted(files), pin: swapped }], read, "don't add up"],
  ['does not hold', [granted(files)], () => undefined, 'is missing'],
  ['does not hold', [granted(files)], (hash) => `${read(hash)} `, 'no longer hashes'],
  ['does not hold', [granted(files, 'autonomy'), gated(swapped)], read, "don't add up"],
  ['does not hold', [granted(broken)], read, 'not a valid plan'],
])('nothing is pinned where it is %s: %#', (why, events, reader, told) => {
  expect(authorityOf(stateAfter(...events), reader)).toMatchObject({
    holds: false,
    why,
    reason: expect.stringContaining(told),
  });
});

test('a grant whose signature is not vouched for does not hold', () => {
  expect(authorityOf(stateAfter(granted(files)), read, 'a stranger signed it')).toMatchObject({
    holds: false,
    why: 'does not hold',
  });
});

test("autonomy takes the stories from the planner's gate and the charter from the person; review takes nothing from that gate", () => {
  const under = (mode) => authorityOf(stateAfter(granted(files, mode), gated(pinOf(other))), read).plan;
  expect([under('autonomy').files.get(STORY), under('autonomy').intake.budget.attempts]).toEqual([task('b'), 3]);
  expect(under('review').files.get(STORY)).toBe(task('a'));
});

test('a code fits one plan, once', () => {
  const code = approvalCode(stateAfter(), files);
  expect(codeFault(stateAfter(), files, ` ${code.toUpperCase()} `)).toBeUndefined();
  expect(codeFault(stateAfter(), other, code)).toContain('older plan');
  expect(codeFault(stateAfter(granted(files)), files, code)).toContain('already used');
  expect(codeFault(stateAfter(granted(files), revoked), files, code)).toContain('revoked');
});

test('the ledger refuses what no run could have done', () => {
  const started = (role) => ({ type: 'attempt.started', attempt: 'x', task: null, role, seal: sha256('secret') });
  const gate = { type: 'plan.gated', attempt: 'x', secret: 'secret' };
  const ended = { type: 'attempt.ended', attempt: 'x' };
  const landed = { type: 'task.landed', task: 'a' };
  expect(objection(stateAfter(started('planner')), gate)).toBeUndefined();
  const building = { type: 'attempt.started', attempt: 'a/1', task: 'a', role: 'builder' };
  expect(objection(stateAfter(granted(files), building), landed)).toBeUndefined();
  for (const [history, event] of [
    [[started('builder')], gate],
    [[started('planner')], { ...gate, secret: 'guess' }],
    [[started('planner'), ended], gate],
    [[started('planner')], started('planner')],
    [[started('planner'), ended], ended],
    [[granted(files), building, revoked], landed],
    [[granted(files), building, landed], landed],
  ]) {
    expect(objection(stateAfter(...history), event)).toBeTypeOf('string');
  }
});

test('what is signed differs for each place in the ledger, and a revoked grant has nothing to sign', () => {
  const text = (...events) => grantOf(stateAfter(...events))?.text;
  expect(text(granted(files), revoked, granted(files))).not.toBe(text(granted(files)));
  expect(text(granted(files), revoked)).toBeUndefined();
});
