import { asset } from '../assets.ts';
import { shellQuote } from '../core/text.ts';
import { joinPaths } from '../process/env.ts';
import { readLinesRun, readProbeReports } from './reports.ts';
import type { Runner } from './runner.ts';
import { wrapPrograms } from './shim.ts';

/** Python's own runner, which is Django's too. */
export const unittest: Runner = {
  id: 'unittest',
  oneTest: { launcher: 'python3 -m', program: 'unittest', args: 'MODULE -k NAME' },

  // The folder of probes also has pytest's plugin. A command may set PYTHONPATH itself, so Python is given it again as it starts.
  prepare(request, env) {
    const probes = asset('probes');
    const again = `case :$PYTHONPATH: in *:${shellQuote(probes)}:*) ;; *) export PYTHONPATH=${shellQuote(probes)}\${PYTHONPATH:+:$PYTHONPATH};; esac`;
    return {
      ...wrapPrograms(request, env, ['python', 'python3'], again),
      PAWL_PYTHON_REPORTS: request.reports,
      PYTHONPATH: joinPaths(probes, env.PYTHONPATH),
    };
  },

  selects: () => true,
  linesRun: readLinesRun,
  read: (request) => readProbeReports(request, 'unittest'),
};
