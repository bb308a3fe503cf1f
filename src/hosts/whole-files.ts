import { ASK_FILE } from '../core/plan/paths.ts';
import { matches } from '../patterns/globs.ts';

// Reads an answer that gives whole files, each in a code fence, as a model that can't write a diff does.

const FENCE = /^[ \t]*(`{3,}|~{3,})([^\n`]*)\n([\s\S]*?)^[ \t]*\1[`~]*[ \t]*$/gm;
const PATH = /(?<![\w./-])(?:\.\/)?((?:[\w.@-]+\/)*[\w.@-]*\w\.[A-Za-z]\w*)(?![\w/(])/g;
/** A first line that is a comment with nothing but a file's name. */
const NAMING_COMMENT = /^\s*(?:\/\/|#|--)\s*(?:file(?:name)?:\s*)?(\S+\.\w+)\s*\n/i;
const ONLY_PATHS = /^([\w.@-]+(\/[\w.@-]+)+\.\w+\n)+$/;
/** Fences that show how to run the work, or what it prints. */
const NOT_A_FILE = /^(sh|bash|shell|console|text|txt|output|plaintext)\b/;

const isSafe = (path: string): boolean => !path.split('/').some((part) => part === '..' || part === '.git');

/** The path that a line gives to the fence below it. In a sentence, only a file that may be written counts. */
function pathNamedBy(line: string, writable: readonly string[]): string | undefined {
  const paths = [...line.matchAll(PATH)].map(([, path = '']) => path).filter(isSafe);
  const isLabel = line.replace(PATH, '').replace(/file(name)?|path|[^a-z]/gi, '') === '';
  return paths.findLast((path) => isLabel || path === ASK_FILE || matches(writable, path));
}

/** The files in an answer. Where only one file may be written, the first fence of code needs no name. */
export function wholeFilesIn(reply: string, writable: readonly string[]): [path: string, text: string][] {
  const files = new Map<string, string>();
  const unnamed: string[] = [];
  let from = 0;
  let fencedName = '';
  for (const { 0: whole, 2: info = '', 3: text = '', index } of reply.matchAll(FENCE)) {
    const above = reply.slice(from, index).trimEnd().split('\n').at(-1) ?? '';
    from = index + whole.length;
    const labels = [NAMING_COMMENT.exec(text)?.[1] ?? '', info.replace(/^\w+[\s:]+(title=)?/, ''), above, fencedName];
    // A path in a fence of its own names the next one.
    fencedName = ONLY_PATHS.test(text) ? text.trim() : '';
    if (fencedName) continue;
    const path = labels.map((label) => pathNamedBy(label.slice(0, 500), writable)).find(Boolean);
    const isAside = NOT_A_FILE.test(info.trim()) && !/\.(sh|txt|md)$/.test(path ?? '');
    if (isAside) continue;
    if (path === undefined) unnamed.push(text);
    // A later fence under the same name is mostly an example of its use.
    else if (!files.has(path)) files.set(path, text);
  }
  const [only, ...others] = writable;
  if (only && others.length === 0 && !only.includes('*') && !files.has(only) && unnamed[0]) files.set(only, unnamed[0]);
  return [...files];
}
