import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod';
import { escapeRegExp, parseJson, shellQuote, tail } from '../core/text.ts';
import type { LinesRun, Reported, Runner, RunSite } from './runner.ts';
import { dropping, shim, shimRan } from './shim.ts';

const event = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  ImportPath: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});

const STATUS: Record<string, Reported['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };

function moduleOf(root: string): string {
  const file = join(root, 'go.mod');
  return (existsSync(file) && /^module\s+"?([^\s"]+)/m.exec(readFileSync(file, 'utf8'))?.[1]) || '';
}

const profileOf = ({ reports }: RunSite): string => join(reports, 'go.cover');

function optionsFor(site: RunSite): string[] {
  const { root, selection, measured = [] } = site;
  const chosen = selection ? [`-run=^(${selection.functions.map(escapeRegExp).join('|')})$`] : [];
  const files = measured.filter((path) => path.endsWith('.go') && moduleOf(root) !== '');
  const packages = [...new Set(files.map((path) => posix.join(moduleOf(root), posix.dirname(path))))];
  const coverage = packages.length > 0 ? [`-coverpkg=${packages.join(',')}`, `-coverprofile=${profileOf(site)}`] : [];
  return ['-json', ...chosen, ...coverage];
}

export const go: Runner = {
  id: 'go',
  oneTest: { program: 'go test', args: './FOLDER -run NAME' },

  prepare: (site, env) =>
    shim(site, env, 'go', {
      words: 'test',
      options: optionsFor(site).map(shellQuote).join(' '),
      edit: dropping('-failfast'),
    }),

  selects: () => true,

  linesRun(site) {
    const [module, lines]: [string, LinesRun] = [moduleOf(site.root), {}];
    const profile = existsSync(profileOf(site)) ? readFileSync(profileOf(site), 'utf8') : '';
    for (const [, file = '', from, to, times] of profile.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm)) {
      const path = file.slice(module.length + 1);
      if (!site.measured?.includes(path)) continue;
      lines[path] ??= [];
      for (let line = Number(from); times !== '0' && line <= Number(to); line++) lines[path].push(line);
    }
    return lines;
  },

  read(site, output) {
    if (!shimRan(site, 'go')) return undefined;
    const module = moduleOf(site.root);
    const printed = new Map<string, string>();
    const tests: Reported[] = [];
    const failedIn = new Set<string>();
    let building = '';
    for (const line of output.split('\n')) {
      const { data } = event.safeParse(line.startsWith('{') ? parseJson(line) : undefined);
      // Compile errors are events from Go 1.24 on, and plain lines before.
      if (!data?.Package) {
        building = tail(building + (data ? (data.Output ?? '') : `${line}\n`), 20_000);
        continue;
      }
      const key = `${data.Package} ${data.Test ?? ''}`;
      printed.set(key, tail((printed.get(key) ?? '') + (data.Output ?? ''), 20_000));
      const status = STATUS[data.Action];
      const file = `${data.Package}/`.startsWith(`${module}/`) ? `.${data.Package.slice(module.length)}` : data.Package;
      if (status && data.Test) {
        tests.push({
          titles: data.Test.split('/'),
          file,
          status,
          message: status === 'failed' ? printed.get(key) : undefined,
        });
        if (status === 'failed') failedIn.add(data.Package);
      } else if (status === 'failed' && !failedIn.has(data.Package)) {
        tests.push({ titles: [], file, status: 'unloaded', message: building + printed.get(key) });
      }
    }
    return tests;
  },
};
