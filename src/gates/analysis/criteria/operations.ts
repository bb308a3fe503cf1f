// Things that a criterion says the code does, and that code can hardly do without showing it.

export interface Operation {
  /** Completes "The criterion asks for …". */
  what: string;
  named: RegExp;
  /** Matches the tokens of code that does it, joined by spaces, or the title of a test of it. */
  shown: RegExp;
}

export const OPERATIONS: readonly Operation[] = [
  {
    what: 'sorting',
    named:
      /\b(sorts|(is|are|back) sorted|sorted (by|alphabetically|in)|ordered by|(alphabetical|ascending|descending) order)\b/i,
    shown:
      /sort|order|heap|bisect|splice|insert|compar|most_common|largest|smallest|reverse|tree|\bfor\b.*[<>].*\bfor\b|\bwhile\b/i,
  },
  {
    what: 'rounding',
    named: /\b(rounds|rounded|rounding)\b/i,
    shown:
      /round|floor|ceil|trunc|fixed|precision|quantize|format|\bint\d* \(|parseInt|divmod|\/\/|\+ [\d.]+ \)|[%:]\.?\d*f|\| 0|~ ~|- 1 \) \/|\bint\d*\b.*\//i,
  },
];
