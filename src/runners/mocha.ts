import { readProbeReports } from './reports.ts';
import type { Runner } from './runner.ts';

export const mocha: Runner = {
  id: 'mocha',
  oneTest: { launcher: 'npx', program: 'mocha', args: 'FILE --grep NAME' },
  selects: () => true,
  read: (request) => readProbeReports(request, 'mocha'),
};
