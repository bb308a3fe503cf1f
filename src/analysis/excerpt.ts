import { head, tail } from '../core/text.ts';

const NOISE =
  /^\s*(at .*(node:|node_modules|<anonymous>\))|node:internal|Node\.js v|=== RUN|npm (error|ERR!)|\^+$|throw (new|err)|$)/;

/** The part of a failure's text that a person or an agent needs in order to act on it. */
export function excerpt(message: string | undefined, from: 'start' | 'end' = 'start'): string {
  const lines = (message ?? '').split('\n').filter((line) => !NOISE.test(line));
  // pytest prints the test's source first, and marks what went wrong with an E.
  const marked = lines.filter((line) => /^[E>] {2,}/.test(line));
  if (marked.length > 0) return head(marked.slice(0, 12).join('\n'), 900);
  return from === 'start' ? head(lines.slice(0, 12).join('\n'), 900) : tail(lines.slice(-20).join('\n'), 1500);
}

/** Whether a test failed on what the code returned, and not because it couldn't be called. */
export const isWrongAnswer = (message: string | undefined): boolean =>
  /assert|expect|DID NOT RAISE|_test\.go:\d+: /i.test(excerpt(message));
