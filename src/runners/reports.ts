import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../core/text.ts';
import { namesIn } from '../process/files.ts';
import { type LinesRun, type Reported, type RunRequest, Unreadable } from './runner.ts';

/** Reads every report that one runner left. A probe makes the file as the runner starts, so a crash leaves it short. */
export function readReports<T>(
  { reports }: RunRequest,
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

const probeReport = z.array(
  z.object({
    titles: z.array(z.string()),
    file: z.string().optional(),
    line: z.number().optional(),
    status: z.enum(['passed', 'failed', 'skipped', 'unloaded']),
    message: z.string().optional(),
  }),
);

/** Reads reports that pawl's own probes wrote. */
export const readProbeReports = (request: RunRequest, runner: string): Reported[] | undefined =>
  readReports(request, runner, probeReport, (tests) => tests);

/** Tells pawl's own probes what to run and to measure. They look for this file beside their reports. */
export function writeRequest({ root, reports, selection, measured }: RunRequest): void {
  const absolute = (paths: readonly string[] | undefined) => paths?.map((path) => join(root, path));
  const request = { files: absolute(selection?.files), titles: selection?.titles, measured: absolute(measured) };
  writeFileSync(join(reports, 'request.json'), JSON.stringify(request));
}

const linesByFile = z.record(z.string(), z.array(z.number()));

/** Joins what the probes of every process saw. One that was killed as it wrote has seen nothing. */
export function readLinesRun({ root, reports, measured = [] }: RunRequest): LinesRun {
  const seen = namesIn(reports)
    .filter((name) => name.startsWith('lines-'))
    .map((name) => linesByFile.safeParse(parseJson(readFileSync(join(reports, name), 'utf8'))).data ?? {});
  return Object.fromEntries(
    measured.flatMap((path) => {
      const parts = seen.map((lines) => lines[join(root, path)]).filter((lines) => lines !== undefined);
      return parts.length > 0 ? [[path, [...new Set(parts.flat())]]] : [];
    }),
  );
}
