import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson, tail } from '../core/text.ts';
import type { Reported, Runner } from './runner.ts';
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

export const go: Runner = {
  id: 'go',

  prepare: (site, env) => shim(site, env, 'go', '-json', dropping('-failfast')),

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
