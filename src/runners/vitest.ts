import { jestFormat } from './jest.ts';

export const vitest = jestFormat('vitest');
