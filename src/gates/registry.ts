import type { Finding } from '../core/finding.ts';
import { checks } from './checks.ts';
import { dependency } from './dependency.ts';
import { frozenTests } from './frozen-tests.ts';
import type { Facts, Gate, Measured } from './gate.ts';
import { green } from './green.ts';
import { red } from './red.ts';
import { scope } from './scope.ts';

/** In the order that their findings are shown. */
export const GATES: readonly Gate[] = [frozenTests, dependency, scope, red, green, checks];

export const readGates = (facts: Facts): Finding[] => GATES.flatMap((gate) => gate.read(facts));

export const weighGates = (facts: Facts, measured: Measured): Finding[] =>
  GATES.flatMap((gate) => gate.weigh(facts, measured));
