import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { isQuickRun, QUICK_FILES } from './tests/support/tiers.js';

const END_TO_END = 'tests/**/*.e2e.test.js';
const INSTALLED = '**/node_modules/**';

export default defineConfig({
  test: {
    // Tests spend part of their time waiting for servers and agents, so one more than the cores keeps those busy.
    maxWorkers: availableParallelism() + 1,
    // No test changes a module, so each worker loads the source once.
    isolate: false,
    unstubEnvs: true,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    projects: [
      // These call the source, and need nothing but Node and git.
      { extends: true, test: { name: 'unit', include: ['tests/**/*.test.js'], exclude: [END_TO_END, INSTALLED] } },
      // These run the built command, and install the runners, agents and browsers that they run it with.
      {
        extends: true,
        test: {
          name: 'e2e',
          include: isQuickRun ? QUICK_FILES : [END_TO_END],
          exclude: [INSTALLED],
          globalSetup: 'tests/support/install.js',
        },
      },
    ],
  },
});
