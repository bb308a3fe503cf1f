// The one function that calls a criterion proven. A title, a position, a tester's or a reviewer's word and a failure on gutted code
// never do.

import type { Examined } from '../analysis/experiments.ts';
import type { Shortfall } from '../analysis/shortfalls.ts';
import type { CriterionProof } from '../core/criterion-proof.ts';
import type { Criterion } from '../core/plan/criteria.ts';
import { type ExampleRun, holds } from '../core/plan/examples.ts';

/** All that pawl has seen of one criterion. */
export interface Seen {
  /** False where the change was refused before it came to that. */
  isMeasured: boolean;
  exampleRuns: readonly ExampleRun[];
  /** Where samples are all that it asks for: for each, the tests that ran, passed and assert just that. */
  sampleTests: readonly (readonly string[])[];
  examined?: Examined;
  shortfall?: Shortfall;
  /** The tests that are said to be its own. They are only shown. */
  named: readonly string[];
}

type CriterionStanding = Pick<CriterionProof, 'status' | 'basis' | 'reason'> & { tests?: readonly string[] };

const unproven = (reason: string): CriterionStanding => ({ status: 'unproven', reason });

function ofExample({ steps = [] }: Criterion, { exampleRuns, isMeasured }: Seen): CriterionStanding {
  const tests = steps.map(({ command }) => `$ ${command}`);
  if (exampleRuns.length === 0) return { ...(isMeasured ? unproven('It was not run.') : { status: 'pending' }), tests };
  return exampleRuns.every(holds)
    ? { status: 'proven', basis: 'example', reason: 'pawl ran it.', tests }
    : { status: 'unmet', reason: 'pawl ran it, and got something else.', tests };
}

function ofProse({ isMeasured, sampleTests, examined, shortfall }: Seen): CriterionStanding {
  const { experiment, failed = [], met } = examined ?? {};
  const tests = failed.length > 0 ? failed.map(({ name }) => name) : undefined;
  if (shortfall)
    return {
      status: 'unmet',
      reason: `${shortfall.why === 'contradicted' ? 'A test denies that' : 'No test'} ${shortfall.what}.`,
    };
  if (!isMeasured) return { status: 'pending' };
  if (experiment?.kind === 'counterexample' && experiment.outcome === 'failed')
    return { status: 'unmet', reason: "The reviewer's test of it fails.", tests };
  if (met === false && experiment?.kind !== 'counterexample')
    return { status: 'unmet', reason: 'The reviewer says so.' };
  if (experiment?.kind === 'mutant' && experiment.outcome === 'failed')
    return { status: 'proven', basis: 'mutant', reason: "A test fails on the reviewer's mutant.", tests };
  if (experiment?.kind === 'mutant' && experiment.outcome === 'passed')
    return unproven("Every test passes on the reviewer's mutant.");

  // One that the reviewer doubts stays in doubt.
  if (sampleTests.length > 0 && sampleTests.every(({ length }) => length > 0) && met !== false)
    return { status: 'proven', basis: 'sample', reason: 'A test asserts its sample.', tests: sampleTests.flat() };
  if (experiment?.outcome === 'passed') return unproven("The reviewer's test of it passes, which shows nothing.");
  if (experiment) return unproven(`The reviewer's ${experiment.kind} did not run. ${examined?.reason ?? ''}`.trim());
  return unproven(examined ? 'The reviewer set no experiment for it.' : 'No experiment was set for it.');
}

export function proofOf(criterion: Criterion, seen: Seen): CriterionProof {
  const { tests = seen.named, ...verdict } = criterion.steps ? ofExample(criterion, seen) : ofProse(seen);
  const { why: review, experiment } = seen.examined ?? {};
  return {
    id: criterion.id,
    text: criterion.text,
    quote: criterion.quote,
    ...verdict,
    tests: [...new Set(tests)],
    review,
    experiment,
  };
}
