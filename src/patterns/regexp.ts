/** One pattern that matches whatever any of `patterns` does, so that a rule can be written as a list of named parts. */
export const anyOf = (patterns: readonly RegExp[], flags = ''): RegExp =>
  new RegExp(patterns.map(({ source }) => `(?:${source})`).join('|'), flags);

/** One pattern that matches `parts` one after another. */
export const inOrder = (parts: readonly RegExp[], flags = ''): RegExp =>
  new RegExp(parts.map(({ source }) => `(?:${source})`).join(''), flags);

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
