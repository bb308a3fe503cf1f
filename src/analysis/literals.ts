// Literals, in a form that is the same whether a story, a test or the code spells them.
import { escapeRegExp } from '../patterns/regexp.ts';

const TOKEN = /"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|\d[\d_]*(?:\.\d+)?(?!\w)|[\w$]+|\S/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };

/** Splits code that no grammar has read. Strings come out in double quotes, as those of a syntax tree do. */
export const tokensIn = (code: string): string[] =>
  (code.match(TOKEN) ?? []).map((token) => (/^'.*'$/s.test(token) ? `"${token.slice(1, -1)}"` : token));

export const isStringToken = (token: string): boolean => token.length > 1 && token.startsWith('"');

export const contentOfToken = (token: string): string =>
  token.slice(1, -1).replace(/\\(.)/g, (_, mark: string) => ESCAPES[mark] ?? mark);

export function numberOf(token: string): number | undefined {
  const value = /^\.?\d/.test(token) ? Number(token.replace(/_|[nlLf]$|[iuf](8|16|32|64|size)$/g, '')) : Number.NaN;
  return Number.isNaN(value) ? undefined : value;
}

/** A number without its sign, or the content of a string. */
export type Literal = number | string;

export const literalsOf = (tokens: readonly string[]): Literal[] =>
  tokens.flatMap((token) => (isStringToken(token) ? contentOfToken(token) : (numberOf(token) ?? [])));

/** Whether some code spells a literal: as itself, inside a string or a pattern, or as a key. */
export function spells(tokens: readonly string[], literal: Literal): boolean {
  if (typeof literal === 'number') {
    const standsAlone = new RegExp(`(?<!\\d|\\d\\.)${escapeRegExp(`${literal}`)}(\\.?0*)(?!\\d|\\.\\d)`);
    const isIn = (token: string) =>
      !/^[\w$]+$/.test(token) && standsAlone.test(token.replace(/(?<=\d),(?=\d{3})/g, ''));
    return tokens.some((token) => numberOf(token) === literal || isIn(token));
  }
  if (literal.trim() === '') return tokens.some((token) => isStringToken(token) && contentOfToken(token) === literal);
  const textOf = (token: string) => (isStringToken(token) ? contentOfToken(token) : token.replaceAll('\\', ''));
  return (
    tokens.some((token) => textOf(token).includes(literal)) || tokens.join('').includes(literal.replace(/\s/g, ''))
  );
}
