const unquote = (item: string): string => item.trim().replace(/^(`+|["'“‘])(.*?)(`+|["'”’])$/s, '$2');

/** Splits `a, b` as people write it: bare, quoted, in backticks or in brackets. Commas inside braces stay. */
export function splitList(written: string): string[] {
  return written
    .replace(/^\s*\[([^[\]]*)\]\s*$/, '$1')
    .replace(/`\s+(?:and\s+)?`/g, '`,`')
    .replace(/\{(?:[^{}]|\{[^{}]*\})*\}/g, (braces) => braces.replaceAll(',', '\0'))
    .split(/[,;]/)
    .map((item) => unquote(item.replaceAll('\0', ',')).replace(/^`|`$/g, ''))
    .filter((item) => !/^(|none|n\/a|[-–—])$/i.test(item));
}

/** `left-pad@1.3`, `tenacity>=8` and `rich[jupyter]` each name a package and add something that isn't its name. */
export function packageNames(written: string): string[] {
  return splitList(written).flatMap((item) => /^@?[A-Za-z0-9_][\w./:-]*/.exec(item)?.[0] ?? []);
}

/** A command may stand in backticks. Quotes are the shell's, and stay. */
export const bareCommand = (written: string): string => written.trim().replace(/^`([^`]+)`$/, '$1');
