import * as z from 'zod';
import { tidyPattern } from '../../patterns/globs.ts';
import { patternExcess } from '../size-limits.ts';
import { millisecondsIn } from './duration.ts';
import { packageNames, splitList } from './lists.ts';
import { choice, command, duration, fields, number, oneOrMany, type Parsed, parseYaml, version } from './yaml.ts';

const scope = oneOrMany(z.string()).transform((written, context) =>
  written.flatMap(splitList).map((pattern) => {
    const [tidy, excess] = [tidyPattern(pattern), patternExcess(pattern)];
    if (tidy !== null && !excess) return tidy;
    const params = {
      fix: excess ? 'Write a plainer pattern.' : "Write paths from the repository's root, without `..`.",
    };
    context.issues.push({
      code: 'custom',
      input: pattern,
      message: excess ?? `"${pattern}" is outside the repository.`,
      params,
    });
    return z.NEVER;
  }),
);

const cadence = z.unknown().transform((written, context): { tasks: number } | { ms: number } => {
  const [tasks, ms] = [Number(/^(\d+)( tasks?)?$/.exec(`${written}`)?.[1]), millisecondsIn(`${written}`)];
  if (tasks > 0) return { tasks };
  if (ms !== undefined) return { ms };
  const params = { fix: 'Write a number of landed tasks, such as 5, or a duration, such as 24h.' };
  context.issues.push({ code: 'custom', input: written, message: `"${written}" is not a cadence.`, params });
  return z.NEVER;
});

export const DEFAULT_MINUTES = 240;

const schema = fields({
  version,
  scope: scope.default(['**']),
  budget: fields({
    attempts: number(z.number().int().min(1)).default(3),
    minutes: number(z.number().min(0)).default(DEFAULT_MINUTES),
    usd: number(z.number().min(0)).optional(),
  }).prefault({}),
  /** The issue that the goal's pull request closes. */
  issue: number(z.number().int().min(1)).optional(),
  waves: choice(['strict', 'flow']).default('strict'),
  quota: fields({ attempts: number(z.number().int().min(1)), per: duration }).optional(),
  replan: fields({ every: cadence.optional() }).optional(),
  done: oneOrMany(command).default([]),
  packages: oneOrMany(z.string())
    .transform((written) => written.flatMap(packageNames))
    .default([]),
});

export type Intake = z.infer<typeof schema> & { title: string; text: string };
export type Budget = Intake['budget'];

/** A glob or scoped package at the start of a value is YAML syntax by accident, so it is quoted for the writer. */
export const BARE_VALUE =
  /(?=[*@])(?<=(?:[[,]|^\s*-|^\w+:)[ \t]*)(?:\*[*./]|@\w)(?:\{[^}\n]*\}|[^\s,\]"'])*(?=[ \t]*(?:[,\]#]|$))/gm;

const quoteBareValues = (yaml: string): string => yaml.replace(BARE_VALUE, '"$&"');

export function parseIntake(file: string, source: string): Parsed<Intake> {
  const opening = /^\s*---[ \t]*\n/.exec(source)?.[0] ?? '';
  const rest = source.slice(opening.length);
  const closing = opening ? /^(?:---|\.\.\.)[ \t]*$/m.exec(rest) : null;
  const above = opening.split('\n').length - 1;
  if (opening && !closing) {
    const problem = { file, line: above, message: 'The front matter never ends.', fix: 'Close it with a line of ---.' };
    return { ok: false, problems: [problem] };
  }
  const matter = parseYaml(schema, file, rest.slice(0, closing?.index ?? 0), above, quoteBareValues);
  if (!matter.ok) return matter;
  const text = (closing ? rest.slice(closing.index + closing[0].length) : rest).trim();
  const title = (/^#+\s*(.+)$/m.exec(text)?.[1] ?? text.split('\n')[0] ?? '').trim();
  return { ok: true, value: { ...matter.value, title, text } };
}
