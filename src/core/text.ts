import { isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import { distance } from 'fastest-levenshtein';
import * as windows1252 from 'windows-1252';
import { some } from '../prose/phrases.ts';

/** Reads a file as people save it: UTF-8, UTF-16 or Windows-1252, with or without a BOM, with any line ending. */
export function decode(bytes: Uint8Array): string {
  return encodingOf(bytes).decode(bytes).replace(/\r\n?/g, '\n');
}

/** Node's own decoder takes Windows-1252 for Latin-1 in some releases, and so loses the euro sign and the dashes. */
const ENCODINGS = {
  'utf-8': {
    decode: (bytes: Uint8Array) => new TextDecoder().decode(bytes),
    encode: (text: string) => Buffer.from(text),
  },
  'utf-16le': {
    decode: (bytes: Uint8Array) => new TextDecoder('utf-16le').decode(bytes),
    encode: (text: string) => Buffer.from(text, 'utf16le'),
  },
  'utf-16be': {
    decode: (bytes: Uint8Array) => new TextDecoder('utf-16be').decode(bytes),
    encode: (text: string) => Buffer.from(text, 'utf16le').swap16(),
  },
  'windows-1252': {
    decode: windows1252.decode,
    encode: (text: string) => Buffer.from(windows1252.encode(text, { mode: 'replacement' })),
  },
};

export function encodingOf(bytes: Uint8Array): (typeof ENCODINGS)[keyof typeof ENCODINGS] {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return ENCODINGS['utf-16le'];
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return ENCODINGS['utf-16be'];
  return ENCODINGS[isUtf8(bytes) ? 'utf-8' : 'windows-1252'];
}

/** Text that can't drive a terminal or reorder what a person reads. */
export const inert = (text: string): string =>
  stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');

/** The known word that `word` is most likely a slip for. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.min(3, Math.max(2, Math.floor(word.length / 2))) + 1;
  for (const candidate of known) {
    const apart = distance(word.toLowerCase(), candidate.toLowerCase());
    if (apart < least && apart < word.length) [best, least] = [candidate, apart];
  }
  return best;
}

export function suggest(word: string, known: readonly string[]): string {
  const near = nearest(word, known);
  return near === undefined ? `Use one of: ${some(known, 16)}.` : `Did you mean "${near}"?`;
}

export const head = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most)}…` : text);

export const tail = (text: string, most: number): string => (text.length > most ? `…${text.slice(-most)}` : text);

export const lineAt = (text: string, offset: number): number => text.slice(0, Math.max(0, offset)).split('\n').length;

/** The line on which `needle` first stands. */
export function lineOf(text: string, needle: string): number | undefined {
  const offset = text.indexOf(needle);
  return offset < 0 ? undefined : lineAt(text, offset);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** How much of an agent's last words is read. A reviewer's may hold several test files. */
export const MOST_REPLY = 400_000;

/** The JSON object that a text ends with, whatever stands before it and though a code fence follows it. */
export function lastJson(reply: string): unknown {
  const text = reply.slice(-MOST_REPLY).replace(/[\s`]+$/, '');
  const starts = [...text.matchAll(/\{\s*"/g)].map(({ index }) => index).reverse();
  return starts.slice(0, 400).flatMap((start) => parseJson(text.slice(start)) ?? [])[0];
}

/** The simple commands of a line of shell, as far as its operators tell. */
export const shellSteps = (line: string): string[] => line.split(/&&|\|\||[;|]/).map((step) => step.trim());

export const shellQuote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Text that no line of its own can break out of. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/~{4,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 3);
  const fence = '~'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
