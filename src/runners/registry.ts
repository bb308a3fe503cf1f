import { cargo } from './cargo.ts';
import { go } from './go.ts';
import { jest } from './jest.ts';
import { junit } from './junit.ts';
import { mocha } from './mocha.ts';
import { nextest } from './nextest.ts';
import { nodeTest } from './node-test.ts';
import { pytest } from './pytest.ts';
import type { Runner } from './runner.ts';
import { tap } from './tap.ts';
import { vitest } from './vitest.ts';

/** Of the fallbacks, the first that reports is used. */
export const RUNNERS: readonly Runner[] = [cargo, go, jest, mocha, nextest, nodeTest, pytest, vitest, junit, tap];
