import { styleText } from 'node:util';
import { inert } from '../../core/text.ts';

// Renderers mark colour with private-use characters. `paint` then makes the whole text inert before it turns those into
// escapes, so no renderer can forget to clean what an agent wrote.
const STYLES = ['red', 'green', 'yellow', 'dim', 'bold'] as const;
const OPEN = 0xf8f0;
const CLOSE = '\uf8ef';

const style = (name: (typeof STYLES)[number]) => (text: string) =>
  `${String.fromCharCode(OPEN + STYLES.indexOf(name))}${text}${CLOSE}`;

export const red = style('red');
export const green = style('green');
export const yellow = style('yellow');
export const dim = style('dim');
export const bold = style('bold');

export function paint(marked: string, { isTTY }: { isTTY: boolean }): string {
  const coloured = isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return inert(marked)
    .replace(/([\uf8f0-\uf8f4])([^\uf8ef-\uf8f4]*)\uf8ef/g, (_, mark: string, text: string) =>
      coloured ? styleText(STYLES[mark.charCodeAt(0) - OPEN] ?? 'dim', text, { validateStream: false }) : text,
    )
    .replace(/[\uf8ef-\uf8f4]/g, '');
}

export const indent = (text: string, by = 2): string => text.replace(/^(?=.)/gm, ' '.repeat(by));

type Part = string | false | undefined | null;

export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');
export const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');

/** Rows with every column but the last padded to line up. */
export function columns(rows: readonly (readonly string[])[]): string {
  const width = (cell = '') => cell.replace(/[\uf8ef-\uf8f4]/g, '').length;
  const widths = rows.reduce<number[]>((most, row) => row.map((cell, at) => Math.max(most[at] ?? 0, width(cell))), []);
  const pad = (cell: string, at: number) => cell + ' '.repeat(Math.max(0, (widths[at] ?? 0) - width(cell)));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
