// Small pieces of the sentences that pawl writes.

export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;

export function some(items: readonly string[], most = 5): string {
  const rest = items.length - most;
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** `who` is as drift's JSON has it. */
export const whoDecides = (who: string): string => `For ${who === 'unresolved:human' ? 'a person' : who} to decide.`;

export const sincePin = (unpinned: readonly string[]): string =>
  unpinned.length === 0 ? '' : `${some(unpinned)} changed after the approval, and only the pinned text counts.`;
