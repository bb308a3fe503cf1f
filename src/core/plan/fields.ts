import type { Line } from '../../prose/sections.ts';
import { nearest } from '../text.ts';

export const FIELD_NAMES = [
  'files',
  'tests',
  'after',
  'packages',
  'check',
  'artifacts',
  'kind',
  'allow',
  'priority',
  'hashes',
  'every',
  'repo',
  'lanes',
  'repeat',
  'attempt-budget',
  'read-only',
  'tick-in',
  'red-tests',
];

export interface Field {
  name: string;
  line: number;
  /** The value after the colon, then one for each line indented below it. */
  values: string[];
}

const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+/;
const KEY = /^(?:\*\*|__|`)?([A-Za-z][A-Za-z_-]*?)(?:\*\*|__|`)?\s*[:：](?:\*\*(?=\s|$))?(?!\/\/)\s*(.*)$/;

const indentOf = (text: string): number => text.replaceAll('\t', '    ').search(/\S/);

function fieldOn({ text, number, quoted }: Line): Field | undefined {
  const [, key, value = ''] = (quoted ? null : KEY.exec(text.replace(BULLET, '').trim())) ?? [];
  return key === undefined ? undefined : { name: key.toLowerCase(), line: number, values: value ? [value] : [] };
}

const isKnown = (field: Field | undefined): boolean => FIELD_NAMES.includes(field?.name ?? '');
const isBlank = (line: Line): boolean => line.text.trim() === '';
const isSlip = (field: Field | undefined): boolean => nearest(field?.name ?? '', FIELD_NAMES) !== undefined;

/** The fields begin right under the heading, with or without bullets, or else at the first known bullet. */
function startOf(body: readonly Line[]): number {
  const top = body.find((line) => !isBlank(line));
  return body.findIndex((line) => {
    const field = fieldOn(line);
    return BULLET.test(line.text) ? isKnown(field) || (line === top && isSlip(field)) : line === top && isKnown(field);
  });
}

/**
 * Separates a task's fields from its prose. The fields are one run of `key: value` items, and nothing after that run
 * is a field, so that a mention in prose admits nothing. Unknown keys in the run are kept, to be reported.
 */
export function splitFields(body: readonly Line[]): { fields: Field[]; prose: string; strays: Field[] } {
  const start = startOf(body);
  const first = body[start]?.text ?? '';
  const fields: Field[] = [];
  let end = Math.max(start, 0);
  let afterBlank = false;
  for (const line of start < 0 ? [] : body.slice(start)) {
    const field = fieldOn(line);
    const last = fields.at(-1);
    const bullet = BULLET.test(line.text);
    if (!isBlank(line)) {
      const indented = !line.quoted && indentOf(line.text) > indentOf(first);
      const wraps = last?.values.at(-1)?.endsWith(',') && !bullet && !afterBlank;
      if (last && !isKnown(field) && (wraps || (indented && bullet))) {
        last.values.push(line.text.replace(BULLET, '').trim());
      } else if (field && bullet === BULLET.test(first) && (isKnown(field) || isSlip(field) || !afterBlank)) {
        fields.push(field);
      } else break;
    }
    afterBlank = isBlank(line);
    end++;
  }
  const rest = [...body.slice(0, Math.max(start, 0)), ...body.slice(end)];
  const strays = rest
    .filter(({ text }) => BULLET.test(text))
    .flatMap((line) => fieldOn(line) ?? [])
    .filter(isKnown);
  return {
    fields,
    strays,
    prose: rest
      .map(({ text }) => text.trimEnd())
      .join('\n')
      .trim(),
  };
}
