import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { shellQuote } from '../core/text.ts';
import { escapeRegExp } from '../patterns/regexp.ts';
import { namesIn } from '../process/files.ts';
import { parseJunit } from './junit.ts';
import type { Reported, Runner, RunRequest } from './runner.ts';
import { dropping, shim } from './shim.ts';

/** Bun's stand-in for a file that it could not load. */
const UNLOADED = '(unhandled error)';

/** Shell that chooses the tests. Bun fails where it finds none, so it is not started in a package that has none of them. */
function choosing({ root, selection }: RunRequest): string {
  if (!selection) return ':';
  const files = selection.files.map((path) => shellQuote(join(root, path))).join(' ');
  const pattern = selection.titles && `(${selection.titles.map(escapeRegExp).join('|')})$`;
  return `chosen=; for file in ${files}; do case $file in "$(pwd -P)"/*) [ -f "$file" ] && chosen=1 && set -- "$@" "$file";; esac; done
  [ "$chosen" ] || exit 0
  ${dropping('--coverage')}${pattern ? `; set -- --test-name-pattern=${shellQuote(pattern)} "$@"` : ''}`;
}

function readReport(reports: string, name: string): Reported[] {
  const folder = readFileSync(join(reports, basename(name, '.xml')), 'utf8').trimEnd();
  return parseJunit("Bun's report", readFileSync(join(reports, name), 'utf8')).map(({ titles, file, ...rest }) => {
    // It names the suites from the innermost out.
    const suites = titles.length > 1 ? (titles[0]?.split(' > ').reverse() ?? []) : [];
    const test = { ...rest, file: file && resolve(folder, file), titles: [...suites, ...titles.slice(-1)] };
    return titles.at(-1) === UNLOADED ? { ...test, titles: [], status: 'unloaded' } : test;
  });
}

export const bun: Runner = {
  id: 'bun',
  oneTest: { program: 'bun test', args: './FILE -t NAME' },

  prepare(request, env) {
    const options = '--reporter=junit --reporter-outfile="$report.xml"';
    const own = dropping('--bail|--bail=*', ['--reporter', '--reporter-outfile']);
    const edit = `report=$(mktemp ${shellQuote(join(request.reports, 'bun-XXXXXX'))}); pwd -P > "$report"; ${own}; ${choosing(request)}`;
    return shim(request, env, 'bun', { words: 'test', options, edit }, { words: 'run' }, { words: '--filter' });
  },

  selects: () => true,

  read({ reports }) {
    const names = namesIn(reports).filter((name) => /^bun-\w+\.xml$/.test(name));
    return names.length > 0 ? names.flatMap((name) => readReport(reports, name)) : undefined;
  },
};
