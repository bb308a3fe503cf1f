// Each limit is far above what people write, and is looked at before any parser is, so that a refusal is quick.
import { isGlob } from '../patterns/globs.ts';
import type { Problem } from './stop.ts';
import { head, lineAt } from './text.ts';

export type Excess = Omit<Problem, 'file'>;

export const MOST_TASKS = 20_000;
export const MOST_DEPTH = 64;
const MOST_LINES = 200_000;
const MOST_COLUMNS = 50_000;
const MOST_YAML = 64 << 10;
const MOST_PATTERN = 1000;
const MOST_STARS = 6;
const MOST_CHOICES = 256;

const figure = (n: number): string => `${n}`.replace(/\B(?=(\d{3})+$)/g, ',');

export const overLimit = (what: string, limit: number, unit: string): string =>
  `${what} is over the limit of ${figure(limit)} ${unit}.`;

/** A quotation or a list inside so many others, by its markers or by its indentation. */
const TOO_DEEP = new RegExp(
  `^(?:(?:[ \\t]{0,8}(?:>|(?:[-*+]|\\d{1,9}[.)])[ \\t])){${MOST_DEPTH + 1}}|[ \\t]{${4 * MOST_DEPTH},}[-*+] )`,
);

export function markdownExcess(text: string): Excess | undefined {
  const lines = text.split('\n', MOST_LINES + 2);
  if (lines.length > MOST_LINES + 1)
    return { message: overLimit('The file', MOST_LINES, 'lines'), fix: 'Split it into smaller files.' };
  for (const [at, written] of lines.entries()) {
    const line = at + 1;
    if (written.length > MOST_COLUMNS)
      return { line, message: overLimit('This line', MOST_COLUMNS, 'characters'), fix: 'Break it up.' };
    if (TOO_DEEP.test(written))
      return { line, message: overLimit('The nesting', MOST_DEPTH, 'levels'), fix: 'Flatten it.' };
  }
  return undefined;
}

export const yamlExcess = (text: string): Excess | undefined =>
  text.length > MOST_YAML
    ? { message: overLimit('The YAML', MOST_YAML >> 10, 'KiB'), fix: 'Shorten it.' }
    : nestingExcess(text);

/** For JSON, and for YAML's brackets. */
export function nestingExcess(text: string): Excess | undefined {
  let [depth, quoted] = [0, false];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"' || char === '\n') quoted = !quoted && char === '"';
    else if (quoted) at += Number(char === '\\');
    else if (char === ']' || char === '}') depth--;
    else if ((char === '[' || char === '{') && ++depth > MOST_DEPTH)
      return { line: lineAt(text, at), message: overLimit('The nesting', MOST_DEPTH, 'levels'), fix: 'Flatten it.' };
  }
  return undefined;
}

/** Each star in a name, and each pair of braces, multiplies the time that matching takes. */
export function patternExcess(pattern: string): string | undefined {
  if (pattern.length > MOST_PATTERN) return overLimit('A path', MOST_PATTERN, 'characters');
  if (!isGlob(pattern)) return undefined;
  const choices = (pattern.match(/\{[^{}]*/g) ?? []).reduce(
    (product, group) => product * Math.max(2, group.split(',').length),
    1,
  );
  if (choices > MOST_CHOICES) return overLimit(`"${head(pattern, 60)}"`, MOST_CHOICES, 'choices');
  const names = pattern.replace(/\{[^{}]*\}/g, (group) => (group.includes('*') ? '*' : '')).split('/');
  const stars = Math.max(
    names.filter((name) => name === '**').length,
    ...names.map((name) => name.split(/\*+/).length - 1),
  );
  return stars > MOST_STARS ? overLimit(`"${head(pattern, 60)}"`, MOST_STARS, 'wildcards') : undefined;
}
