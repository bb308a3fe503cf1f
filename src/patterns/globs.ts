import picomatch from 'picomatch';
import { escapeRegExp } from './regexp.ts';

const compiled = new Map<string, (path: string) => boolean>();

// Brackets and parentheses are common in real paths (`app/[id]/(shop)`), so only *, ? and braces are magic.
export const isGlob = (pattern: string): boolean => /[*?{]/.test(pattern);

const tamed = (pattern: string): string => pattern.replace(/[[\]()!+@|]/g, '\\$&');

function matchesOne(pattern: string, path: string): boolean {
  if (path === pattern || path.startsWith(`${pattern}/`)) return true;
  if (!isGlob(pattern)) return false;
  let test = compiled.get(pattern);
  if (!test) {
    test = picomatch(tamed(pattern), { dot: true });
    compiled.set(pattern, test);
  }
  return test(path);
}

/** A pattern is a path, a folder (meaning all below it) or a glob. */
export const matches = (patterns: readonly string[], path: string): boolean =>
  patterns.some((pattern) => matchesOne(pattern, path));

/** The same as one regular expression. */
export const patternOf = (patterns: readonly string[]): string =>
  patterns
    .flatMap((one) => [
      `^${escapeRegExp(one)}(/|$)`,
      ...(isGlob(one) ? [picomatch.makeRe(tamed(one), { dot: true }).source] : []),
    ])
    .join('|');

function alternatives(pattern: string): string[] {
  const braces = /\{([^{}]*)\}/.exec(pattern);
  if (!braces?.[1]) return [pattern];
  return braces[1].split(',').flatMap((choice) => alternatives(pattern.replace(braces[0], () => choice)));
}

/** Whether all that `pattern` can match lies in `scope`, judged on a shallow and a deep stand-in for its wildcards. */
export function within(scope: readonly string[], pattern: string): boolean {
  return alternatives(pattern).every((one) =>
    [one.replaceAll('**/', ''), one.replaceAll('**', '§/§')].every((path) =>
      matches(scope, path.replace(/\*+|\?/g, '§')),
    ),
  );
}

function mayMeet(a: string, b: string): boolean {
  if (matchesOne(a, b) || matchesOne(b, a)) return true;
  if (!isGlob(a) && !isGlob(b)) return false;
  if (!isGlob(a)) return mayMeet(b, a);
  const start = (pattern: string) => pattern.replace(/[*?{].*/s, '');
  const end = (pattern: string) => pattern.replace(/.*[*?}]\/?/s, '');
  if (!isGlob(b)) return !/\.\w+$/.test(b) && mayMeet(a, `${b}/**`);
  return (
    (start(a).startsWith(start(b)) || start(b).startsWith(start(a))) &&
    (end(a).endsWith(end(b)) || end(b).endsWith(end(a)))
  );
}

/** Whether one path could match both lists. It errs towards yes. */
export const overlap = (a: readonly string[], b: readonly string[]): boolean =>
  a.some((one) => b.some((other) => mayMeet(one, other)));

/** A pattern in its plain form, or null if it leaves the repository. */
export function tidyPattern(written: string): string | null {
  const slashed = written.replace(/\\(?=[_*[\]])/g, '').replaceAll('\\', '/');
  const parts = slashed.split('/').filter((part) => part !== '' && part !== '.');
  if (/^([/~]|[A-Za-z]:\/)/.test(slashed) || parts.includes('..')) return null;
  return parts.join('/') || '**';
}
