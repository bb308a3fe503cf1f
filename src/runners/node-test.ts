import { pathToFileURL } from 'node:url';
import { asset } from '../assets.ts';
import { readProbed } from './reports.ts';
import type { Runner } from './runner.ts';

export const nodeTest: Runner = {
  id: 'node:test',

  // The preload that comes with it also finds Vitest, Jest and Mocha.
  prepare({ reports }, env, plain) {
    const options = [
      `--require=${JSON.stringify(asset('probes/preload.cjs'))}`,
      `--test-reporter=${pathToFileURL(asset('probes/node-test.mjs')).href} --test-reporter-destination=stdout`,
      // Reporters and destinations must pair up, and a command that names one reporter leaves its destination out.
      plain ? '--test-reporter-destination=stdout' : '--test-reporter=spec --test-reporter-destination=stdout',
    ].join(' ');
    return { PAWL_REPORTS: reports, PAWL_NODE_OPTIONS: options, NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} ${options}` };
  },

  clashes: (output) => output.includes("must match the number of specified '--test-reporter-destination'"),

  read: (site, output) => readProbed(site, 'node') ?? (/^Could not find '.*'$/m.test(output) ? [] : undefined),
};
