import { isSourcePath, isTestPath } from '../patterns/file-roles.ts';
import { anyOf, inOrder } from '../patterns/regexp.ts';
import { pathIn, TOKEN } from './paths.ts';

// The paths that an imported item mentions, sorted into what it writes and what it only cites.

export interface Mentions {
  files: string[];
  tests: string[];
  cited: string[];
}

/** The words just before a path that is only to be read. */
const CITES = anyOf(
  [
    /\b(per|see|cf\.?|following|follow|according to|based on|against|matching|refer(ring)? to|like|similar to)\s+(the\s+)?/,
    /\b(described|defined|specified|documented|outlined|listed|shown|given|patterns?|examples?|as) (in|by|from|of)\s+(the\s+)?/,
    /\b(ref(erence)?s?|source|spec):\s*/,
  ].map((words) => inOrder([words, /[`[(]*$/])),
  'i',
);
/** The words just before a document that is to be written. */
const WRITES =
  /\b(update|edit|write|create|amend|revise|extend|add|document|generate|record|finali[sz]e)\b[^,;(]{0,60}$/i;
const SPEC_NAME =
  /(^|\/)(spec|plan|design|requirements|research|data-model|quickstart|proposal|prd|constitution)\.md$|(^|\/)contracts\//i;

export const isDocument = (path: string): boolean =>
  /\.(md|markdown|rst|txt|adoc)$/i.test(path) && !/requirements.*\.txt$/.test(path);

export function mentionsIn(text: string, exists: (path: string) => boolean = () => false): Mentions {
  const found = [...text.matchAll(TOKEN)].flatMap(({ 0: token, 1: code, index }) => {
    const path = pathIn(code ?? token.replace(/^\[.*\]\(/, ''), exists);
    const before = text.slice(Math.max(0, index - 80), index).replace(/.*\n/s, '');
    return path ? { path, before, isAside: token.startsWith('(') } : [];
  });
  const hasCode = found.some(({ path }) => !isDocument(path) && !SPEC_NAME.test(path));
  const isCited = ({ path, before, isAside }: (typeof found)[number]) => {
    if (CITES.test(before)) return true;
    if (!SPEC_NAME.test(path) || isSourcePath(path)) return isDocument(path) && /\b(from|using)\s+`?$/i.test(before);
    // Beside code, a spec is written only if the verb stands right before it.
    const verb = hasCode ? before.split(/\s+/).slice(-3).join(' ') : before;
    return isAside || !WRITES.test(verb) || /\b(from|using)\s+`?$/i.test(before);
  };
  const written = [...new Set(found.filter((one) => !isCited(one)).map(({ path }) => path))];
  return {
    files: written.filter((path) => !isTestPath(path)),
    tests: written.filter(isTestPath),
    cited: [...new Set(found.map(({ path }) => path))].filter((path) => !written.includes(path)),
  };
}
