// Where a sentence ends.

/** Text with its code and quotations blanked out and its length kept, so that a word or a full stop in there sets nothing off. */
export const masked = (text: string): string =>
  text.replace(/`[^`]+`|"[^"]+"/g, (span) => `\`${'x'.repeat(span.length - 2)}\``);

const STOP = /(?<!\b(?:e\.g|i\.e|etc|vs))[.;!?]\s+/g;

function split(text: string, isEnd: (stop: string, next: string) => boolean): string[] {
  const ends = [...masked(text).matchAll(STOP)]
    .map(({ index, 0: stop }) => ({ stop, end: index + stop.length }))
    .flatMap(({ stop, end }) => (isEnd(stop, text.charAt(end)) ? end : []));
  return [0, ...ends].map((start, at) => text.slice(start, ends[at]).trim().replace(/;$/, '')).filter(Boolean);
}

/** Cuts at every stop and semicolon, for text that may have no capitals, or where two statements must never be read as one. */
export const clausesOf = (text: string): string[] => split(text, () => true);

/** Cuts only where a new sentence plainly starts, so that "approx. 5 items" stays whole. */
export const sentencesOf = (text: string): string[] =>
  split(text, (stop, next) => !stop.startsWith(';') && /[A-Z(`]/.test(next));
