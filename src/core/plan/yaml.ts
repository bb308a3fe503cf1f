import { isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import * as z from 'zod';
import { overLimit, yamlExcess } from '../size-limits.ts';
import { messageOf, type Problem } from '../stop.ts';
import { lineOf, suggest } from '../text.ts';
import { DURATION_FORM, millisecondsIn } from './duration.ts';

const MAX_ALIASES = 100;
const VERSION = 1;

export type Parsed<T> = { ok: true; value: T } | { ok: false; problems: Problem[] };

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const plainKey = (key: string): string => key.trim().toLowerCase().replaceAll('-', '_');

/** A mapping whose keys may be in any case. An empty value counts as left out; an unknown key is an error. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.preprocess((input, context) => {
    if (!isRecord(input)) return input ?? {};
    for (const key of Object.keys(input).filter((key) => !known.includes(plainKey(key)))) {
      const params = { fix: suggest(key, known) };
      context.issues.push({ code: 'custom', input, path: [key], message: `"${key}" is not a setting.`, params });
    }
    return Object.fromEntries(Object.entries(input).map(([key, value]) => [plainKey(key), value ?? undefined]));
  }, z.object(shape));
}

export const version = z.literal(VERSION).default(VERSION);

export const choice = <const Values extends readonly [string, ...string[]]>(values: Values) =>
  z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), z.enum(values));

/** YAML reads a bare `true` or `false` as a boolean, but both are commands too. */
export const command = z.preprocess(
  (value) => (typeof value === 'boolean' ? String(value) : value),
  z.string().trim().min(1),
);

export const oneOrMany = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item)).meta({ accepts: 'one' });

export const number = (schema: z.ZodNumber) =>
  z.preprocess(
    (value) => (typeof value === 'string' && /^\$?[\d.]+$/.test(value) ? +value.replace('$', '') : value),
    schema,
  );

export const duration = z
  .unknown()
  .transform((written, context) => {
    const ms = millisecondsIn(String(written));
    if (ms !== undefined) return ms;
    const params = { fix: DURATION_FORM };
    context.issues.push({ code: 'custom', input: written, message: `"${written}" is not a duration.`, params });
    return z.NEVER;
  })
  .meta({ accepts: { type: 'string', description: DURATION_FORM } });

function explain(issue: z.core.$ZodIssue): Pick<Problem, 'message' | 'fix'> {
  const name = issue.path.join('.') || 'The file';
  if (issue.code === 'custom') return { message: issue.message, fix: String(issue.params?.fix) };
  if (issue.code === 'invalid_value') {
    return { message: `${name} can't be "${issue.input}".`, fix: suggest(`${issue.input}`, issue.values.map(String)) };
  }
  if (issue.code === 'invalid_type' && issue.input === undefined) {
    return { message: `${name} is missing.`, fix: `Add "${String(issue.path.at(-1))}:" with its value.` };
  }
  if (issue.path.length === 0)
    return { message: 'This is not a list of settings.', fix: 'Write each on a line of its own, as "key: value".' };
  return { message: `${name} is wrong. ${issue.message}.`, fix: 'Correct the value.' };
}

/** Parses YAML against a schema. `above` is the number of lines that stand before `text` in its file. */
export function parseYaml<T>(
  schema: z.ZodType<T>,
  file: string,
  text: string,
  above = 0,
  mend = (yaml: string) => yaml,
): Parsed<T> {
  const excess = yamlExcess(text);
  if (excess) return { ok: false, problems: [{ file, ...excess, line: above + (excess.line ?? 1) }] };
  const tabbed = mend(text).replaceAll('\u00a0', ' ');
  const withTabsOf = (width: number) =>
    read(
      schema,
      file,
      tabbed.replace(/^\t+/gm, (tabs) => ' '.repeat(tabs.length * width)),
      above,
    );
  const usual = withTabsOf(2);
  // Beside spaces, a tab is as wide as its writer's editor had it.
  return usual.ok || !/^\t/m.test(text) ? usual : ([4, 8].map(withTabsOf).find(({ ok }) => ok) ?? usual);
}

function read<T>(schema: z.ZodType<T>, file: string, text: string, above: number): Parsed<T> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const lineFor = (offset = 0) => lineCounter.linePos(offset).line + above;
  const unreadable = (message: string, offset?: number): Parsed<T> => {
    const fix = 'Indent with spaces, alike on each level, and quote any value that starts with * or holds ": ".';
    return { ok: false, problems: [{ file, line: lineFor(offset), message: `Not valid YAML: ${message}.`, fix }] };
  };
  const [error] = document.errors;
  if (error) return unreadable(error.message, error.pos[0]);

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (thrown) {
    const aliases: (number | undefined)[] = [];
    visit(document, { Alias: (_key, alias) => void aliases.push(alias.range?.[0]) });
    if (!messageOf(thrown).includes('alias count')) return unreadable(messageOf(thrown), aliases[0]);
    return {
      ok: false,
      problems: [
        {
          file,
          line: lineFor(aliases[0]),
          message: overLimit('The YAML', MAX_ALIASES, 'aliases'),
          fix: 'Write the values out.',
        },
      ],
    };
  }
  // A newer format may have any key, so that is the only thing to say of it.
  if (isRecord(data) && Number(data.version) > VERSION) {
    const message = `It has format ${data.version}, and this pawl reads up to ${VERSION}.`;
    return {
      ok: false,
      problems: [{ file, line: above + (lineOf(text, 'version') ?? 1), message, fix: 'Upgrade pawl.' }],
    };
  }
  const result = schema.safeParse(data, { reportInput: true });
  if (result.success) return { ok: true, value: result.data };

  const offsetOf = (path: PropertyKey[]): number | undefined => {
    let node: unknown = document.contents;
    let offset: number | undefined;
    for (const step of path) {
      if (!isMap(node)) break;
      const pair = node.items.find(({ key }) => isScalar(key) && plainKey(`${key.value}`) === plainKey(String(step)));
      if (isNode(pair?.key)) offset = pair.key.range?.[0];
      node = pair?.value;
    }
    return offset;
  };
  const problems = result.error.issues.map((issue) => ({
    file,
    line: lineFor(offsetOf(issue.path)),
    ...explain(issue),
  }));
  return { ok: false, problems };
}
