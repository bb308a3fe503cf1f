import fc from 'fast-check';
import { expect, test } from 'vitest';
import { outcomeOf } from '../../src/proof/outcome.ts';
import { proofOf } from '../../src/proof/verdict.ts';
import { suite } from '../support/facts.js';

const SAMPLE = '`f(1)` is `2`.';
const SEEN = { isMeasured: true, exampleRuns: [], sampleTests: [], claimed: [] };

test('whatever is claimed or said, a criterion is proven only by a mutant that failed or a sample that is asserted', () => {
  const experiment = fc.record({
    kind: fc.constantFrom('mutant', 'counterexample'),
    outcome: fc.constantFrom('failed', 'passed', 'did-not-run'),
  });
  const examined = fc.record({
    met: fc.constantFrom(true, false, null),
    experiment: fc.option(experiment, { nil: undefined }),
  });
  const names = fc.constantFrom([], ['a test']);
  const seen = fc.record({
    examined: fc.option(examined, { nil: undefined }),
    sampleTests: fc.array(names, { maxLength: 2 }),
    claimed: names,
  });
  fc.assert(
    fc.property(seen, (one) => {
      const { status, basis } = proofOf({ id: '1', text: SAMPLE }, { ...SEEN, ...one });
      const { kind, outcome } = one.examined?.experiment ?? {};
      const grounds = {
        mutant: kind === 'mutant' && outcome === 'failed',
        sample:
          one.sampleTests.length > 0 &&
          one.sampleTests.every(({ length }) => length > 0) &&
          !(kind === 'mutant' && outcome === 'passed'),
      };
      expect(status === 'proven').toBe(basis !== undefined);
      if (basis) expect([grounds[basis], one.examined?.met === false]).toEqual([true, false]);
      if (kind === 'counterexample' && outcome === 'failed') expect(status).toBe('unmet');
    }),
    { seed: 1, numRuns: 500 },
  );
});

const REAL = suite({ one: 'passed', two: 'passed', old: 'failed' });
const bare = (exitCode, output) => ({ ...suite(undefined, exitCode), output });

test.each([
  ['a test that fails', suite({ one: 'failed', two: 'passed', old: 'failed' }), REAL, 'failed'],
  ['only the test that always fails', REAL, REAL, 'passed'],
  ['a file that does not load', suite({ one: 'failed', file: 'unloaded' }), REAL, 'did-not-run'],
  [
    'a test that meets a syntax error',
    suite({ one: ['failed', 'SyntaxError: no'], two: 'passed' }),
    REAL,
    'did-not-run',
  ],
  ['a test that never ran', suite({ one: 'passed' }), REAL, 'did-not-run'],
  [
    "a test's own time-out",
    suite({ one: ['failed', 'test timed out after 700ms'], two: 'passed' }),
    REAL,
    'did-not-run',
  ],
  [
    'a test that misses its SyntaxError',
    suite({ one: ['failed', 'Missing expected exception (SyntaxError).'] }),
    REAL,
    'failed',
  ],
  [
    "an exit code with a compiler's error",
    bare(2, "fee.c:3:9: error: expected ';' before '}'\n1 failed"),
    bare(0, ''),
    'did-not-run',
  ],
  ['a time-out', { outcome: 'broken', reason: 'It timed out.' }, REAL, 'did-not-run'],
  ['an exit code with a failed assertion', bare(1, 'FAIL: test_one\nAssertionError'), bare(0, ''), 'failed'],
  ['an exit code with a crash', bare(1, 'ImportError: no\nFAILED (errors=1)'), bare(0, ''), 'did-not-run'],
])('%s', (_name, run, control, outcome) => expect(outcomeOf(run, control).outcome).toBe(outcome));

test.each([
  ['ReferenceError: limit is not defined', 'failed'],
  ["NameError: name 'fee' is not defined", 'did-not-run'],
  ['SyntaxError: Unexpected end of JSON input', 'failed'],
  ["ImportError: cannot import name 'other'", 'did-not-run'],
])('a counterexample that calls `fee` and meets %s has %s', (message, outcome) => {
  const run = suite({ one: 'passed', edge: ['failed', message] });
  expect(outcomeOf(run, REAL, 'assert fee(-1) == 0').outcome).toBe(outcome);
});
