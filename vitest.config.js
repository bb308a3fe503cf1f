import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.js'],
    exclude: ['**/node_modules/**'],
    globalSetup: 'tests/support/install.js',
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Tests spend part of their time waiting for servers and agents, so one more than the cores keeps those busy.
    maxWorkers: availableParallelism() + 1,
  },
});
