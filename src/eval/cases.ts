import { CsvError, parse } from 'csv-parse/sync';
import * as z from 'zod';
import { invalid } from '../core/plan/plan.ts';
import { nestingExcess } from '../core/size-limits.ts';
import { messageOf, Stop } from '../core/stop.ts';

const MOST_CASES = 100_000;

type Row = { line: number; fields: Record<string, unknown> };

/** The names under which a file may give each field. */
export type Columns = Record<string, readonly string[]>;

const plain = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');

function jsonRows(text: string): Row[] | { line: number; message: string } {
  const rows: Row[] = [];
  for (const [at, line] of text.split('\n').entries()) {
    const excess = nestingExcess(line);
    if (excess) return { line: at + 1, message: excess.message };
    try {
      if (line.trim() !== '')
        rows.push({ line: at + 1, fields: z.record(z.string(), z.unknown()).parse(JSON.parse(line)) });
    } catch (error) {
      return {
        line: at + 1,
        message: error instanceof SyntaxError ? `Not valid JSON: ${messageOf(error)}.` : 'It is not an object.',
      };
    }
  }
  return rows;
}

/** A spreadsheet may put a title above the header, and use another separator. The header is the first row that has a known name. */
function csvRows(text: string, known: readonly string[]): Row[] | { line: number; message: string } {
  const lines = text.split('\n');
  const names = (line: string, delimiter: string) =>
    line.split(delimiter).filter((cell) => known.includes(plain(cell.replaceAll('"', '')))).length;
  const top = Math.max(
    0,
    lines.findIndex((line) => [...',;\t|'].some((delimiter) => names(line, delimiter) > 0)),
  );
  const [delimiter] = [...',;\t|'].sort((a, b) => names(lines[top] ?? '', b) - names(lines[top] ?? '', a));
  try {
    const options = {
      columns: true,
      delimiter,
      trim: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      relax_quotes: true,
      relax_column_count_less: true,
    } as const;
    return parse<Row, Record<string, string>>(lines.slice(top).join('\n'), {
      ...options,
      on_record: (fields, { lines: line }) => ({ line: top + line, fields }),
    });
  } catch (error) {
    if (error instanceof CsvError)
      return { line: top + Number(error.lines), message: error.message.replace(/ (on|at) line \d+/, '') };
    throw error;
  }
}

/** Reads cases from JSON Lines or CSV. */
export function readCases<Case>(
  file: string,
  text: string,
  columns: Columns,
  schema: z.ZodType<Case>,
): (Case & { line: number })[] | Stop {
  const fix = `Give each case ${Object.keys(columns)
    .map((name) => `"${name}"`)
    .join(' and ')}, as a line of JSON or under a CSV header.`;
  // Cases that were copied from a chat come in a fence.
  const bare = text.replace(/^(\s*)```\w*(\n[\s\S]*\n)```\s*$/, '$1$2');
  const rows = /^\s*\{/.test(bare) ? jsonRows(bare) : csvRows(bare, Object.values(columns).flat());
  if (!Array.isArray(rows)) return invalid(file, [{ file, ...rows, fix }]);
  if (rows.length === 0 || rows.length > MOST_CASES)
    return new Stop('input', `${file} has ${rows.length} cases, and must have 1 to 100,000.`, fix);
  const cases: (Case & { line: number })[] = [];
  for (const { line, fields } of rows) {
    const named = new Map(Object.entries(fields).map(([name, value]) => [plain(name), value]));
    const { data, error } = schema.safeParse(
      Object.fromEntries(
        Object.entries(columns).map(([name, aliases]) => [
          name,
          aliases.map((alias) => named.get(alias)).find((value) => value !== undefined && value !== ''),
        ]),
      ),
    );
    if (data === undefined)
      return invalid(file, [
        { file, line, message: `"${error?.issues[0]?.path[0]?.toString()}" is missing or wrong.`, fix },
      ]);
    cases.push({ ...data, line });
  }
  return cases;
}

/** A text as it is, and anything else as JSON: what an instrument gets on stdin. */
export const input = z.json().transform((value) => (typeof value === 'string' ? value : JSON.stringify(value)));

export const scalar = z.union([z.string(), z.number(), z.boolean()]).transform((value) => `${value}`.trim());
