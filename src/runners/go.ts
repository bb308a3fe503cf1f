import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod';
import { parseJson, shellQuote, tail } from '../core/text.ts';
import { escapeRegExp } from '../patterns/regexp.ts';
import { findFiles } from '../process/files.ts';
import type { LinesRun, Reported, Runner, RunRequest } from './runner.ts';
import { dropping, shim, shimRan } from './shim.ts';

const event = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  ImportPath: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});

const STATUS: Record<string, Reported['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };

interface Module {
  name: string;
  /** From the root. */
  folder: string;
}

/** The modules near the root, the one with the longest name first. */
function modulesOf(root: string): Module[] {
  return findFiles(root, ['{,*/,*/*/}go.mod'])
    .flatMap((path) => {
      const name = /^module\s+"?([^\s"]+)/m.exec(readFileSync(join(root, path), 'utf8'))?.[1];
      return name ? { name, folder: posix.dirname(path) } : [];
    })
    .sort((a, b) => b.name.length - a.name.length);
}

/** Where a package, or a file that is named by its package, lies. */
function pathOf(importPath: string, modules: readonly Module[]): string {
  const home = modules.find(({ name }) => `${importPath}/`.startsWith(`${name}/`));
  return home ? posix.join(home.folder, importPath.slice(home.name.length)) : importPath;
}

function packageOf(path: string, modules: readonly Module[]): string | [] {
  const home = modules.find(({ folder }) => folder === '.' || path.startsWith(`${folder}/`));
  return home ? posix.join(home.name, posix.relative(home.folder, posix.dirname(path))) : [];
}

const profileOf = ({ reports }: RunRequest): string => join(reports, 'go.cover');

function optionsFor(request: RunRequest): string[] {
  const { root, selection, measured = [] } = request;
  const chosen = selection ? [`-run=^(${selection.functions.map(escapeRegExp).join('|')})$`] : [];
  const files = measured.filter((path) => path.endsWith('.go'));
  const packages = [...new Set(files.flatMap((path) => packageOf(path, modulesOf(root))))];
  const coverage =
    packages.length > 0 ? [`-coverpkg=${packages.join(',')}`, `-coverprofile=${profileOf(request)}`] : [];
  // Go would answer a repeat from its cache, unless it is given a count.
  return ['-json', '-count=1', ...chosen, ...coverage];
}

export const go: Runner = {
  id: 'go',
  oneTest: { program: 'go test', args: './FOLDER -run NAME' },

  prepare: (request, env) =>
    shim(request, env, 'go', {
      words: 'test',
      options: optionsFor(request).map(shellQuote).join(' '),
      // Go takes -C only before every other flag.
      edit: `case $1 in -C) cd "$2" && shift 2;; -C=*) cd "\${1#-C=}" && shift;; esac; ${dropping('-failfast')}`,
    }),

  selects: () => true,

  linesRun(request) {
    if (!existsSync(profileOf(request))) return {};
    const [modules, lines]: [Module[], LinesRun] = [modulesOf(request.root), {}];
    const profile = readFileSync(profileOf(request), 'utf8');
    for (const [, file = '', from, to, times] of profile.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm)) {
      const path = pathOf(file, modules);
      if (!request.measured?.includes(path)) continue;
      lines[path] ??= [];
      for (let line = Number(from); times !== '0' && line <= Number(to); line++) lines[path].push(line);
    }
    return lines;
  },

  read(request, output) {
    if (!shimRan(request, 'go')) return undefined;
    const modules = modulesOf(request.root);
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
      const file = pathOf(data.Package, modules);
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
