import { shellSteps } from '../core/text.ts';
import { bun } from './bun.ts';
import { cargo } from './cargo.ts';
import { go } from './go.ts';
import { jest, vitest } from './jest.ts';
import { junit } from './junit.ts';
import { mocha } from './mocha.ts';
import { nextest } from './nextest.ts';
import { nodeTest } from './node-test.ts';
import { pytest } from './pytest.ts';
import type { Runner } from './runner.ts';
import { tap } from './tap.ts';
import { unittest } from './unittest.ts';

/** Of the fallbacks, the first that reports is used. */
export const RUNNERS: readonly Runner[] = [
  bun,
  cargo,
  go,
  jest,
  mocha,
  nextest,
  nodeTest,
  pytest,
  unittest,
  vitest,
  junit,
  tap,
];

const DJANGO = { launcher: '', program: 'manage.py test', args: 'MODULE -k NAME' };

export interface OneTest {
  command: string;
  args: string;
}

/** How to run one test with each runner that reported. Where the suite's own command starts that runner, it is started the same way. */
export function waysToRunOneTest(suiteCommand: string, runners: readonly string[]): OneTest[] {
  const steps = shellSteps(suiteCommand).map((step) => `${step} `);
  return RUNNERS.flatMap(({ id, oneTest }) => {
    if (!oneTest || !runners.includes(id)) return [];
    const isDjango = id === 'unittest' && suiteCommand.includes(DJANGO.program);
    const { launcher = '', program, args } = isDjango ? DJANGO : oneTest;
    const own = steps.find((step) => step.includes(`${program} `));
    return {
      command: own?.slice(0, own.indexOf(`${program} `)).concat(program) ?? `${launcher} ${program}`.trim(),
      args,
    };
  });
}
