import { jestFormat } from './jest.ts';
import type { Runner } from './runner.ts';

export const vitest: Runner = {
  ...jestFormat('vitest'),
  oneTest: { launcher: 'npx', program: 'vitest run', args: 'FILE -t NAME' },
};
