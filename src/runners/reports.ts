import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../core/text.ts';
import { namesIn } from '../process/files.ts';
import { type Reported, type RunSite, Unreadable } from './runner.ts';

/** Reads every report that one runner left. A probe makes the file as the runner starts, so a crash leaves it short. */
export function readReports<T>(
  { reports }: RunSite,
  runner: string,
  schema: z.ZodType<T>,
  convert: (report: T) => Reported[],
): Reported[] | undefined {
  const names = namesIn(reports).filter((name) => name.startsWith(`${runner}-`) && name.endsWith('.json'));
  if (names.length === 0) return undefined;
  return names.flatMap((name) => {
    const report = schema.safeParse(parseJson(readFileSync(join(reports, name), 'utf8')));
    if (!report.success) throw new Unreadable(`${runner} started and left no readable report`);
    return convert(report.data);
  });
}

const probed = z.array(
  z.object({
    titles: z.array(z.string()),
    file: z.string().optional(),
    line: z.number().optional(),
    status: z.enum(['passed', 'failed', 'skipped', 'unloaded']),
    message: z.string().optional(),
  }),
);

/** Reads reports that pawl's own probes wrote. */
export const readProbed = (site: RunSite, runner: string): Reported[] | undefined =>
  readReports(site, runner, probed, (tests) => tests);
