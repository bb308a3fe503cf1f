import { pathToFileURL } from 'node:url';
import { asset } from '../assets.ts';
import { readLinesRun, readProbeReports } from './reports.ts';
import type { Runner } from './runner.ts';

/** Turborepo and Nx would answer from their caches, and Turborepo would keep pawl's variables from the tests. */
const THROUGH_TASK_RUNNERS = {
  TURBO_FORCE: 'true',
  TURBO_ENV_MODE: 'loose',
  NX_SKIP_NX_CACHE: 'true',
  NX_DAEMON: 'false',
};

export const nodeTest: Runner = {
  id: 'node:test',
  oneTest: { program: 'node --test', args: '--test-name-pattern=NAME FILE' },

  // The preload that comes with it also finds Vitest, Jest and Mocha.
  prepare({ reports, measured }, env, plain) {
    const options = [
      `--require=${JSON.stringify(asset('probes/preload.cjs'))}`,
      `--test-reporter=${pathToFileURL(asset('probes/node-test.mjs')).href} --test-reporter-destination=stdout`,
      // Reporters and destinations must pair up, and a command that names one reporter leaves its destination out.
      plain ? '--test-reporter-destination=stdout' : '--test-reporter=spec --test-reporter-destination=stdout',
    ].join(' ');
    // Coverage stays on in the processes that the tests start, since that is how a command line is tested.
    const coverage = measured ? `--require=${JSON.stringify(asset('probes/coverage.cjs'))}` : '';
    return {
      ...THROUGH_TASK_RUNNERS,
      PAWL_REPORTS: reports,
      PAWL_COVERAGE: measured && reports,
      PAWL_NODE_OPTIONS: options,
      NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} ${coverage} ${options}`,
    };
  },

  selects: () => true,
  linesRun: readLinesRun,

  clashes: (output) => output.includes("must match the number of specified '--test-reporter-destination'"),

  read: (request, output) =>
    readProbeReports(request, 'node') ?? (/^Could not find '.*'$/m.test(output) ? [] : undefined),
};
