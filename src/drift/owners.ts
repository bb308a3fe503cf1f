import ignore from 'ignore';
import type { Git } from '../git/git.ts';
import { authorsOfLines } from '../git/history.ts';
import type { Snapshot } from '../git/snapshot.ts';
import type { Declaration } from './declarations/declaration.ts';

const CODEOWNERS = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'];

const NOBODY = 'unresolved:human';

/** Finds the person who can sharpen a declaration: whom it mentions, who owns its files, or who wrote its line. */
export async function ownersOf(
  git: Git,
  snapshot: Snapshot,
): Promise<(declaration: Declaration, paths: readonly string[]) => Promise<string>> {
  const [text = ''] = (await snapshot.read(CODEOWNERS.filter((path) => snapshot.size(path) !== undefined))).values();
  const rules = text.split('\n').flatMap((line) => {
    const [pattern, owner] = line
      .replace(/(^|\s)#.*/, '')
      .trim()
      .split(/\s+/);
    return pattern && !pattern.startsWith('[') ? { owns: ignore().add(pattern), owner } : [];
  });
  const ownerOf = (path: string) =>
    ignore.isPathValid(path) ? rules.findLast(({ owns }) => owns.ignores(path))?.owner : undefined;

  const blamed = new Map<string, Promise<string[]>>();
  return async ({ text: said, context, assignee, source, line }, paths) => {
    const mention = [said, ...context.toReversed()]
      .map((one) => /(?<![\w`/])@[A-Za-z\d][\w-]*(?:\/[\w-]+)?/.exec(one.replace(/`[^`]*`/g, ''))?.[0])
      .find(Boolean);
    const inTree = snapshot.size(source) !== undefined;
    const known = mention ?? assignee ?? [...paths, ...(inTree ? [source] : [])].map(ownerOf).find(Boolean);
    if (known || !inTree) return known ?? NOBODY;
    if (!blamed.has(source)) blamed.set(source, authorsOfLines(git, source));
    return (await blamed.get(source))?.[line - 1] || NOBODY;
  };
}
