import { applyEdits, modify } from 'jsonc-parser';
import * as z from 'zod';
import { nestingExcess } from '../core/size-limits.ts';
import { messageOf, type Problem } from '../core/stop.ts';
import { lineAt } from '../core/text.ts';

/** One entry of another tool's task list. */
export interface Item {
  id: string;
  title: string;
  /** Its description and criteria, in its writer's words. */
  text: string;
  /** What surrounds it, which is no criterion of its own. */
  background?: string[];
  /** Names it in its file, once ids have been made unique. */
  mark?: string;
  /** The heading that it stands under. */
  under?: string;
  /** Its line in the file, and that line's text, with its id and labels. */
  line: number;
  written?: string;
  /** Where a JSON file has it. */
  jsonPath?: (string | number)[];
  /** What the source says that it needs. */
  after: string[];
  /** What only stands before it in the list. */
  follows?: string[];
  /** 0, the most urgent, to 3. */
  priority?: number;
  /** Why it is no work to do: "done", or the source's own word, such as "cancelled". */
  closed?: string;
  /** The item that it is a part of. That one only gathers its parts, and is no task itself. */
  parent?: string;
}

export interface Imported {
  format: string;
  title?: string;
  /** What the source says outside its items. */
  text?: string;
  items: Item[];
  /** What was read in a way that the person might not expect. */
  notes: string[];
  /** The file's other lists of tasks. */
  otherTags?: string[];
}

export type ImportProblem = Omit<Problem, 'file'>;

export interface Importer {
  /** The files to look for where a folder is named. */
  files: string[];
  fits(text: string): boolean;
  read(text: string, options: { tag?: string }): Imported | ImportProblem;
  /** The text with one of its items marked as done. */
  tick(text: string, item: Item): string;
}

export const id = z.union([z.string(), z.number()]).transform(String);

/** Parses JSON against a schema. `above` is the number of lines before `text` in its file. */
export function readJson<T>(schema: z.ZodType<T>, text: string, above = 0): { value: T } | ImportProblem {
  const excess = nestingExcess(text);
  if (excess) return { ...excess, line: above + (excess.line ?? 1) };
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    const offset = Number(/position (\d+)/.exec(messageOf(error))?.[1] ?? text.trimEnd().length);
    return {
      line: above + lineAt(text, offset),
      message: `Not valid JSON: ${messageOf(error)}.`,
      fix: 'Correct it, or export it again.',
    };
  }
  const { data: value, error } = schema.safeParse(data);
  if (value !== undefined) return { value };
  return {
    line: above + 1,
    message: `${error?.issues[0]?.path.join('.') || 'It'} is wrong. ${error?.issues[0]?.message}.`,
    fix: 'Correct it, or export it again.',
  };
}

const shown = (value: unknown): string =>
  typeof value === 'string'
    ? value
    : Array.isArray(value)
      ? value.map((one) => `\n- ${shown(one)}`).join('')
      : JSON.stringify(value);

/** Every field that has something to say, under its own name, so that none is lost. */
export const fieldsText = (fields: Record<string, unknown>, bookkeeping: RegExp): string =>
  Object.entries(fields)
    .filter(
      ([name, value]) => !bookkeeping.test(name) && value !== null && value !== undefined && shown(value).trim() !== '',
    )
    .map(([name, value]) =>
      name === 'description'
        ? shown(value)
        : `${name}:${/^\s*([-*+]|\d+[.)])\s/.test(shown(value)) ? '\n' : ' '}${shown(value).trim()}`,
    )
    .join('\n\n');

/** Sets one field of an item, and leaves every other byte as it was. */
export const withJsonField = (
  json: string,
  { jsonPath = [] }: Pick<Item, 'jsonPath'>,
  name: string,
  value: unknown,
): string => applyEdits(json, modify(json, [...jsonPath, name], value, {}));

export const editLine = (text: string, line: number, edit: (old: string) => string): string =>
  text
    .split('\n')
    .map((one, at) => (at + 1 === line ? edit(one) : one))
    .join('\n');

/** Finds the lines of a JSON file's items, which must be asked for in the file's order. */
export function lineFinder(json: string): (said: string | undefined) => number {
  let [offset, line] = [0, 1];
  return (said) => {
    const found = said === undefined ? -1 : json.indexOf(JSON.stringify(said), offset);
    if (found >= 0) [offset, line] = [found + 1, line + json.slice(offset, found).split('\n').length - 1];
    return line;
  };
}
