import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../core/text.ts';
import { parseJunit } from './junit.ts';
import { readProbeReports } from './reports.ts';
import type { Runner } from './runner.ts';

export const pytest: Runner = {
  id: 'pytest',
  oneTest: { launcher: 'python3 -m', program: 'pytest', args: 'FILE -k NAME' },

  prepare({ reports }, env, plain) {
    const own = env.PYTEST_ADDOPTS ?? '';
    if (plain) {
      const xml = `--junitxml=${shellQuote(join(reports, 'pytest.xml'))} -o junit_family=xunit1`;
      return { PYTEST_ADDOPTS: `${own} ${xml} --continue-on-collection-errors` };
    }
    return { PYTEST_ADDOPTS: `${own} -p pawl_pytest` };
  },

  // A command that sets PYTHONPATH itself, and then starts `pytest` by that name, hides the plugin.
  clashes: (output) => /No module named '?pawl_pytest/.test(output),

  selects: ({ reports }) => !existsSync(join(reports, 'pytest.xml')),

  read(request) {
    const xml = join(request.reports, 'pytest.xml');
    return existsSync(xml) ? parseJunit('pytest.xml', readFileSync(xml, 'utf8')) : readProbeReports(request, 'pytest');
  },
};
