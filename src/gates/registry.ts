import type { Facts, Measured } from '../analysis/facts.ts';
import type { Finding } from '../core/finding.ts';
import { checks } from './checks.ts';
import { coverage } from './coverage.ts';
import { criteria } from './criteria.ts';
import { dependency } from './dependency.ts';
import { example } from './example.ts';
import { flaky } from './flaky.ts';
import { frozenTests } from './frozen-tests.ts';
import type { Gate } from './gate.ts';
import { green } from './green.ts';
import { hardcoded } from './hardcoded.ts';
import { harness } from './harness.ts';
import { heldOut } from './held-out.ts';
import { leak } from './leak.ts';
import { mutation } from './mutation.ts';
import { red } from './red.ts';
import { scope } from './scope.ts';
import { stub } from './stub.ts';
import { suppression } from './suppression.ts';
import { weakenedTests } from './weakened-tests.ts';

/** In the order that their findings are shown. */
export const GATES: readonly Gate[] = [
  frozenTests,
  dependency,
  scope,
  red,
  green,
  weakenedTests,
  harness,
  hardcoded,
  stub,
  suppression,
  leak,
  checks,
  example,
  coverage,
  criteria,
  heldOut,
  flaky,
  mutation,
];

export const judgeText = (facts: Facts): Finding[] => GATES.flatMap((gate) => gate.judgeText(facts));

export const judgeRuns = (facts: Facts, measured: Measured): Finding[] =>
  GATES.flatMap((gate) => gate.judgeRuns(facts, measured));
